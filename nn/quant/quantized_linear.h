#pragma once

#include "kernels/quant/quant.h"
#include "nn/frozen_linear.h"
#include "nn/quant/observer.h"

namespace wick::nn::quant {

/// u8 codes on their way into a QuantizedLinear, in the form of kernels::CodeRows.
struct CodedRows {
  Tensor bytes;
  Shape shape;  ///< of what they stand for

  kernels::CodeRows for_kernel() const;
};

/// In the place of an input's scale and zero point: fit those to each row as it comes.
inline const Quantizer kDynamic;

/// A Linear with i8 weights. It quantizes its input to u8, multiplies the integers, and scales the
/// sums back. Floats go in and come out, so it fits between any layers.
class QuantizedLinear : public FrozenLinear {
 public:
  /// `input` is one scale and zero point, or kDynamic. The weights get one scale for each output,
  /// or one for all.
  QuantizedLinear(const Linear& dense, const Quantizer& input, bool per_channel = true);

  bool is_dynamic() const { return !input_scale_.defined(); }
  Tensor weight() const override;
  using FrozenLinear::apply;

  /// The two halves of `apply`, and the second with codes for `next` as its result.
  CodedRows encode(const Tensor& x) const;
  Tensor apply(const CodedRows& x, Activation activation) const;
  CodedRows apply_for(const QuantizedLinear& next, const CodedRows& x, Activation activation);

 private:
  Tensor infer(const Tensor& x, Activation activation) override {
    return apply(encode(x), activation);
  }
  void state_changed() override { pack(); }
  void pack();
  kernels::Int8Linear job_for(const CodedRows& x, Activation activation) const;

  // What is saved, beside the bias.
  Tensor weight_;            // i8, in the shape of the dense one
  Tensor weight_scale_;      // [outputs]
  Tensor input_scale_;       // []
  Tensor input_zero_point_;  // i32 []

  // The same as the kernels want it: see kernels/quant/quant.h.
  kernels::Coding input_{};
  Tensor packed_weight_, weight_sums_;
  struct {
    float output_scale = 0;  // that the other two are for
    Tensor scales, bias;
  } requantization_;
};

}  // namespace wick::nn::quant
