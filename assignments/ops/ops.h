#pragma once

#include "tensor/reduce.h"

// What holds for all three ops:
//
// - Inputs and results are f32 tensors on the CPU. Another dtype is refused with a `wick::Error`.
// - An input, and the gradient that arrives, may have any strides and offset. Neither is changed.
// - The op is one node of the graph, with an edge straight to each input that needs a gradient. If
//   none does, or in a NoGrad scope, the result needs none either.
// - If an input or the result is overwritten before `backward`, that either throws a `wick::Error`
//   or gives the gradient for the original numbers.
namespace wick::assignment {

/// For each error e = prediction - target: e * e / 2 where |e| <= delta, and elsewhere
/// delta * (|e| - delta / 2). The two broadcast together, the result has that shape, and both get a
/// gradient. An error of 1e30, whose square is too large for an f32, gives finite numbers.
///
/// Refuses shapes that do not broadcast, and a `delta` that is not above 0.
Tensor huber(const Tensor& prediction, const Tensor& target, double delta = 1);

/// log(sum(exp(x))) over `axes`, by default all. With `keepdim` those stay, with a size of 1.
///
/// The result and the gradient are accurate for finite elements of any size. An element of
/// -infinity adds nothing, and its gradient is 0. If all the elements of a sum are such, its result
/// is -infinity. A sum with +infinity in it gives +infinity, and may have any gradient.
///
/// `x` has at least one element. Refuses an axis that `x` lacks, or that is named twice.
Tensor logsumexp(const Tensor& x, const Axes& axes = {}, bool keepdim = false);

/// The running products along `axis`: x[0], x[0] * x[1], and so on, in the shape of `x`, which may
/// be empty. The gradient is right with any number of zeros in `x`. Both passes take time in
/// proportion to the number of elements.
///
/// A negative axis counts from the end. Refuses one that `x` lacks.
Tensor cumprod(const Tensor& x, int axis);

}  // namespace wick::assignment
