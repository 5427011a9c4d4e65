#pragma once

#include "tensor/tensor.h"

// Each of these returns a view: it shares the storage of `x`, and the time to make it does not grow
// with the number of elements. `x` may have any dtype, strides and offset. A negative axis counts
// from the end. An axis that `x` lacks is refused, and to refuse is to throw a `wick::Error`.
namespace wick::assignment {

/// The elements whose index on `column_axis` is their index on `row_axis` plus `offset`. The result
/// has the other axes of `x` in their order, and then one that runs along the diagonal, by rising
/// indices. That one has the size 0 if the offset leads past a corner.
///
/// The two axes may come in either order. Refuses the same axis twice.
Tensor diagonal(const Tensor& x, int64_t offset = 0, int row_axis = -2, int column_axis = -1);

/// Windows of `size` neighbours along `axis`, which start at 0, `step`, 2 * `step` and so on, for
/// as long as a whole one fits. In the result `axis` counts the windows, and a new last axis runs
/// within a window.
///
/// Refuses a `size` or a `step` below 1, and a `size` that is greater than the axis's.
Tensor windows_along(const Tensor& x, int axis, int64_t size, int64_t step = 1);

/// The same elements, row by row, in another shape. One size may be -1: "whatever is left".
///
/// Refuses a shape with another number of elements, any other negative size, a second -1, and a -1
/// beside a 0, which could be anything. Beyond that, it refuses exactly when no strides can give
/// those elements. A tensor with no elements can be viewed in every shape that has none.
Tensor view(const Tensor& x, const Shape& shape);

}  // namespace wick::assignment
