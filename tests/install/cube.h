#pragma once

#include "kernels/runtime/kernel.h"

namespace wick::kernels {

struct Cube {
  float* out;
  const float* in;
  int64_t count;
};

WICK_GPU_KERNEL(cube, Cube);

}  // namespace wick::kernels
