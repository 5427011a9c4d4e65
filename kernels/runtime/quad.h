#pragma once

#include "kernels/runtime/floats.h"
#include "kernels/runtime/gpu.h"

// A GPU only reaches the speed of its memory when many bytes are on their way at once. Moving four
// elements per instruction is the cheapest way to that.
namespace wick::kernels::WICK_GPU {

/// Two floats rounded to bf16, in one word as they would lie in memory.
__device__ __forceinline__ uint32_t bf16_pair(float first, float second) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  uint32_t word;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(second), "f"(first));
  return word;
#else
  return BFloat16(first).bits | uint32_t{BFloat16(second).bits} << 16;
#endif
}

/// Four neighbouring elements of an array. They move in one instruction if the array has that many
/// left and their address is a multiple of their size, and else one by one.
struct Quad {
  float values[4];

  __device__ __forceinline__ float& operator[](int i) { return values[i]; }
  __device__ __forceinline__ float operator[](int i) const { return values[i]; }

  /// For a kernel that knows the four to be there and aligned.
  static __device__ __forceinline__ Quad load_whole(const float* from) {
    const float4 four = *reinterpret_cast<const float4*>(from);
    return {{four.x, four.y, four.z, four.w}};
  }
  static __device__ __forceinline__ Quad load_whole(const BFloat16* from) {
    const int2 pairs = *reinterpret_cast<const int2*>(from);
    return {{low(pairs.x), high(pairs.x), low(pairs.y), high(pairs.y)}};
  }

  /// Past the `count` elements that there are, it has zeros.
  static __device__ __forceinline__ Quad load(Floats from, int64_t count = 4) {
    if (count >= 4 && !from.is_bf16 && from.is_aligned(16)) return load_whole(from.f32());
    if (count >= 4 && from.is_bf16 && from.is_aligned(8)) return load_whole(from.bf16());
    return load_one_by_one(from, count);
  }

  __device__ __forceinline__ void store_whole(float* to) const {
    *reinterpret_cast<float4*>(to) = make_float4(values[0], values[1], values[2], values[3]);
  }

  __device__ __forceinline__ void store(MutableFloats to, int64_t count = 4) const {
    if (count >= 4 && !to.is_bf16 && to.is_aligned(16)) {
      store_whole(to.f32());
    } else if (count >= 4 && to.is_bf16 && to.is_aligned(8)) {
      *reinterpret_cast<int2*>(to.bf16()) =
          make_int2(static_cast<int>(bf16_pair(values[0], values[1])),
                    static_cast<int>(bf16_pair(values[2], values[3])));
    } else {
      store_one_by_one(*this, to, count);
    }
  }

 private:
  static __device__ WICK_NO_INLINE Quad load_one_by_one(Floats from, int64_t count) {
    Quad quad;
    for (int i = 0; i < 4; ++i) quad[i] = i < count ? from[i] : 0;
    return quad;
  }

  static __device__ WICK_NO_INLINE void store_one_by_one(Quad quad, MutableFloats to,
                                                         int64_t count) {
    for (int i = 0; i < 4; ++i) {
      if (i < count) to.set(i, quad[i]);
    }
  }
  static __device__ __forceinline__ float low(uint32_t pair) {
    return same_bits<float>(pair << 16);
  }
  static __device__ __forceinline__ float high(uint32_t pair) {
    return same_bits<float>(pair & 0xFFFF0000);
  }
};

}  // namespace wick::kernels::WICK_GPU
