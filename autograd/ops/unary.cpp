#include "autograd/ops/unary.h"

#include <numbers>

#include "autograd/graph.h"
#include "autograd/ops/arithmetic.h"

namespace wick {

using raw::map;

Tensor abs(const Tensor& x) {
  return record("abs", map(Formula::abs, x),
                wrt(x, [x = save(x)](const Tensor& grad) { return grad * sign(*x); }));
}

Tensor square(const Tensor& x) {
  return record("square", map(Formula::multiply, x, x),
                wrt(x, [x = save(x)](const Tensor& grad) { return 2 * grad * *x; }));
}

Tensor sqrt(const Tensor& x) {
  const Tensor out = map(Formula::sqrt, x);
  return record("sqrt", out,
                wrt(x, [out = save(out)](const Tensor& grad) { return grad / (2 * *out); }));
}

Tensor rsqrt(const Tensor& x) {
  const Tensor out = map(Formula::rsqrt, x);
  return record("rsqrt", out, wrt(x, [out = save(out)](const Tensor& grad) {
                  return grad * (*out * *out * *out * -0.5);
                }));
}

Tensor reciprocal(const Tensor& x) { return 1 / x; }

Tensor exp(const Tensor& x) {
  const Tensor out = map(Formula::exp, x);
  return record("exp", out, wrt(x, [out = save(out)](const Tensor& grad) { return grad * *out; }));
}

Tensor log(const Tensor& x) {
  return record("log", map(Formula::log, x),
                wrt(x, [x = save(x)](const Tensor& grad) { return grad / *x; }));
}

Tensor sin(const Tensor& x) {
  return record("sin", map(Formula::sin, x),
                wrt(x, [x = save(x)](const Tensor& grad) { return grad * cos(*x); }));
}

Tensor cos(const Tensor& x) {
  return record("cos", map(Formula::cos, x),
                wrt(x, [x = save(x)](const Tensor& grad) { return -grad * sin(*x); }));
}

Tensor erf(const Tensor& x) {
  return record("erf", map(Formula::erf, x), wrt(x, [x = save(x)](const Tensor& grad) {
                  return grad * (2 * std::numbers::inv_sqrtpi) * exp(-square(*x));
                }));
}

Tensor sign(const Tensor& x) { return record("sign", map(Formula::sign, x), wrt(x, zeros_like)); }

Tensor round(const Tensor& x) {
  if (!is_floating(x.dtype())) return raw::clone(x);
  return record("round", map(Formula::round, x), wrt(x, zeros_like));
}

Tensor floor(const Tensor& x) {
  if (!is_floating(x.dtype())) return raw::clone(x);
  return record("floor", map(Formula::floor, x), wrt(x, zeros_like));
}

Tensor ceil(const Tensor& x) {
  if (!is_floating(x.dtype())) return raw::clone(x);
  return record("ceil", map(Formula::ceil, x), wrt(x, zeros_like));
}

Tensor tanh(const Tensor& x) {
  const Tensor out = map(Formula::tanh, x);
  return record("tanh", out, wrt(x, [out = save(out)](const Tensor& grad) {
                  return grad * (1 - square(*out));
                }));
}

Tensor sigmoid(const Tensor& x) {
  const Tensor out = map(Formula::sigmoid, x);
  return record("sigmoid", out, wrt(x, [out = save(out)](const Tensor& grad) {
                  return map(Formula::sigmoid_gradient, grad, *out);
                }));
}

Tensor relu(const Tensor& x) {
  return record_activation(Activation::relu, x, map(Formula::relu, x));
}

Tensor gelu(const Tensor& x) {
  return record_activation(Activation::gelu, x, map(Formula::gelu, x));
}

Tensor gelu_tanh(const Tensor& x) {
  return record_activation(Activation::gelu_tanh, x, map(Formula::gelu_tanh, x));
}

Tensor silu(const Tensor& x) { return swiglu(x, Operand(1)); }

Tensor swiglu(const Tensor& gate, const Tensor& value) {
  return record(
      "swiglu", map(Formula::swiglu, gate, value),
      wrt(gate,
          [gate = save(gate), value = save(value)](const Tensor& grad) {
            return map(Formula::swiglu_gradient, grad, *gate, *value);
          }),
      wrt(value, [gate = save(gate)](const Tensor& grad) { return swiglu(*gate, grad); }));
}

Tensor record_activation(Activation activation, const Tensor& x, const Tensor& out) {
  switch (activation) {
    case Activation::none: break;
    case Activation::relu:
      return record("relu", out, wrt(x, [out = save(out)](const Tensor& grad) {
                      return map(Formula::relu_gradient, grad, *out);
                    }));
    case Activation::gelu:
      return record("gelu", out, wrt(x, [x = save(x)](const Tensor& grad) {
                      return map(Formula::gelu_gradient, grad, *x);
                    }));
    case Activation::gelu_tanh:
      return record("gelu_tanh", out, wrt(x, [x = save(x)](const Tensor& grad) {
                      return map(Formula::gelu_tanh_gradient, grad, *x);
                    }));
  }
  return x;
}

}  // namespace wick
