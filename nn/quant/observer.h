#pragma once

#include <memory>

#include "autograd/ops/fake_quantize.h"
#include "nn/quant/histogram.h"

// An observer watches values go by and chooses the range that the integer codes will cover. A wide
// range rounds coarsely, and a narrow one clamps what lies outside: each kind strikes its own
// balance.
namespace wick::nn::quant {

/// real = (code - zero_point) * scale. Both are f32 on the CPU: one number, [channels], or
/// [rows, groups].
struct Quantizer {
  Tensor scale;
  Tensor zero_point;
};

struct ObserverOptions {
  CodeRange range = kUint8Codes;
  /// The same reach on both sides of zero. Otherwise the codes span just what was seen.
  bool symmetric = false;
  /// A range of its own for each slice along axis 0.
  bool per_channel = false;
  /// Unless 0, a range of its own for each run of this many columns in each row of a matrix. The
  /// last run of a row may be shorter.
  int64_t group_size = 0;
};

class Observer {
 public:
  /// f32 on the CPU, with the shape of the scale.
  struct Range {
    Tensor low, high;
  };

  explicit Observer(ObserverOptions options);
  virtual ~Observer() = default;

  /// `x` is f32 or bf16, on any device. Values that no scale can cover are reported by `quantizer`.
  virtual void observe(const Tensor& x) = 0;

  /// The extremes so far. Not `defined()` until something was observed.
  Tensor min() const { return seen_.low; }
  Tensor max() const { return seen_.high; }

  /// What the codes should cover: by default the extremes. Throws if nothing was observed.
  virtual Range range() const;

  /// PyTorch's scale and zero point for `range()`. Throws if no finite scale fits.
  Quantizer quantizer() const;

 protected:
  /// The extremes of `x` alone: of all of it, of each channel or of each group.
  Range extremes_of(const Tensor& x) const;
  void set_extremes(const Range& extremes) { seen_ = extremes; }

  /// Throws, and names the extremes, unless `width` is finite.
  void check_finite(float width) const;

 private:
  ObserverOptions options_;
  Range seen_;
};

/// Covers everything that it was shown. Nothing is clamped, but one outlier coarsens all codes.
class MinMaxObserver : public Observer {
 public:
  explicit MinMaxObserver(ObserverOptions options = {}) : Observer(options) {}
  void observe(const Tensor& x) override;
};

/// Starts with the extremes of the first batch, and moves the share `rate` of the way to those of
/// each later one. It forgets, so it can follow a model that is still being trained.
class MovingAverageObserver : public Observer {
 public:
  explicit MovingAverageObserver(ObserverOptions options = {}, double rate = 0.01);
  void observe(const Tensor& x) override;

 private:
  double rate_;
};

/// Narrows the range from both ends for as long as that lowers the squared error of rounding and
/// clamping together. It has one range for all values: none per channel or group.
class HistogramObserver : public MinMaxObserver {
 public:
  explicit HistogramObserver(ObserverOptions options = {});
  void observe(const Tensor& x) override;
  Range range() const override;

  const Histogram& histogram() const { return histogram_; }

 private:
  virtual BinRange choose_bins() const;

  Histogram histogram_;
};

/// Covers the central `percent` of the values, out to the next edge of a bin, and clamps the rest.
class PercentileObserver : public HistogramObserver {
 public:
  explicit PercentileObserver(ObserverOptions options = {}, double percent = 99.99);

 private:
  BinRange choose_bins() const override;

  double percent_;
};

enum class ObserverKind { min_max, moving_average, percentile, histogram };

std::unique_ptr<Observer> make_observer(ObserverKind kind, ObserverOptions options = {});

}  // namespace wick::nn::quant
