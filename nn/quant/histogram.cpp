#include "nn/quant/histogram.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace wick::nn::quant {
namespace {

constexpr int kBins = Histogram::kBins;

int bin_of(float value, float low, float high) {
  if (low == high) return 0;
  return std::clamp(static_cast<int>((value - low) / (high - low) * kBins), 0, kBins - 1);
}

/// Where each of `parts` equal parts of [low, high] begins. Counting from the nearer end halves the
/// rounding error.
std::vector<float> beginnings(float low, float high, int parts) {
  const float step = (high - low) / static_cast<float>(parts);
  std::vector<float> points(parts);
  for (int i = 0; i < parts; ++i) {
    points[i] = i < parts / 2 ? std::fma(step, static_cast<float>(i), low)
                              : std::fma(step, static_cast<float>(i - parts), high);
  }
  return points;
}

/// Lays `values` out in rows of `width`, and sums each column.
std::vector<float> fold(const std::vector<float>& values, int width) {
  std::vector<float> sums(width);
  for (size_t i = 0; i < values.size(); ++i) sums[i % width] += values[i];
  return sums;
}

}  // namespace

void Histogram::add(const std::vector<float>& values, float low, float high) {
  if (low != low_ || high != high_) stretch(low, high);
  std::vector<int64_t> added(kBins);  // adding 1 to a float has no effect from 2^24 on
  for (const float value : values) ++added[bin_of(value, low, high)];
  for (int bin = 0; bin < kBins; ++bin) counts_[bin] += static_cast<float>(added[bin]);
}

std::vector<double> Histogram::cumulative() const {
  std::vector<double> sums(counts_.begin(), counts_.end());
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  return sums;
}

// The last bit of the total decides whether a quantile that lies exactly between two values takes
// one more. So it adds in the order of PyTorch's CPU sum: 32 running sums through each quarter of
// the bins, which fold into 8, and those into one.
float Histogram::total() const {
  std::vector<float> sums;
  for (auto quarter = counts_.begin(); quarter != counts_.end(); quarter += kBins / 4) {
    const std::vector<float> part = fold({quarter, quarter + kBins / 4}, 32);
    sums.insert(sums.end(), part.begin(), part.end());
  }
  return fold(fold(fold(sums, 32), 8), 1)[0];
}

// The values are gone, so it takes them to lie evenly in their bins. It cuts each old bin into
// slivers, and gives each sliver to the new bin that its middle falls into.
void Histogram::stretch(float low, float high) {
  std::vector<float> stretched(kBins);
  if (low_ == high_) {  // all values so far were the same, or there were none
    if (counts_[0] > 0) stretched[bin_of(low_, low, high)] = counts_[0];
  } else {
    constexpr int kSlivers = 16;
    const std::vector<float> slivers = beginnings(low_, high_, kBins * kSlivers);
    const std::vector<float> edges = beginnings(low, high, kBins);
    const float half_sliver = (high_ - low_) / (kBins * kSlivers) / 2;
    int bin = 0;
    for (int i = 0; i < kBins * kSlivers; ++i) {
      while (bin + 1 < kBins && edges[bin + 1] <= slivers[i] + half_sliver) ++bin;
      stretched[bin] += counts_[i / kSlivers] / kSlivers;
    }
  }
  counts_ = std::move(stretched);
  low_ = low;
  high_ = high;
}

}  // namespace wick::nn::quant
