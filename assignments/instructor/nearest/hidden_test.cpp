#include "checks.h"

using namespace wick;
using namespace wick::assignment;

namespace {

/// Fills in the results with plain loops in double.
Search solved(Search search) {
  for (int query = 0; query < search.query_count(); ++query) {
    double least = INFINITY;
    int nearest = 0;
    for (int point = 0; point < search.point_count(); ++point) {
      double sum = 0;
      for (int k = 0; k < search.width; ++k) {
        const double difference = double{search.queries[query * search.width + k]} -
                                  search.points[point * search.width + k];
        sum += difference * difference;
      }
      if (sum >= least) continue;
      least = sum;
      nearest = point;
    }
    search.indices.push_back(nearest);
    search.distances.push_back(std::sqrt(least));
  }
  return search;
}

/// Whole coordinates up to `limit`, so that squared distances are exact in any order.
Search random_search(int query_count, int point_count, int width, int limit = 9) {
  return solved({.width = width,
                 .queries = whole_numbers(query_count * width, limit),
                 .points = whole_numbers(point_count * width, limit)});
}

}  // namespace

TEST("awkward sizes") {
  check_result(random_search(0, 5, 3));
  check_result(random_search(1, 1, 1));
  check_result(random_search(33, 31, 7));
  check_result(random_search(5, 65, 33));
}

TEST("many queries, many points, and wide rows") {
  check_result(planted(1030, 2, 1));
  check_result(planted(20, 1100, 1));
  check_result(random_search(2, 3, 530));
}

TEST("ties go to the lowest index") {
  // There are only 49 places, so most are taken several times, in different lanes and tiles.
  check_result(random_search(40, 200, 2, 3));
  const Given given("with all points the same");
  check_result(solved({.width = 1, .queries = {1, 4}, .points = std::vector<float>(70, 4)}));
}

TEST("far from the origin") {
  check_result(solved({.width = 1, .queries = {4097.5}, .points = {4097}}));
  Search search{
      .width = 5, .queries = randn({20, 5}).to_vector(), .points = randn({40, 5}).to_vector()};
  for (float& x : search.queries) x += 5000;
  for (float& x : search.points) x += 5000;
  check_result(solved(search));
  const Given given("with coordinates up to 1e15");
  check_result(solved({.width = 1, .queries = {-1e15, 0}, .points = {1e15, 5e14, 8e14}}));
}

TEST("the checker finds no fault at awkward sizes") {
  check_search(random_search(1, 1, 1));
  check_search(random_search(35, 70, 37));
  check_search(random_search(3, 300, 2));
}

TEST("memory traffic at odd sizes") { check_traffic(random_search(70, 150, 45), 9000); }

TEST("bank conflicts at odd sizes") { check_conflicts(random_search(70, 150, 45), 9000); }
