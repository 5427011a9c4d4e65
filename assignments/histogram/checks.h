// What the tests of this assignment share.
#pragma once

#include <cmath>
#include <cstring>

#include "assignments/kit/test.h"
#include "histogram.h"
#include "kernels/runtime/sim/finding.h"
#include "tensor/create.h"
#include "tensor/random.h"

namespace wick::assignment {

/// One of the two functions of histogram.h.
using Method = void (*)(const HistogramJob&);

constexpr int kNoBin = -1;

/// Values, each with the bin that it belongs in.
struct Sample {
  std::vector<float> edges;
  std::vector<float> values;
  std::vector<int> homes;

  int size() const { return static_cast<int>(values.size()); }
  int bins() const { return static_cast<int>(edges.size()) - 1; }
  void add(float value, int home) {
    values.push_back(value);
    homes.push_back(home);
  }
};

inline Sample the_example() {
  return {.edges = {0, 1, 2, 4, 8},
          .values = {0.5, 4, 9, 1, NAN, 8, 0, -1, 6, 1.5},
          .homes = {0, 3, kNoBin, 1, kNoBin, 3, 0, kNoBin, 3, 1}};
}

/// Bins of unequal widths. Each value lies well inside one, and with enough values none is empty.
/// All are multiples of 1/4, so that their sums are exact in any order.
inline Sample scattered(int size, int bins) {
  Sample sample{.edges = {static_cast<float>(-bins)}};
  for (const int64_t i : permutation(bins))
    sample.edges.push_back(sample.edges.back() + static_cast<float>(1 + i % 3));
  for (const int64_t i : permutation(size)) {
    const int home = static_cast<int>(i % bins);
    sample.add(sample.edges[home] + static_cast<float>(1 + i / bins % 3) / 4, home);
  }
  return sample;
}

inline void check_bins(const Sample& sample, const Tensor& counts, const Tensor& means) {
  std::vector<double> wanted_counts(sample.bins());
  std::vector<double> wanted_means(sample.bins());
  for (int i = 0; i < sample.size(); ++i) {
    if (sample.homes[i] == kNoBin) continue;
    wanted_counts[sample.homes[i]] += 1;
    wanted_means[sample.homes[i]] += sample.values[i];
  }
  for (int bin = 0; bin < sample.bins(); ++bin) {
    wanted_means[bin] = wanted_counts[bin] > 0 ? wanted_means[bin] / wanted_counts[bin]
                                               : (sample.edges[bin] + sample.edges[bin + 1]) / 2;
  }
  expect_close("`counts`", counts, wanted_counts, 0);
  expect_close("`means`", means, wanted_means);
}

/// Compares bits, since a NaN does not equal itself.
inline bool still_holds(const Tensor& x, const std::vector<float>& values) {
  return values.empty() || std::memcmp(x.to_vector().data(), values.data(), x.bytes()) == 0;
}

enum class Outputs { never_written, used_before };

/// Makes the histogram on `sim` under the checker.
inline Work check_histogram(Method method, const Sample& sample,
                            Outputs outputs = Outputs::never_written) {
  const Given given("with {} values and {} bins", sample.size(), sample.bins());
  const auto output = [&](DType dtype) {
    return outputs == Outputs::used_before ? full({sample.bins()}, 7, {dtype, Device::sim})
                                           : Tensor::empty({sample.bins()}, {dtype, Device::sim});
  };
  const Tensor counts = output(DType::i32);
  const Tensor means = output(DType::f32);
  const Tensor values = tensor(sample.values, {sample.size()}, Device::sim);
  const Tensor edges = tensor(sample.edges, {sample.bins() + 1}, Device::sim);
  const Work work = count_kernels(values.bytes(), [&] {
    method({counts.mutable_data<int>(), means.mutable_data<float>(), values.data<float>(),
            edges.data<float>(), sample.size(), sample.bins()});
  });

  expect(still_holds(values, sample.values) && still_holds(edges, sample.edges),
         "`values` or `edges` has been changed");
  check_bins(sample, counts, means);
  return work;
}

/// The same, but races pass.
inline Work check_result(Method method, const Sample& sample,
                         Outputs outputs = Outputs::never_written) {
  const kernels::sim::IgnoreRaces for_now;
  return check_histogram(method, sample, outputs);
}

inline void check_traffic(int size, int bins) {
  const Work work = check_result(histogram_shared, scattered(size, bins));
  const double sectors = static_cast<double>(work.sectors) / size;
  expect(sectors <= 0.2,
         "{:.3f} sectors per value in {} blocks, and 0.2 are allowed. Do neighbouring lanes read "
         "neighbouring values? Which `edges` do they search? What does each block cost?",
         sectors, work.blocks);
  expect(work.blocks >= 8, "only {} blocks ran, so most of a GPU would idle", work.blocks);
}

}  // namespace wick::assignment
