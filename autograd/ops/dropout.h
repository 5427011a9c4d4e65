#pragma once

#include "tensor/tensor.h"

namespace wick {

/// Zeroes each element of the f32 or bf16 `x` with `probability`, and divides the others by
/// 1 - probability, which keeps the mean. A seed gives the same mask on every device.
Tensor dropout(const Tensor& x, double probability);

}  // namespace wick
