#pragma once

#include <vector>

#include "kernels/elementwise/elementwise.h"
#include "kernels/runtime/floats.h"

// Linear layers on 8-bit integers. The input's floats become codes, and each layer multiplies
// codes. Its sums are exact, and the same on every device.
namespace wick::kernels {

/// real = (code - zero_point) * scale
struct Coding {
  float scale;
  int32_t zero_point;
};

/// Rows of u8 codes, each followed by its Coding. NaN and infinity have no code, so a row that had
/// one has a scale of NaN, and all that is computed from it comes out as NaN.
struct CodeRows {
  uint8_t* bytes;
  int64_t length;

  WICK_HOST_DEVICE static int64_t row_bytes(int64_t length) { return round_up(length, 16) + 16; }
  WICK_HOST_DEVICE uint8_t* codes(int64_t row) const { return bytes + row * row_bytes(length); }
  WICK_HOST_DEVICE Coding& coding(int64_t row) const {
    return *reinterpret_cast<Coding*>(codes(row + 1) - 16);
  }
};

struct QuantizeRows {
  CodeRows out;
  Floats in;  ///< [rows, length]
  int64_t rows;
  bool dynamic;  ///< fit a coding to each row, as a min-max observer would
  Coding fixed;  ///< or take this one

  /// For values from `low` to `high`, between which zero lies.
  WICK_HOST_DEVICE static Coding fit(float low, float high) {
    const float scale = high - low > 1e-30f ? (high - low) / 255 : 1;
    return {scale, convert<int32_t>(0.5f - low / scale)};
  }
};

/// With sum = the sum of (code - zero_point) * weight, the result is either floats,
///
///   activation(sum * (the row's scale * scales) + bias),
///
/// or codes for the next such layer, in the arithmetic of PyTorch's x86 engine:
///
///   round(activation((sum + bias) * scales)) + zero_point
///
/// There, `bias` and `scales` have been converted to the steps of the sum and of the result.
struct Int8Linear {
  /// Processors multiply bytes four at a time, so four neighbouring inputs' weights lie together.
  static constexpr int64_t kQuad = 4;
  /// The outputs are cut into panels, so that a tile reads its weights straight through.
  static constexpr int64_t kPanel = 64;
  /// Beyond this many inputs, a sum of 255 * 128 each could overflow 32 bits.
  static constexpr int64_t kMaxInputs = 65536;

  MutableFloats out;  ///< [rows, outputs], or null for
  CodeRows out_codes;
  Coding out_coding;
  CodeRows in;
  int64_t rows, outputs;
  const int8_t* weights;       ///< [panels, quads, kPanel, kQuad], filled up with zeros
  const int32_t* weight_sums;  ///< [outputs]: takes the zero point out of the inner loop
  const float* scales;         ///< [outputs]
  const float* bias;           ///< [outputs]
  Activation activation;

  WICK_HOST_DEVICE int64_t quads() const { return ceil_div(in.length, kQuad); }

  /// The four weights of `output` for the inputs from 4 * quad on.
  WICK_HOST_DEVICE const int8_t* weight_quad(int64_t output, int64_t quad) const {
    return weights + ((output / kPanel * quads() + quad) * kPanel + output % kPanel) * kQuad;
  }

  WICK_HOST_DEVICE void pass_coding_on(int64_t row) const {
    out_codes.coding(row) = {out_coding.scale + 0 * in.coding(row).scale, out_coding.zero_point};
  }
};
/// Layers that feed one another. No row needs another, so a CPU thread takes its rows through all.
struct Int8Layers {
  QuantizeRows input;
  std::vector<Int8Linear> layers;
};
WICK_KERNEL(int8_layers, Int8Layers);

}  // namespace wick::kernels
