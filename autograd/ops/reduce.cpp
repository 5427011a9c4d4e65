#include "autograd/ops/reduce.h"

#include <algorithm>

#include "autograd/graph.h"
#include "autograd/ops/arithmetic.h"
#include "autograd/ops/shape.h"
#include "autograd/ops/unary.h"

namespace wick {
namespace {

Tensor extreme(const char* name, Formula formula, const Tensor& x, const Axes& axes, bool keepdim) {
  const Shape kept = axes.reduce(name, x.shape(), true);
  const Tensor out = raw::reduce_to(formula, x, kept);
  return record(name, raw::reshape(out, axes.reduce(name, x.shape(), keepdim)),
                wrt(x, [x = save(x), out = save(out), axes, kept](const Tensor& grad) {
                  const Tensor wins = to(*x == *out, DType::f32);
                  return reshape(grad, kept) / sum(wins, axes, true) * wins;
                }));
}

Tensor arg_extreme(bool largest, const Tensor& x, std::optional<int> axis, bool keepdim) {
  const Tensor out = axis ? raw::arg_reduce(largest, x, *axis)
                          : raw::arg_reduce(largest, raw::reshape(x, {x.numel()}), 0);
  return reshape(out, (axis ? Axes(*axis) : Axes()).reduce("argmax", x.shape(), keepdim));
}

int64_t count_per_result(const Tensor& x, const Tensor& result) {
  return x.numel() / std::max<int64_t>(result.numel(), 1);
}

}  // namespace

Tensor sum(const Tensor& x, const Axes& axes, bool keepdim) {
  const Shape kept = axes.reduce("sum", x.shape(), true);
  const Tensor out = raw::reduce_to(Formula::add, x, kept);
  return record("sum", raw::reshape(out, axes.reduce("sum", x.shape(), keepdim)),
                wrt(x, [kept, shape = x.shape()](const Tensor& grad) {
                  return expand(reshape(grad, kept), shape);
                }));
}

Tensor mean(const Tensor& x, const Axes& axes, bool keepdim) {
  const Tensor total = sum(to(x, DType::f32), axes, keepdim);  // an f16 sum would soon overflow
  return to(total / count_per_result(x, total), is_floating(x.dtype()) ? x.dtype() : DType::f32);
}

Tensor var(const Tensor& x, const Axes& axes, bool keepdim, int correction) {
  const Tensor wide = to(x, DType::f32);
  const Tensor centre = mean(wide.detach(), axes, true);
  const Tensor squares =
      sum(raw::map(Formula::squared_error, wide.detach(), centre), axes, keepdim);
  const auto divisor = std::max<int64_t>(count_per_result(x, squares) - correction, 0);
  // The differences add up to zero, so what passes through the mean cancels.
  const Tensor variance =
      record("var", squares / divisor, wrt(wide, [=, wide = save(wide)](const Tensor& grad) {
               return (*wide - centre) * (2 * reshape(grad, centre.shape()) / divisor);
             }));
  return to(variance, is_floating(x.dtype()) ? x.dtype() : DType::f32);
}

Tensor amax(const Tensor& x, const Axes& axes, bool keepdim) {
  return extreme("amax", Formula::maximum, x, axes, keepdim);
}

Tensor amin(const Tensor& x, const Axes& axes, bool keepdim) {
  return extreme("amin", Formula::minimum, x, axes, keepdim);
}

Tensor argmax(const Tensor& x, std::optional<int> axis, bool keepdim) {
  return arg_extreme(true, x, axis, keepdim);
}

Tensor argmin(const Tensor& x, std::optional<int> axis, bool keepdim) {
  return arg_extreme(false, x, axis, keepdim);
}

}  // namespace wick
