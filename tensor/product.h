#pragma once

#include <optional>

#include "tensor/map.h"

namespace wick::raw {

/// What a matrix product can do to its result on the way out.
struct Epilogue {
  Tensor bias = {};  ///< [columns]
  Activation activation = Activation::none;
  Tensor pre_activation = {};       ///< if defined, it gets the result before the activation
  std::optional<DType> dtype = {};  ///< of the result: f32 or bf16, by default the factors'
};

/// [rows, depth] times [depth, columns], or both with a batch axis in front. Both f32 or both bf16,
/// with any strides, so a transposed view costs nothing.
Tensor product(const Tensor& a, const Tensor& b, const Epilogue& epilogue = {});

}  // namespace wick::raw
