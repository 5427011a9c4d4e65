#pragma once

#include "kernels/quant/quant.h"
#include "nn/frozen_linear.h"
#include "nn/quant/observer.h"

namespace wick::nn::quant {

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
  struct Stage {
    QuantizedLinear* layer;
    Activation activation;
  };

  /// Runs layers that feed one another, and hands codes on between them. None of several may be
  /// dynamic.
  static Tensor run_in_a_row(const Tensor& x, const std::vector<Stage>& stages);

 private:
  Tensor infer(const Tensor& x, Activation activation) override {
    return run_in_a_row(x, {{this, activation}});
  }
  void state_changed() override { pack(); }
  void pack();
  kernels::Int8Linear job_for(kernels::CodeRows in, int64_t rows, Activation activation) const;
  void aim_at(const QuantizedLinear& next, kernels::Int8Linear& job);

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
