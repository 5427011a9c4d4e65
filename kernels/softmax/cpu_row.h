// The heart of softmax on the CPU, which attention uses too.
#if defined(WICK_CPU_ROW_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WICK_CPU_ROW_H
#undef WICK_CPU_ROW_H
#else
#define WICK_CPU_ROW_H
#endif

#include "kernels/runtime/cpu/simd_math.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

struct Exponentials {
  float max;  ///< of the row as it came
  float sum;  ///< of what was written
};

/// out = exp(scale * (in - max(in))), for a positive scale. Subtracting the maximum does not
/// change the softmax, and keeps every exponential at or under 1.
HWY_INLINE Exponentials exponentiate_row(float* out, const float* in, int64_t length,
                                         float scale = 1) {
  Real largest = -INFINITY;
  for (const Chunk at : Chunks{length}) {
    largest = math::max(largest, at.load(in, -INFINITY));
  }
  const float max = hn::ReduceMax(kFloats, largest.lanes);

  Real sum = 0;
  for (const Chunk at : Chunks{length}) {
    const Real exponential = math::exp(scale * (at.load(in, max) - max));
    at.store(out, exponential);
    sum += at.without_padding(exponential);
  }
  return {max, sum_of_lanes(sum)};
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
