#pragma once

#include "kernels/runtime/floats.h"
#include "tensor/tensor.h"

// Tensors as the arguments of kernels that take f32 and bf16 alike.
namespace wick {

inline void check_f32_or_bf16(std::string_view op, std::string_view role, const Tensor& x) {
  check(x.dtype() == DType::f32 || x.dtype() == DType::bf16,
        "{}: the {} must be f32 or bf16, not {}", op, role, x.dtype());
}

/// The first element.
inline kernels::Floats floats_of(const Tensor& x) {
  check_f32_or_bf16("floats_of", "tensor", x);
  return {x.address(), x.dtype() == DType::bf16};
}

inline kernels::MutableFloats mutable_floats_of(const Tensor& x) {
  return {x.mutable_address(), floats_of(x).is_bf16};
}

}  // namespace wick
