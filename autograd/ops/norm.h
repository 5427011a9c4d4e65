#pragma once

#include "tensor/tensor.h"

namespace wick {

/// Gives each row of the f32 or bf16 `x` [..., width] mean 0 and variance 1, then multiplies by
/// `weight` [width] and adds `bias` [width]. The result follows `Autocast`.
Tensor layer_norm(const Tensor& x, const Tensor& weight, const Tensor& bias, float epsilon = 1e-5f);

/// The same without the mean and the bias: weight * x / sqrt(mean(x^2) + epsilon).
Tensor rms_norm(const Tensor& x, const Tensor& weight, float epsilon = 1e-5f);

}  // namespace wick
