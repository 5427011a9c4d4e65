#pragma once

#include "kernels/elementwise/elementwise.h"
#include "kernels/runtime/floats.h"

namespace wick::kernels {

/// out = activation(a b + bias), `batch` times over. `depth` is at least 1. The factors are both
/// f32 or both bf16, and the sums are f32 either way.
struct Matmul {
  MutableFloats out;  ///< [batch, rows, columns], contiguous
  Matrix a;           ///< [rows, depth]
  Matrix b;           ///< [depth, columns]
  int64_t rows, depth, columns;

  int64_t batch = 1;
  int64_t a_batch_stride = 0, b_batch_stride = 0;

  const float* bias = nullptr;  ///< [columns], or null
  Activation activation = Activation::none;
  MutableFloats pre_activation = {};  ///< if not null, gets a b + bias, for the backward pass

  bool may_use_cublas = true;

  /// One product of the batch.
  WICK_HOST_DEVICE Matmul item(int64_t index) const {
    Matmul one = *this;
    one.batch = 1;
    one.a.data = a.data + index * a_batch_stride;
    one.b.data = b.data + index * b_batch_stride;
    one.out = out + index * rows * columns;
    if (pre_activation) one.pre_activation = pre_activation + index * rows * columns;
    return one;
  }
};

WICK_KERNEL(matmul, Matmul);

enum class MatmulMethod { naive, coalesced, shared_tiles, register_tiles, tensor_cores, pipelined };

/// out = a b for contiguous matrices, by one of the methods of ladder.cu.
struct MatmulRung {
  MatmulMethod method;
  float* out;
  const float* a;
  const float* b;
  int rows, depth, columns;
};

WICK_GPU_KERNEL(matmul_by, MatmulRung);
WICK_GPU_KERNEL(matmul_by_pipeline, MatmulRung);

}  // namespace wick::kernels
