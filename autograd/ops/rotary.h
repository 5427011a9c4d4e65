#pragma once

#include "tensor/tensor.h"

namespace wick {

struct RotaryOptions {
  int64_t heads = 1;  ///< how many heads turn. The columns after them stay as they are
  int64_t head_size = 0;
  int64_t turned = 0;  ///< how many of a head's first features turn: an even number
  /// Whether a pair is the features 2i and 2i + 1, as in GLM, or i and i + turned / 2, as in Llama.
  bool adjacent_pairs = true;
  double base = 10'000;
};

/// Rotary positions (RoPE) for f32 or bf16 `x` [tokens, width] at the i64 `positions` [tokens].
/// Pair i of each head turns in its plane by position / base^(2i / turned) radians. The dot product
/// of a turned query and a turned key then depends on how far apart they are, and not on where.
Tensor rotary(const Tensor& x, const Tensor& positions, RotaryOptions options);

}  // namespace wick
