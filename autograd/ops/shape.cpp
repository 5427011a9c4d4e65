#include "autograd/ops/shape.h"

#include "autograd/graph.h"
#include "tensor/map.h"

namespace wick {
namespace {

// For ops that the engine undoes by itself: it sums over repeats, and converts the dtype.
Tensor unchanged(const Tensor& grad) { return grad; }

}  // namespace

Tensor reshape(const Tensor& x, const Shape& shape) {
  return record("reshape", raw::reshape(x, shape),
                wrt(x, [old = x.shape()](const Tensor& grad) { return reshape(grad, old); }));
}

Tensor permute(const Tensor& x, const Shape& order) {
  return record("permute", raw::permute(x, order), wrt(x, [order](const Tensor& grad) {
                  return permute(grad, raw::inverse_of(order));
                }));
}

Tensor transpose(const Tensor& x, int a, int b) {
  return record("transpose", raw::transpose(x, a, b),
                wrt(x, [a, b](const Tensor& grad) { return transpose(grad, a, b); }));
}

Tensor slice(const Tensor& x, int axis, int64_t start, int64_t end, int64_t step) {
  return record("slice", raw::slice(x, axis, start, end, step),
                wrt(x, [=, shape = x.shape()](const Tensor& grad) {
                  Tensor whole = zeros(shape, grad.options());
                  assign(slice(whole, axis, start, end, step), grad);
                  return whole;
                }));
}

Tensor expand(const Tensor& x, const Shape& shape) {
  return record("expand", raw::expand(x, shape), wrt(x, unchanged));
}

Tensor select(const Tensor& x, int axis, int64_t index) {
  const int64_t size = x.shape()[resolve_axis("select", axis, x.shape())];
  check(index >= -size && index < size, "select: index {} is out of range for axis {} of {}", index,
        axis, x.shape());
  const int64_t start = index < 0 ? index + size : index;
  return squeeze(slice(x, axis, start, start + 1), axis);
}

Tensor squeeze(const Tensor& x, int axis) {
  axis = resolve_axis("squeeze", axis, x.shape());
  check(x.shape()[axis] == 1, "squeeze: axis {} of {} does not have size 1", axis, x.shape());
  return record("squeeze",
                x.as_strided(x.shape().without(axis), x.strides().without(axis), x.offset()),
                wrt(x, [axis](const Tensor& grad) { return unsqueeze(grad, axis); }));
}

Tensor unsqueeze(const Tensor& x, int axis) {
  axis = resolve_axis("unsqueeze", axis, x.shape(), 1);
  return record(
      "unsqueeze",
      x.as_strided(x.shape().inserting(axis, 1), x.strides().inserting(axis, 1), x.offset()),
      wrt(x, [axis](const Tensor& grad) { return squeeze(grad, axis); }));
}

Tensor flatten(const Tensor& x, int first, int last) {
  if (x.rank() == 0) return reshape(x, {1});
  first = resolve_axis("flatten", first, x.shape());
  last = resolve_axis("flatten", last, x.shape());
  check(first <= last, "flatten: axis {} comes after axis {}", first, last);
  Shape shape = x.shape().between(0, first);
  shape.push_back(x.shape().between(first, last + 1).numel());
  for (const int64_t size : x.shape().between(last + 1, x.rank())) shape.push_back(size);
  return shape == x.shape() ? x : reshape(x, shape);
}

std::vector<Tensor> split(const Tensor& x, int64_t size, int axis) {
  check(size > 0, "split: the size must be positive, not {}", size);
  const int64_t length = x.shape()[resolve_axis("split", axis, x.shape())];
  std::vector<Tensor> parts;
  for (int64_t start = 0; start < length; start += size)
    parts.push_back(slice(x, axis, start, start + size));
  return parts;
}

Tensor cat(const std::vector<Tensor>& parts, int axis) {
  check(!parts.empty(), "cat: there are no tensors to join");
  const Tensor& first = parts.front();
  axis = resolve_axis("cat", axis, first.shape());
  int64_t length = 0;
  DType dtype = first.dtype();
  for (const Tensor& part : parts) {
    check(part.rank() == first.rank() && part.shape().without(axis) == first.shape().without(axis),
          "cat: {} and {} may differ only on axis {}", first.shape(), part.shape(), axis);
    check_same_device("cat", first, part);
    length += part.size(axis);
    dtype = promote(dtype, part.dtype());
  }

  const Tensor out = Tensor::empty(first.shape().with(axis, length), {dtype, first.device()});
  std::vector<autograd::Edge> edges;
  int64_t start = 0;
  for (const Tensor& part : parts) {
    const auto its_slice = [axis, start, end = start + part.size(axis)](const Tensor& whole) {
      return raw::slice(whole, axis, start, end);
    };
    assign(its_slice(out), part.detach());
    edges.push_back(wrt(part, its_slice));
    start += part.size(axis);
  }
  return record("cat", out, std::move(edges));
}

Tensor stack(const std::vector<Tensor>& parts, int axis) {
  std::vector<Tensor> layers;
  for (const Tensor& part : parts) {
    check(part.shape() == parts.front().shape(), "stack: the shapes {} and {} differ",
          parts.front().shape(), part.shape());
    layers.push_back(unsqueeze(part, axis));
  }
  return cat(layers, axis);
}

Tensor clone(const Tensor& x) { return record("clone", raw::clone(x), wrt(x, unchanged)); }

Tensor contiguous(const Tensor& x) { return x.is_contiguous() ? x : clone(x); }

Tensor to(const Tensor& x, DType dtype) {
  return x.dtype() == dtype ? x : record("to", raw::to(x, dtype), wrt(x, unchanged));
}

Tensor to(const Tensor& x, Device device) {
  if (x.device() == device) return x;
  return record("to", raw::to(x, device),
                wrt(x, [old = x.device()](const Tensor& grad) { return to(grad, old); }));
}

}  // namespace wick
