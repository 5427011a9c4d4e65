#pragma once

#include "nn/linear.h"

namespace wick::nn {

/// What a Linear becomes when its weight is stored in a compressed form. It is for inference, and
/// has no gradient.
class FrozenLinear : public LinearLayer {
 public:
  Tensor apply(const Tensor& x, Activation activation) final;

  /// As f32, in the shape that it had.
  virtual Tensor weight() const = 0;
  const Tensor& bias() const { return bias_; }

 protected:
  /// Takes the shape and a copy of the bias. `kind` is what messages call it.
  FrozenLinear(const Linear& dense, const char* kind);
  FrozenLinear(const Shape& weight_shape, const Tensor& bias, const char* kind);

  virtual Tensor infer(const Tensor& x, Activation activation) = 0;

  const Shape& weight_shape() const { return weight_shape_; }
  int64_t outputs() const { return weight_shape_[0]; }
  int64_t inputs() const { return inputs_; }
  const Tensor& bias_or_zeros() const;

  void check_input(const Tensor& x) const;
  /// For an input of this shape: f32, or under `Autocast` bf16.
  Tensor empty_result(const Shape& input) const;

 private:
  const char* kind_;
  Shape weight_shape_;
  int64_t inputs_;
  Tensor bias_;
  mutable Tensor zeros_;
};

}  // namespace wick::nn
