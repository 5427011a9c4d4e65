#pragma once

#include "tensor/tensor.h"

// All tensors here are f32, need not be contiguous, and have no axis of size 0. A function's inputs
// are on one device, which is where its result goes. Gradients flow to every tensor that it takes.
// To refuse is to throw a wick::Error, as `check` does.
namespace wick::assignment {

/// [heads], on the CPU. Refuses fewer than one head.
Tensor alibi_slopes(int64_t heads);

/// [heads, length, length], for `slopes` [heads]. Element [h, i, j] is -slopes[h] * (i - j) if
/// 0 <= i - j < window, and otherwise minus infinity.
///
/// Refuses slopes that do not have exactly one axis, and a length or a window below 1.
Tensor local_bias(const Tensor& slopes, int64_t length, int64_t window);

/// softmax(q k' / sqrt(size) + bias) v for each head. `q`, `k`, `v` and the result are
/// [batch, length, heads * size], and `slopes` is [heads]. A token that is not seen gets a weight
/// of exactly 0, for any finite scores. The window may be far longer than the text.
///
/// Refuses `q`, `k` and `v` unless they have one shape with three axes, slopes that do not have
/// exactly one axis, a width that the heads do not divide, and a window below 1.
Tensor masked_attention(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& slopes,
                        int64_t window);

/// The same contract, in memory that grows only in proportion to the length.
Tensor blocked_attention(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& slopes,
                         int64_t window);

}  // namespace wick::assignment
