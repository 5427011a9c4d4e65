#include "tensor/reduce.h"

#include "kernels/reduce/reduce.h"
#include "tensor/views.h"

namespace wick {

Shape Axes::reduce(std::string_view op, const Shape& shape, bool keepdim) const {
  std::array<bool, kernels::kMaxRank> reduced{};
  for (const int64_t axis : given_) {
    const bool repeated = std::exchange(reduced[resolve_axis(op, axis, shape)], true);
    check(!repeated, "{}: {} names an axis twice", op, given_);
  }
  Shape result;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool stays = given_.rank() > 0 && !reduced[axis];
    if (stays || keepdim) result.push_back(stays ? shape[axis] : 1);
  }
  return result;
}

namespace raw {
namespace {

using kernels::Reduce;

/// The kernels take contiguous f32 or i64.
Tensor widened(const Tensor& x) {
  return contiguous(to(x.detach(), is_floating(x.dtype()) ? DType::f32 : DType::i64));
}

// Down columns they also take bf16, which spares a bias's gradient the f32 copy.
Tensor fold(Formula formula, Tensor x, AroundAxis at) {
  if (at.length > 1 && at.inner == 1) x = widened(x);
  const TensorOptions options{is_floating(x.dtype()) ? DType::f32 : DType::i64, x.device()};
  while (at.length > 1) {
    Reduce job{formula,  x.dtype(),
               nullptr,  x.address(),
               at.outer, at.length,
               at.inner, at.inner == 1 ? Reduce::kGroupAlongRow : Reduce::kGroupDownColumn};
    if (x.device() != Device::cpu && job.is_tall_sum()) job.group = Reduce::kGroupOfTallSum;
    const Tensor folded = Tensor::empty({at.outer, job.groups(), at.inner}, options);
    job.out = folded.mutable_address();
    kernels::reduce(x.device(), job);
    x = folded;
    at.length = x.size(1);
  }
  return x;
}

}  // namespace

Tensor reduce_to(Formula formula, const Tensor& x, const Shape& shape, std::optional<DType> dtype) {
  const char* name = formula == Formula::add ? "sum" : info(formula).name;
  check(formula == Formula::add || formula == Formula::maximum || formula == Formula::minimum,
        "reduce_to: cannot fold with {}", name);
  check(broadcast_shapes(name, x.shape(), shape) == x.shape(), "{}: cannot reduce {} to {}", name,
        x.shape(), shape);
  if (const std::optional<Shape> order = memory_order(x)) {
    Shape kept = shape;
    while (kept.rank() < x.rank()) kept = kept.inserting(0, 1);
    Shape permuted;
    for (const int64_t axis : *order) permuted.push_back(kept[static_cast<int>(axis)]);
    const Tensor folded = reduce_to(formula, permute(x, *order), permuted, dtype);
    return reshape(contiguous(permute(folded, inverse_of(*order))), shape);
  }

  const bool counts = formula == Formula::add && !is_floating(x.dtype());
  // f32 counts exactly this far, and a vector holds twice as many.
  const bool is_short_count = x.dtype() == DType::boolean && x.numel() <= 1 << 24;
  Tensor result = x.dtype() == DType::bf16 ? contiguous(x.detach())
                                           : widened(is_short_count ? to(x, DType::f32) : x);
  if (x.numel() == 0) {
    check(formula == Formula::add || shape.numel() == 0, "{}: a tensor of shape {} has none", name,
          x.shape());
    result = zeros(shape, result.options());
  } else if (x.numel() == shape.numel()) {
    result = clone(result);
  } else {
    // From the last axis to the first, each run of neighbouring axes folds in one go.
    AroundAxis at{x.numel(), 1, 1};
    for (int axis = x.rank() - 1, own = shape.rank() - 1; axis >= 0; --axis, --own) {
      const int64_t size = x.shape()[axis];
      if (own >= 0 && shape[own] != 1) {
        result = fold(formula, result, at);
        at = {at.outer / size, 1, at.inner * size};
      } else {
        at = {at.outer / size, at.length * size, at.inner};
      }
    }
    result = fold(formula, result, at);
  }
  result = to(reshape(result, shape), dtype.value_or(counts ? DType::i64 : x.dtype()));
  result.mark_computed_from(x, name);
  return result;
}

Tensor arg_reduce(bool largest, const Tensor& x, int axis) {
  const char* name = largest ? "argmax" : "argmin";
  axis = resolve_axis(name, axis, x.shape());
  const auto [outer, length, inner] = around_axis(x.shape(), axis);
  check(length > 0, "{}: axis {} of {} is empty", name, axis, x.shape());

  if (const std::optional<Shape> order = memory_order(x)) {
    const Shape back = inverse_of(*order);
    return contiguous(permute(
        arg_reduce(largest, permute(x.detach(), *order), static_cast<int>(back[axis])), back));
  }
  const Tensor in = widened(x);
  Tensor out = Tensor::empty(x.shape().with(axis, 1), {DType::i64, x.device()});
  kernels::arg_reduce(x.device(), {largest, in.dtype(), out.mutable_data<int64_t>(), in.address(),
                                   outer, length, inner});
  return out;
}

}  // namespace raw
}  // namespace wick
