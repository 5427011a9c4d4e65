#pragma once

#include "kernels/random/philox.h"
#include "kernels/runtime/floats.h"
#include "kernels/runtime/kernel.h"

namespace wick::kernels {

/// out[i] = the stream's number i, uniform in [0, 1).
struct Uniform {
  float* out;
  int64_t count;
  RandomStream stream;
};

WICK_KERNEL(uniform, Uniform);

/// out[i] = 0 where the stream's number i is below `probability`, else in[i] * `scale`. No mask
/// is stored: the same stream drops the same elements of the gradient.
struct Dropout {
  MutableFloats out;
  Floats in;
  int64_t count;
  float probability, scale;
  RandomStream stream;

  WICK_HOST_DEVICE float factor(float random) const { return random < probability ? 0 : scale; }
};

WICK_KERNEL(dropout, Dropout);

}  // namespace wick::kernels
