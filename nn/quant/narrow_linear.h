#pragma once

#include "kernels/narrow/narrow.h"
#include "nn/frozen_linear.h"

namespace wick::nn::quant {

struct WeightFormat {
  int bits = 8;  ///< 4 or 8 for integer codes, or 16 for f16
  /// How many neighbouring weights share a scale: a power of two from 32 on, or 0 for a whole row.
  int64_t group_size = 0;
  bool symmetric = true;  ///< otherwise each group has a zero point too
};

/// A Linear whose weights alone are narrow. Its inputs and its arithmetic stay float, so it needs
/// no calibration.
class NarrowLinear : public FrozenLinear {
 public:
  NarrowLinear(const Linear& dense, WeightFormat format);

  Tensor weight() const override;

 private:
  Tensor infer(const Tensor& x, Activation activation) override;
  void state_changed() override { pack(); }
  void pack();
  kernels::NarrowWeights for_kernel() const;
  Tensor widened(DType dtype) const;

  int bits_;
  int64_t group_size_;
  Tensor stored_;                // "weight" as f16 or i8, or "weight_nibbles": see nn/packing.h
  Tensor scales_, zero_points_;  // [outputs, groups]
  Tensor matrix_;                // `stored_`, with the inputs in the order of `as_matrix`
};

}  // namespace wick::nn::quant
