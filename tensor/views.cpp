#include "tensor/views.h"

#include <algorithm>

#include "tensor/map.h"

namespace wick::raw {

Tensor reshape(const Tensor& x, Shape shape) {
  const Shape asked = shape;
  if (std::ranges::count(shape, -1) == 1) {
    const auto open = static_cast<int>(std::ranges::find(shape, -1) - shape.begin());
    const int64_t others = shape.without(open).numel();
    check(others > 0, "reshape: beside a size of 0, the -1 in {} could be anything", asked);
    shape[open] = x.numel() / others;
  }
  check(shape.numel() == x.numel(), "reshape: the {} elements of {} do not fill {}", x.numel(),
        x.shape(), asked);

  if (shape == x.shape()) return x.as_strided(shape, x.strides(), x.offset());
  const Tensor source = contiguous(x);
  return source.as_strided(shape, contiguous_strides(shape), source.offset());
}

Tensor permute(const Tensor& x, const Shape& order) {
  Shape shape;
  Shape strides;
  unsigned seen = 0;
  for (const int64_t given : order) {
    const int axis = resolve_axis("permute", given, x.shape());
    seen |= 1U << axis;
    shape.push_back(x.shape()[axis]);
    strides.push_back(x.strides()[axis]);
  }
  check(order.rank() == x.rank() && seen + 1 == 1U << x.rank(),
        "permute: {} must name each axis of {} once", order, x.shape());
  return x.as_strided(shape, strides, x.offset());
}

std::optional<Shape> memory_order(const Tensor& x) {
  if (x.is_contiguous()) return std::nullopt;
  Shape order;
  for (int axis = 0; axis < x.rank(); ++axis) {
    int place = 0;
    while (place < axis && x.strides()[static_cast<int>(order[place])] >= x.strides()[axis])
      ++place;
    order = order.inserting(place, axis);
  }
  return permute(x.detach(), order).is_contiguous() ? std::optional(order) : std::nullopt;
}

Shape inverse_of(const Shape& order) {
  Shape inverse = order;
  for (int i = 0; i < order.rank(); ++i) inverse[resolve_axis("permute", order[i], order)] = i;
  return inverse;
}

Tensor transpose(const Tensor& x, int a, int b) {
  a = resolve_axis("transpose", a, x.shape());
  b = resolve_axis("transpose", b, x.shape());
  const auto swapped = [&](const Shape& values) {
    return values.with(a, values[b]).with(b, values[a]);
  };
  return x.as_strided(swapped(x.shape()), swapped(x.strides()), x.offset());
}

Tensor slice(const Tensor& x, int axis, int64_t start, int64_t end, int64_t step) {
  axis = resolve_axis("slice", axis, x.shape());
  check(step > 0, "slice: the step must be positive, not {}", step);
  const int64_t size = x.shape()[axis];
  const int64_t stride = x.strides()[axis];
  start = std::clamp<int64_t>(start < 0 ? start + size : start, 0, size);
  end = std::clamp<int64_t>(end < 0 ? end + size : end, start, size);
  step = std::min(step, size + 1);
  return x.as_strided(x.shape().with(axis, ceil_div(end - start, step)),
                      x.strides().with(axis, stride * step), x.offset() + start * stride);
}

Tensor expand(const Tensor& x, const Shape& shape) {
  check(broadcast_shapes("expand", x.shape(), shape) == shape, "expand: cannot repeat {} to {}",
        x.shape(), shape);
  Shape strides;
  for (int axis = x.rank() - shape.rank(); axis < x.rank(); ++axis) {
    strides.push_back(axis < 0 || x.shape()[axis] == 1 ? 0 : x.strides()[axis]);
  }
  return x.as_strided(shape, strides, x.offset());
}

}  // namespace wick::raw
