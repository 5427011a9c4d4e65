#pragma once

#include "kernels/runtime/floats.h"
#include "kernels/runtime/kernel.h"

// Layer normalisation of the rows of a contiguous [rows, columns] array. Below, `normalised`
// stands for (in - mean) / sqrt(variance + epsilon).
//
// RMS normalisation is the same but not `centred`: it takes the mean to be 0, and has no bias.
namespace wick::kernels {

/// What the backward pass needs to work out `normalised` again.
struct RowStatistics {
  float mean;
  float inverse_deviation;
};

/// out = normalised * weight + bias.
struct LayerNorm {
  MutableFloats out;
  RowStatistics* statistics;  ///< [rows]
  const float* in;
  const float* weight;  ///< [columns]
  const float* bias;    ///< [columns], if it is centred
  int64_t rows, columns;
  float epsilon;
  bool centred;
};
WICK_KERNEL(layer_norm, LayerNorm);

/// With g = grad * weight and means along the row:
///
///   grad_in = (g - mean(g) - normalised * mean(g * normalised)) * inverse_deviation
///   grad_weight = grad * normalised,   grad_bias = grad,   each summed over a group of rows
///
/// The term mean(g) is only there if it is centred. Partial sums, added up afterwards, need no
/// atomics and so give the same bits on every run.
struct LayerNormGradient {
  static constexpr int64_t kRowsPerGroup = 32;

  float* grad_in;
  float* grad_weight;  ///< [groups, columns]
  float* grad_bias;    ///< [groups, columns]
  Floats grad;
  const float* in;
  const RowStatistics* statistics;
  const float* weight;
  int64_t rows, columns;
  bool centred;

  WICK_HOST_DEVICE int64_t groups() const { return ceil_div(rows, kRowsPerGroup); }
};
WICK_KERNEL(layer_norm_gradient, LayerNormGradient);

}  // namespace wick::kernels
