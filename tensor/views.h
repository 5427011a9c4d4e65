#pragma once

#include <limits>
#include <optional>

#include "tensor/tensor.h"

namespace wick {

/// As the end of a slice: all that is left.
constexpr int64_t kEnd = std::numeric_limits<int64_t>::max();

// A view changes the shape, the strides or the offset, and copies nothing. Like everything in
// `raw`, these know no gradients. The ops of the same names in autograd/ops/shape.h do.
namespace raw {

/// The same elements, row by row, in another shape. One size may be -1: "whatever is left". This
/// alone may copy, when `x` is not contiguous.
Tensor reshape(const Tensor& x, Shape shape);

/// Axis i of the result is axis `order[i]` of `x`.
Tensor permute(const Tensor& x, const Shape& order);
Tensor transpose(const Tensor& x, int a = -2, int b = -1);

/// Python's `x[start:end:step]` along `axis`. Negative ends count from the back.
Tensor slice(const Tensor& x, int axis, int64_t start, int64_t end = kEnd, int64_t step = 1);

/// Repeats `x` to `shape` by the rules of broadcasting, with strides of 0.
Tensor expand(const Tensor& x, const Shape& shape);

/// The axes from the longest stride to the shortest, if permuting by that makes `x` contiguous.
/// Otherwise, and for a contiguous tensor, there is none.
std::optional<Shape> memory_order(const Tensor& x);

/// The order that undoes a permutation.
Shape inverse_of(const Shape& order);

}  // namespace raw
}  // namespace wick
