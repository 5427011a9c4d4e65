#pragma once

#include "tensor/sequences.h"

// Ops that pick by i64 indices. An index outside the axis throws.
namespace wick {

/// For axis 1 of a matrix: out[i, j] = x[i, indices[i, j]]. The result has the indices' shape,
/// which on the other axes may not exceed `x`'s.
Tensor gather(const Tensor& x, int axis, const Tensor& indices);

/// The slices of `x` along `axis` that the one-dimensional `indices` name.
Tensor index_select(const Tensor& x, int axis, const Tensor& indices);

/// Rows of `weight` [vocabulary, width] for `ids` [...]: the result is [..., width].
Tensor embedding(const Tensor& ids, const Tensor& weight);

/// [tokens, width] to f32 [sequences, width]. The mean of an empty sequence is zero.
Tensor mean_over_tokens(const Sequences& x);

}  // namespace wick
