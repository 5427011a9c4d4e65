#pragma once

#include "tensor/map.h"

namespace wick {

/// [..., rows, depth] times [..., depth, columns] is [..., rows, columns]. The leading axes
/// broadcast. A vector counts as one row on the left and as one column on the right. The sums are
/// formed in f32, also for bf16 and f16.
Tensor matmul(const Tensor& a, const Tensor& b);

/// activation(x weight' + bias) in one kernel, for `x` [..., inputs] and `weight` [outputs,
/// inputs], both f32 or both bf16, and `bias` [outputs] or none. Under `Autocast`, it converts
/// them.
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias = {},
              Activation activation = Activation::none);

}  // namespace wick
