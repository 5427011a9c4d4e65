#include <cfloat>

#include "checks.h"

using namespace wick::assignment;

namespace {

/// Every edge, the floats on either side of it, and values in no bin. The edges are tenths, which
/// no float holds exactly, so a bin that is computed and not searched for is sometimes one off.
Sample on_the_edges(int bins) {
  Sample sample;
  for (int i = 0; i <= bins; ++i) sample.edges.push_back(0.1F * static_cast<float>(i - 3));
  for (int i = 0; i <= bins; ++i) {
    sample.add(std::nextafter(sample.edges[i], -INFINITY), i > 0 ? i - 1 : kNoBin);
    sample.add(sample.edges[i], i < bins ? i : bins - 1);
    sample.add(std::nextafter(sample.edges[i], INFINITY), i < bins ? i : kNoBin);
  }
  for (const float value : {NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX}) sample.add(value, kNoBin);
  return sample;
}

Sample all_the_same(int size, float value, int home) {
  return {{-1, 0, 2, 5}, std::vector<float>(size, value), std::vector<int>(size, home)};
}

void check_rare_values(Method method) {
  for (const int bins : {1, 2, 7, 100}) {
    const Given given("with values on the edges, beside them and outside");
    check_result(method, on_the_edges(bins));
  }
  const Given given("with all values the same, and so with empty bins");
  check_result(method, all_the_same(700, 0.5, 1));
  check_result(method, all_the_same(40, NAN, kNoBin));
}

void check_awkward_sizes(Method method) {
  for (const int size : {0, 1, 33, 257, 2049}) check_result(method, scattered(size, 5));
  for (const int bins : {1, 257, kMostBins}) check_result(method, scattered(1100, bins));
  const Given given("with outputs that were used before");
  for (const int size : {0, 600}) check_result(method, scattered(size, 300), Outputs::used_before);
}

}  // namespace

TEST("global: edges, empty bins and values in no bin") { check_rare_values(histogram_global); }

TEST("global: awkward sizes") { check_awkward_sizes(histogram_global); }

TEST("shared: edges, empty bins and values in no bin") { check_rare_values(histogram_shared); }

TEST("shared: awkward sizes") { check_awkward_sizes(histogram_shared); }

TEST("shared: the checker finds no fault at awkward sizes") {
  check_histogram(histogram_shared, on_the_edges(33));
  check_histogram(histogram_shared, scattered(1100, kMostBins));
  // So many values take several blocks in any design that meets the limits on traffic.
  check_histogram(histogram_shared, scattered(32'769, 3));
}

TEST("shared: memory traffic at an odd size") { check_traffic(35'001, 201); }
