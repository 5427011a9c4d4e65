#pragma once

#include <string_view>

#include "tensor/tensor.h"

namespace wick {

/// A type of number that files have and tensors do not. It is converted as it is read, exactly,
/// except that F64 is rounded to f32.
struct ForeignDType {
  std::string_view name;  ///< in a safetensors file
  int64_t bytes;
  DType becomes;
  Tensor (*convert)(const Tensor& bytes);  ///< from u8 [count * bytes] to [count]
};

/// F64, I16, U16, U32, F8_E4M3 or F8_E5M2. Null for any other name.
const ForeignDType* find_foreign_dtype(std::string_view name);

}  // namespace wick
