#include "ops.h"

#include <cmath>

#include "autograd/graph.h"
#include "autograd/ops/arithmetic.h"
#include "autograd/ops/reduce.h"
#include "autograd/ops/shape.h"
#include "autograd/ops/unary.h"

namespace wick::assignment {
namespace {

/// The largest element of each sum, or 0 where subtracting that would give NaN.
Tensor shift_for(const Tensor& x, const Axes& axes) {
  const Tensor largest = amax(x, axes, true);
  return where(abs(largest) == INFINITY, 0, largest);
}

/// The elements along an axis for one index on each other axis, in a row-by-row list of them all.
struct Line {
  int64_t first, stride, length;
  int64_t operator[](int64_t i) const { return first + i * stride; }
};

std::vector<Line> lines_of(const Shape& shape, int axis) {
  const auto [outer, length, inner] = around_axis(shape, axis);
  std::vector<Line> lines;
  for (int64_t before = 0; before < outer; ++before) {
    for (int64_t after = 0; after < inner; ++after)
      lines.push_back({before * length * inner + after, inner, length});
  }
  return lines;
}

Tensor running_products(const Tensor& x, int axis) {
  std::vector<float> y = x.to_vector();
  for (const Line& line : lines_of(x.shape(), axis)) {
    for (int64_t i = 1; i < line.length; ++i) y[line[i]] *= y[line[i - 1]];
  }
  return tensor(y, x.shape(), x.device());
}

// The backward pass of y[i] = y[i - 1] * x[i]. Each y[i] is used twice: as a result, and in the
// next product. Nothing is divided, so a zero is a number like any other.
Tensor cumprod_gradient(const Tensor& grad, const Tensor& input, const Tensor& result, int axis) {
  const std::vector<float> x = input.to_vector();
  const std::vector<float> y = result.to_vector();
  std::vector<float> gradient = grad.to_vector();
  for (const Line& line : lines_of(input.shape(), axis)) {
    double from_next = 0;
    for (int64_t i = line.length - 1; i >= 0; --i) {
      const double of_y = gradient[line[i]] + from_next;
      gradient[line[i]] = of_y * (i > 0 ? y[line[i - 1]] : 1);
      from_next = of_y * x[line[i]];
    }
  }
  return tensor(gradient, input.shape(), input.device());
}

}  // namespace

Tensor huber(const Tensor& prediction, const Tensor& target, double delta) {
  check_dtype("huber", "prediction", prediction, DType::f32);
  check_dtype("huber", "target", target, DType::f32);
  check(delta > 0, "huber: delta must be above 0, not {}", delta);
  const Tensor error = prediction.detach() - target.detach();
  const Tensor slope = clamp(error, -delta, delta);
  // One formula covers both pieces, and squares no large error.
  return record(
      "huber", slope * (error - slope / 2),
      wrt(prediction, [slope = save(slope)](const Tensor& grad) { return grad * *slope; }),
      wrt(target, [slope = save(slope)](const Tensor& grad) { return -grad * *slope; }));
}

Tensor logsumexp(const Tensor& x, const Axes& axes, bool keepdim) {
  check_dtype("logsumexp", "input", x, DType::f32);
  const Shape shape = axes.reduce("logsumexp", x.shape(), keepdim);
  const Tensor shift = shift_for(x.detach(), axes);
  const Tensor terms = exp(x.detach() - shift);
  const Tensor total = sum(terms, axes, true);

  // exp(x - result) is shorter, but a large result has lost the digits that it needs.
  const auto gradient = [terms = save(terms), total = save(total)](const Tensor& grad) {
    const Tensor shares = where(*total == 0, 0, *terms / *total);
    return reshape(grad, total->shape()) * shares;
  };
  return record("logsumexp", reshape(shift + log(total), shape), wrt(x, gradient));
}

Tensor cumprod(const Tensor& x, int axis) {
  check_dtype("cumprod", "input", x, DType::f32);
  axis = resolve_axis("cumprod", axis, x.shape());
  const Tensor y = running_products(x.detach(), axis);
  return record("cumprod", y, wrt(x, [x = save(x), y = save(y), axis](const Tensor& grad) {
                  return cumprod_gradient(grad, *x, *y, axis);
                }));
}

}  // namespace wick::assignment
