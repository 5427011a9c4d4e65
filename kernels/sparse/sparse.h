#pragma once

#include "kernels/elementwise/elementwise.h"
#include "kernels/runtime/floats.h"

namespace wick::kernels {

/// out = activation(in weights' + bias), for weights of which only those that are not zero are
/// listed, row after row: compressed sparse rows.
struct SparseLinear {
  MutableFloats out;  ///< [rows, outputs]
  Floats in;          ///< [rows, inputs]
  int64_t rows, inputs, outputs;
  int64_t count;           ///< of the listed weights
  const int32_t* starts;   ///< [outputs + 1]: output o has the weights from starts[o] to the next
  const int32_t* columns;  ///< [count]: the input that each belongs to
  const float* values;     ///< [count]
  const float* bias;       ///< [outputs]
  Activation activation;
};
WICK_KERNEL(sparse_linear, SparseLinear);

}  // namespace wick::kernels
