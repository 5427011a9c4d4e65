#pragma once

#include "nn/frozen_linear.h"

namespace wick::nn::prune {

/// A Linear that neither stores nor multiplies its zeros. Its tensors are those of nn/packing.h.
class SparseLinear : public FrozenLinear {
 public:
  explicit SparseLinear(const Linear& dense);

  Tensor weight() const override;

 private:
  Tensor infer(const Tensor& x, Activation activation) override;
  void state_changed() override { pack(); }
  void pack();

  // The same as the kernel wants it: see kernels/sparse/sparse.h.
  Tensor starts_, columns_, values_;
};

/// The two kernels are level at about half zeros. From here on, the sparse one is clearly faster.
constexpr double kSparseFrom = 0.6;

/// Makes a SparseLinear of every Linear in `model` that has at least this share of zeros.
void to_sparse(Module& model, double least_sparsity = kSparseFrom);

/// Makes them Linears again, which can be trained, pruned and quantized.
void to_dense(Module& model);

}  // namespace wick::nn::prune
