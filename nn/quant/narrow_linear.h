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

/// A float `weight` in `format`: "weight" as f16 or i8, or the nibbles of nn/packing.h, and for
/// codes, "weight_scale" and maybe "weight_zero_point", which are [outputs, groups].
NamedTensors narrowed(const Tensor& weight, WeightFormat format);

/// A Linear whose weights alone are narrow. Its inputs and its arithmetic stay float, so it needs
/// no calibration.
class NarrowLinear : public FrozenLinear {
 public:
  NarrowLinear(const Linear& dense, WeightFormat format);

  /// Works on these very tensors, so a mapped file is not read until it is needed. They are those
  /// of `narrowed`, or a "weight" of any float dtype, and maybe a "bias". With a multiple of 8
  /// inputs and no zero points, "weight" may be sparse as in nn/packing.h.
  explicit NarrowLinear(const NamedTensors& stored);

  Tensor weight() const override;

 private:
  Tensor infer(const Tensor& x, Activation activation) override;
  void state_changed() override { pack(); }
  void pack();
  Tensor widened(int64_t first, int64_t count, DType dtype) const;

  kernels::NarrowWeights for_kernel_{};
  Tensor elements_, starts_;  // what that points to, beside the buffers
};

}  // namespace wick::nn::quant
