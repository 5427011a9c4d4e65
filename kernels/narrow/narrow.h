#pragma once

#include "kernels/elementwise/elementwise.h"
#include "kernels/runtime/floats.h"

// Linear layers whose weights alone are narrow: f16, or codes of 8 or 4 bits. On a few rows a
// product only waits for its weights to come from memory, so it gains as much as they shrink.
namespace wick::kernels {

/// [outputs, inputs]. The codes of each group of inputs have a scale and a zero point.
struct NarrowWeights {
  const void* data;  ///< f16, i8, or two codes to a byte, plus 8 each, the first in its low half
  int bits;
  int64_t outputs, inputs;
  int64_t group_size;        ///< a multiple of 32, or all inputs
  const float* scales;       ///< [outputs, groups]; null for f16
  const float* zero_points;  ///< the same; null if they are all 0

  WICK_HOST_DEVICE int64_t groups() const { return ceil_div(inputs, group_size); }
  WICK_HOST_DEVICE const uint8_t* row(int64_t output) const {
    return static_cast<const uint8_t*>(data) + output * ceil_div(inputs * bits, 8);
  }
  WICK_HOST_DEVICE float scale(int64_t group) const {
    return scales != nullptr ? scales[group] : 1;
  }
  WICK_HOST_DEVICE float zero_point(int64_t group) const {
    return zero_points != nullptr ? zero_points[group] : 0;
  }
};

/// out[outputs, inputs] = the weights as floats.
struct WidenWeights {
  MutableFloats out;
  NarrowWeights weights;
};
WICK_KERNEL(widen_weights, WidenWeights);

/// out[rows, outputs] = activation(in weights' + bias), widening each weight as it is used.
struct NarrowLinear {
  MutableFloats out;
  const float* in;
  int64_t rows;
  NarrowWeights weights;
  const float* bias;  ///< [outputs], or null
  Activation activation;
};
WICK_KERNEL(narrow_linear, NarrowLinear);

}  // namespace wick::kernels
