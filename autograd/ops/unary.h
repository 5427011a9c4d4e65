#pragma once

#include "tensor/tensor.h"

// Elementwise functions of one tensor. The result has its shape. Integers give f32, except in
// abs, square, relu and the steps.
namespace wick {

Tensor abs(const Tensor& x);
Tensor square(const Tensor& x);
Tensor sqrt(const Tensor& x);
Tensor rsqrt(const Tensor& x);
Tensor reciprocal(const Tensor& x);
Tensor exp(const Tensor& x);
Tensor log(const Tensor& x);
Tensor sin(const Tensor& x);
Tensor cos(const Tensor& x);
Tensor erf(const Tensor& x);

/// Steps, whose gradient is zero. `round` takes a half to the even neighbour.
Tensor sign(const Tensor& x);
Tensor round(const Tensor& x);
Tensor floor(const Tensor& x);
Tensor ceil(const Tensor& x);

Tensor tanh(const Tensor& x);
Tensor sigmoid(const Tensor& x);
Tensor relu(const Tensor& x);

/// x times the normal distribution function of x: the exact form, with erf.
Tensor gelu(const Tensor& x);

/// GPT-2's approximation of that, with tanh. The two differ by up to 5e-4.
Tensor gelu_tanh(const Tensor& x);

/// x times sigmoid(x).
Tensor silu(const Tensor& x);

/// silu(gate) * value, in one pass: each gate lets more or less of its value through.
Tensor swiglu(const Tensor& gate, const Tensor& value);

/// Records `out` as `activation` of `x`, for an op whose kernel has applied it already.
Tensor record_activation(kernels::Activation activation, const Tensor& x, const Tensor& out);

}  // namespace wick
