#pragma once

#include <vector>

namespace wick::nn::quant {

/// Some neighbouring bins, both ends included.
struct BinRange {
  int first, last;
  bool operator==(const BinRange& other) const = default;
};

/// Counts any number of values in a fixed number of equal bins, over an interval that can grow.
/// Positions and counts are rounded as PyTorch rounds them, so that the bins hold the same.
class Histogram {
 public:
  static constexpr int kBins = 2048;

  /// Stretches the bins over [low, high], which holds all earlier values and `values`, and counts
  /// those. `high - low` must be finite.
  void add(const std::vector<float>& values, float low, float high);

  /// [kBins]. Stretching shares a bin out among new ones, so a count need not be whole.
  const std::vector<float>& counts() const { return counts_; }

  /// [kBins]: the count in each bin and all before it.
  std::vector<double> cumulative() const;

  /// The sum of the counts, in f32.
  float total() const;

  /// Where `bin` begins. `edge(kBins)` is where the last one ends.
  float edge(int bin) const { return low_ + (high_ - low_) / kBins * static_cast<float>(bin); }

 private:
  void stretch(float low, float high);

  std::vector<float> counts_ = std::vector<float>(kBins);
  float low_ = 0, high_ = 0;
};

}  // namespace wick::nn::quant
