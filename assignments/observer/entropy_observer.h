#pragma once

#include <vector>

#include "nn/quant/observer.h"

// README.md defines each step. To refuse is to throw a wick::Error, as `check` does.
namespace wick::assignment {

/// One number for each bin, which need not be whole. Only `kl_divergence` has to check that they
/// are finite and not negative.
using Counts = std::vector<double>;

/// KL(p, q) of the two, each divided by its own total. Infinite if `q` is 0 in a bin where `p` is
/// not, and so also if `q` is all zero.
///
/// Refuses unequal sizes, a count that is negative or not finite, and a `p` whose total is 0.
double kl_divergence(const Counts& p, const Counts& q);

/// [kept]: the first bins, with all later ones added to the last of them. Refuses unless
/// 1 <= kept <= bins.
Counts reference_counts(const Counts& counts, int kept);

/// [kept]: each level's total in `counts`, shared among its bins that are not empty in the
/// reference. Refuses unless 1 <= levels <= kept <= bins.
Counts requantized_counts(const Counts& counts, int kept, int levels);

/// The largest `kept`, from `levels` to the number of bins, whose divergence is within 1e-9 of the
/// least. Refuses counts that are all zero, and unless 1 <= levels <= bins.
int best_kept(const Counts& counts, int levels);

struct MagnitudeHistogram {
  /// Equal bins from 0 to `limit`. Their number is at least 1, may be odd, and never changes.
  Counts counts;
  /// The smallest power of two, such as 4 or 1/8, above all that was counted. 0 if nothing was.
  double limit = 0;
};

/// Counts the magnitudes of those `values` that are not zero, and raises the limit if they need it.
/// If one is not finite, it refuses and changes nothing.
void add_magnitudes(MagnitudeHistogram& histogram, const std::vector<float>& values);

class EntropyObserver : public nn::quant::MinMaxObserver {
 public:
  /// Refuses options with `per_channel` or a `group_size`, fewer than 2 codes, and fewer bins than
  /// codes.
  explicit EntropyObserver(nn::quant::ObserverOptions options = {}, int bins = 2048);

  /// `x` has any shape, and may be empty, which changes nothing. It never refuses: a NaN or an
  /// infinity is for `range` to report, and after one it does not matter what the histogram holds.
  void observe(const Tensor& x) override;

  /// Two f32 tensors with no axes, on the CPU. Both are 0 if all values were. Refuses if no value
  /// was observed, or if one in any batch was not finite.
  Range range() const override;

  const nn::quant::ObserverOptions& options() const { return options_; }
  const MagnitudeHistogram& histogram() const { return histogram_; }

 private:
  nn::quant::ObserverOptions options_;
  MagnitudeHistogram histogram_;
};

}  // namespace wick::assignment
