#include "autograd/ops/arithmetic.h"

#include "autograd/graph.h"
#include "autograd/ops/unary.h"

namespace wick {

using raw::map;

Tensor add(const Operand& a, const Operand& b) {
  return record("add", map(Formula::add, a, b), wrt(a, [](const Tensor& grad) { return grad; }),
                wrt(b, [](const Tensor& grad) { return grad; }));
}

Tensor subtract(const Operand& a, const Operand& b) {
  return record("subtract", map(Formula::subtract, a, b),
                wrt(a, [](const Tensor& grad) { return grad; }),
                wrt(b, [](const Tensor& grad) { return -grad; }));
}

Tensor multiply(const Operand& a, const Operand& b) {
  return record("multiply", map(Formula::multiply, a, b),
                wrt(a, [b = save(b)](const Tensor& grad) { return grad * *b; }),
                wrt(b, [a = save(a)](const Tensor& grad) { return grad * *a; }));
}

Tensor divide(const Operand& a, const Operand& b) {
  const Tensor out = map(Formula::divide, a, b);
  return record(
      "divide", out, wrt(a, [b = save(b)](const Tensor& grad) { return grad / *b; }),
      wrt(b, [b = save(b), out = save(out)](const Tensor& grad) { return -grad * *out / *b; }));
}

// As in PyTorch, the gradients of x^0 and of 0^y are 0, where the formulas would give NaN.
Tensor pow(const Operand& base, const Operand& exponent) {
  const Tensor out = map(Formula::pow, base, exponent);
  return record(
      "pow", out,
      wrt(base, [x = save(base), y = save(exponent)](
                    const Tensor& grad) { return where(*y == 0, 0, grad * *y * pow(*x, *y - 1)); }),
      wrt(exponent, [x = save(base), out = save(out)](const Tensor& grad) {
        return where(*x == 0, 0, grad * *out * log(*x));
      }));
}

namespace {

/// The gradient for an operand that is chosen where `ahead` exceeds `behind`.
auto when_ahead(const Tensor& ahead, const Tensor& behind) {
  return [a = save(ahead), b = save(behind)](const Tensor& grad) {
    return map(Formula::maximum_gradient, grad, *a, *b);
  };
}

}  // namespace

Tensor maximum(const Operand& a, const Operand& b) {
  return record("maximum", map(Formula::maximum, a, b), wrt(a, when_ahead(a, b)),
                wrt(b, when_ahead(b, a)));
}

Tensor minimum(const Operand& a, const Operand& b) {
  return record("minimum", map(Formula::minimum, a, b), wrt(a, when_ahead(b, a)),
                wrt(b, when_ahead(a, b)));
}

Tensor clamp(const Tensor& x, const Operand& low, const Operand& high) {
  const Saved value = save(x);
  const Saved least = save(low);
  const Saved most = save(high);
  return record("clamp", map(Formula::clamp, x, low, high),
                wrt(x,
                    [=](const Tensor& grad) {
                      const Tensor above = map(Formula::where_at_most, *least, *value, grad);
                      return map(Formula::where_at_most, *value, *most, above);
                    }),
                wrt(low,
                    [=](const Tensor& grad) {
                      return where(logical_and(*value < *least, *least < *most), grad, 0);
                    }),
                wrt(high, [=](const Tensor& grad) {
                  return where(logical_or(*value > *most, *least > *most), grad, 0);
                }));
}

Tensor where(const Tensor& condition, const Operand& a, const Operand& b) {
  check_dtype("where", "condition", condition, DType::boolean);
  return record(
      "where", map(Formula::where, condition, a, b),
      wrt(a, [holds = save(condition)](const Tensor& grad) { return where(*holds, grad, 0); }),
      wrt(b, [holds = save(condition)](const Tensor& grad) { return where(*holds, 0, grad); }));
}

Tensor operator-(const Tensor& x) {
  return record("negate", map(Formula::negate, x),
                wrt(x, [](const Tensor& grad) { return -grad; }));
}

Tensor operator==(const Operand& a, const Operand& b) { return map(Formula::equal, a, b); }
Tensor operator!=(const Operand& a, const Operand& b) { return map(Formula::not_equal, a, b); }
Tensor operator<(const Operand& a, const Operand& b) { return map(Formula::less, a, b); }
Tensor operator<=(const Operand& a, const Operand& b) { return map(Formula::less_equal, a, b); }

Tensor logical_and(const Tensor& a, const Tensor& b) {
  return map(Formula::minimum, raw::to(a, DType::boolean), raw::to(b, DType::boolean));
}

Tensor logical_or(const Tensor& a, const Tensor& b) {
  return map(Formula::maximum, raw::to(a, DType::boolean), raw::to(b, DType::boolean));
}

Tensor logical_not(const Tensor& x) { return x == 0; }

}  // namespace wick
