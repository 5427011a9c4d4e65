#pragma once

#include <cmath>

#include "kernels/runtime/floats.h"
#include "kernels/runtime/kernel.h"

namespace wick::kernels {

/// Rotary positions, in place. Pairs of a head's features count as points in a plane, and each
/// turns by the token's position times the pair's own speed.
struct Rotary {
  MutableMatrix x;           ///< [tokens, heads * head_size], and maybe more columns, which stay
  const int64_t* positions;  ///< [tokens]
  int64_t tokens, heads, head_size;
  int64_t pairs;    ///< that turn, in each head
  bool adjacent;    ///< pair i is the features 2i and 2i + 1, or else i and i + pairs
  float base;       ///< pair i turns by base^(-i / pairs) radians per position
  float direction;  ///< 1, or -1 to turn back

  struct Turn {
    float cosine, sine;
  };

  WICK_HOST_DEVICE float speed_of(int64_t pair) const {
    return 1 / powf(base, static_cast<float>(pair) / static_cast<float>(pairs));
  }
  // The angle is rounded to f32 as it was when the published models were trained.
  WICK_HOST_DEVICE Turn turn_of(int64_t token, float speed) const {
    const float angle = direction * static_cast<float>(positions[token]) * speed;
    return {cosf(angle), sinf(angle)};
  }

  WICK_HOST_DEVICE void apply(Turn turn, int64_t token, int64_t head, int64_t pair) const {
    const MutableFloats features = x.at(token, head * head_size);
    const int64_t first = adjacent ? 2 * pair : pair;
    const int64_t second = first + (adjacent ? 1 : pairs);
    const float a = features[first];
    const float b = features[second];
    features.set(first, a * turn.cosine - b * turn.sine);
    features.set(second, b * turn.cosine + a * turn.sine);
  }
};
WICK_KERNEL(rotary, Rotary);

}  // namespace wick::kernels
