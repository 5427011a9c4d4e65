#pragma once

#include "tensor/create.h"

namespace wick {

using kernels::Activation;
using kernels::Formula;

/// Overwrites `target`, which may be a view, with `source`, broadcast and converted to fit.
void assign(const Tensor& target, const Operand& source);

/// Arithmetic in place. It has no gradient, so on a tensor that needs one it wants a NoGrad scope.
void operator+=(const Tensor& target, const Operand& other);
void operator-=(const Tensor& target, const Operand& other);
void operator*=(const Tensor& target, const Operand& other);

namespace raw {

/// Applies a formula of kernels/elementwise/formulas.h to operands that broadcast together. The
/// result is contiguous, unless all operands of its shape are permuted alike: then it is too.
Tensor map(Formula formula, const Operand& a, const Operand& b = {}, const Operand& c = {});

/// The same, written to `target`, which may also be an operand.
void map_into(const Tensor& target, Formula formula, const Operand& a, const Operand& b = {},
              const Operand& c = {});

/// A contiguous copy.
Tensor clone(const Tensor& x);

// These return `x` itself if it already is what is asked for.
Tensor contiguous(const Tensor& x);
Tensor to(const Tensor& x, DType dtype);
Tensor to(const Tensor& x, Device device);

}  // namespace raw
}  // namespace wick
