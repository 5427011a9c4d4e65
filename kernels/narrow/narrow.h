#pragma once

#include "kernels/elementwise/elementwise.h"
#include "kernels/runtime/floats.h"

// Linear layers whose weights alone are narrow: 16-bit floats, or codes of 8 or 4 bits, with or
// without their zeros. On a few rows a product only waits for its weights to come from memory, so
// it gains as much as they shrink.
namespace wick::kernels {

/// i4 is two codes to a byte, plus 8 each, the first in its low half.
enum class Element { i4, i8, f16, bf16, f32 };

WICK_HOST_DEVICE constexpr int bits_of(Element element) {
  if (element == Element::i4) return 4;
  if (element == Element::i8) return 8;
  return element == Element::f32 ? 32 : 16;
}

/// [outputs, inputs]. The codes of each group of inputs have a scale and a zero point.
struct NarrowWeights {
  const void* data;
  Element element;
  int64_t outputs, inputs;
  int64_t group_size;        ///< a multiple of 32, or all inputs
  const float* scales;       ///< [outputs, groups]; null for floats
  const float* zero_points;  ///< the same; null if they are all 0

  // Sparse weights, which are not i4 and have no zero points. Dense ones have nulls here.
  const uint8_t* bitmap;  ///< [outputs, inputs / 8]: a bit, lowest first, for each that is stored
  const int64_t* starts;  ///< [outputs + 1]: how many are stored before each row

  WICK_HOST_DEVICE int64_t groups() const { return ceil_div(inputs, group_size); }
  WICK_HOST_DEVICE const uint8_t* row(int64_t output) const {
    return static_cast<const uint8_t*>(data) +
           (bitmap != nullptr ? starts[output] * bits_of(element) / 8
                              : output * ceil_div(inputs * bits_of(element), 8));
  }
  WICK_HOST_DEVICE float scale(int64_t group) const {
    return scales != nullptr ? scales[group] : 1;
  }
  WICK_HOST_DEVICE float zero_point(int64_t group) const {
    return zero_points != nullptr ? zero_points[group] : 0;
  }
};

/// out[count, inputs] = the rows of weights from `first` on, as floats.
struct WidenWeights {
  MutableFloats out;
  NarrowWeights weights;
  int64_t first, count;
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
