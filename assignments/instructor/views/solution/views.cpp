#include "views.h"

#include <algorithm>
#include <vector>

namespace wick::assignment {
namespace {

/// Neighbouring axes that walk through the storage as one axis would.
struct Run {
  int64_t size, stride;
};

std::vector<Run> runs_of(const Tensor& x) {
  std::vector<Run> runs;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Run next{x.shape()[axis], x.strides()[axis]};
    if (next.size == 1) continue;  // its stride is never used, and can be anything
    if (!runs.empty() && runs.back().stride == next.size * next.stride) {
      runs.back() = {runs.back().size * next.size, next.stride};
    } else {
      runs.push_back(next);
    }
  }
  return runs;
}

/// Cuts each run into axes of `shape`, from the last axis to the first.
Shape strides_for(const Tensor& x, const Shape& shape) {
  std::vector<Run> runs = runs_of(x);
  Shape strides = shape;
  Run uncut{1, 1};
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (uncut.size == 1 && !runs.empty()) {
      uncut = runs.back();
      runs.pop_back();
    }
    check(uncut.size % shape[axis] == 0,
          "view: the shape {} with strides {} cannot become {} without a copy: use reshape",
          x.shape(), x.strides(), shape);
    strides[axis] = uncut.stride;
    uncut = {uncut.size / shape[axis], uncut.stride * shape[axis]};
  }
  return strides;
}

/// Replaces the first -1. `Shape::numel` refuses any negative size that remains.
Shape filled_in(const Shape& shape, int64_t numel) {
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != -1) continue;
    const int64_t others = shape.without(axis).numel();
    check(others > 0, "view: beside a size of 0, the -1 in {} could be anything", shape);
    return shape.with(axis, numel / others);
  }
  return shape;
}

}  // namespace

Tensor diagonal(const Tensor& x, int64_t offset, int row_axis, int column_axis) {
  row_axis = resolve_axis("diagonal", row_axis, x.shape());
  column_axis = resolve_axis("diagonal", column_axis, x.shape());
  check(row_axis != column_axis, "diagonal: needs two axes, not axis {} twice", row_axis);
  const int64_t rows = x.shape()[row_axis];
  const int64_t columns = x.shape()[column_axis];
  const int64_t down = x.strides()[row_axis];
  const int64_t across = x.strides()[column_axis];

  offset = std::clamp(offset, -rows, columns);  // from there on, the diagonal is empty
  const int64_t first_row = std::max<int64_t>(-offset, 0);
  const int64_t first_column = std::max<int64_t>(offset, 0);
  const int64_t start = x.offset() + first_row * down + first_column * across;

  // The later axis goes first, so that the earlier keeps its number.
  const auto [earlier, later] = std::minmax(row_axis, column_axis);
  Shape shape = x.shape().without(later).without(earlier);
  Shape strides = x.strides().without(later).without(earlier);
  shape.push_back(std::min(rows - first_row, columns - first_column));
  strides.push_back(down + across);
  return x.as_strided(shape, strides, start);
}

Tensor windows_along(const Tensor& x, int axis, int64_t size, int64_t step) {
  axis = resolve_axis("windows_along", axis, x.shape());
  const int64_t length = x.shape()[axis];
  const int64_t stride = x.strides()[axis];
  check(size >= 1 && size <= length, "windows_along: axis {} of {} has no window of size {}", axis,
        x.shape(), size);
  check(step >= 1, "windows_along: the step must be positive, not {}", step);
  step = std::min(step, length);  // a longer one gives the same single window, and could overflow

  Shape shape = x.shape().with(axis, (length - size) / step + 1);
  Shape strides = x.strides().with(axis, stride * step);
  shape.push_back(size);
  strides.push_back(stride);
  return x.as_strided(shape, strides, x.offset());
}

Tensor view(const Tensor& x, const Shape& shape) {
  const Shape sizes = filled_in(shape, x.numel());
  check(sizes.numel() == x.numel(), "view: the {} elements of {} do not fill {}", x.numel(),
        x.shape(), shape);
  const Shape strides = x.numel() == 0 ? contiguous_strides(sizes) : strides_for(x, sizes);
  return x.as_strided(sizes, strides, x.offset());
}

}  // namespace wick::assignment
