#pragma once

#include <cmath>
#include <cstdio>
#include <cstring>
#include <type_traits>

#include "kernels/runtime/sim/calls.h"

// What nvcc gives every .cu file, for an ordinary C++ compiler. The names are CUDA's. All of it is
// inlined, so that the checker and the debugger see the line of the kernel that uses it.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
#define WICK_NO_INLINE

// One block runs at a time, so its threads can share a static. No array is as large as this
// alignment, so there is a gap after each, and the checker knows shared arrays by it.
#define __shared__ static __attribute__((used, aligned(65536)))

// scheduler.cpp sets these. To a kernel they are const, as in CUDA.
extern "C" const uint3 threadIdx, blockIdx, blockDim, gridDim;

constexpr int warpSize = 32;

#include "kernels/runtime/sim/vectors.h"

#define __syncthreads() ::wick::kernels::sim::wait_for_block()

__forceinline__ void __syncwarp(unsigned mask = 0xFFFFFFFF) {
  wick::kernels::sim::wait_for_warp(mask);
}

namespace wick::kernels::sim {

template <class T>
union Bits {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= sizeof(uint64_t));
  uint64_t bits;
  T value;
};

template <class T>
__forceinline__ T shuffle(unsigned mask, T value, int source_lane, int width) {
  require(width >= 1 && width <= 32 && (width & (width - 1)) == 0,
          "a shuffle's width must be a power of two up to 32");
  Bits<T> mine{0};
  mine.value = value;
  return Bits<T>{exchange_in_warp(mask, mine.bits, source_lane)}.value;
}

template <class T, class Update>
__forceinline__ T atomically(T* address, Update update) {
  const Bits<T> old{begin_atomic(address, sizeof(T))};
  Bits<T> fresh{0};
  fresh.value = update(old.value);
  end_atomic(address, sizeof(T), fresh.bits);
  return old.value;
}

}  // namespace wick::kernels::sim

// A shuffle with a `width` under 32 treats each group of that many lanes as a warp of its own.
template <class T>
__forceinline__ T __shfl_sync(unsigned mask, T value, int source_lane, int width = warpSize) {
  const int first_of_group = wick::kernels::sim::lane() & -width;
  return wick::kernels::sim::shuffle(mask, value, first_of_group + (source_lane & (width - 1)),
                                     width);
}

template <class T>
__forceinline__ T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  const int lane = wick::kernels::sim::lane();
  const int source = lane + static_cast<int>(delta % warpSize);
  return wick::kernels::sim::shuffle(mask, value,
                                     (source & -width) == (lane & -width) ? source : lane, width);
}

template <class T>
__forceinline__ T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  const int lane = wick::kernels::sim::lane();
  const int source = lane - static_cast<int>(delta % warpSize);
  return wick::kernels::sim::shuffle(mask, value, source >= (lane & -width) ? source : lane, width);
}

template <class T>
__forceinline__ T __shfl_xor_sync(unsigned mask, T value, int lane_mask, int width = warpSize) {
  const int lane = wick::kernels::sim::lane();
  const int source = (lane ^ lane_mask) & (warpSize - 1);
  const bool in_later_group = (source & -width) > (lane & -width);
  return wick::kernels::sim::shuffle(mask, value, in_later_group ? lane : source, width);
}

__forceinline__ unsigned __ballot_sync(unsigned mask, int predicate) {
  unsigned votes = 0;
  for (int lane = 0; lane < warpSize; ++lane) {
    if ((mask >> lane & 1) != 0 && __shfl_sync(mask, predicate, lane) != 0) votes |= 1U << lane;
  }
  return votes;
}

__forceinline__ int __any_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0 ? 1 : 0;
}
__forceinline__ int __all_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) == mask ? 1 : 0;
}

template <class T>
__forceinline__ T atomicAdd(T* address, std::type_identity_t<T> value) {
  return wick::kernels::sim::atomically(address, [value](T old) { return old + value; });
}

template <class T>
__forceinline__ T atomicExch(T* address, std::type_identity_t<T> value) {
  return wick::kernels::sim::atomically(address, [value](T /*old*/) { return value; });
}

// As on a GPU, the others are for integers only.
template <class T>
using CudaInteger = std::enable_if_t<std::is_integral_v<T>, T>;

template <class T>
__forceinline__ T atomicMax(T* address, CudaInteger<T> value) {
  return wick::kernels::sim::atomically(address,
                                        [value](T old) { return old > value ? old : value; });
}

template <class T>
__forceinline__ T atomicMin(T* address, CudaInteger<T> value) {
  return wick::kernels::sim::atomically(address,
                                        [value](T old) { return old < value ? old : value; });
}

template <class T>
__forceinline__ T atomicCAS(T* address, CudaInteger<T> expected, CudaInteger<T> value) {
  return wick::kernels::sim::atomically(address,
                                        [=](T old) { return old == expected ? value : old; });
}

template <class A, class B>
__forceinline__ std::common_type_t<A, B> min(A a, B b) {
  using T = std::common_type_t<A, B>;
  return T(b) < T(a) || std::isnan(a) ? T(b) : T(a);
}

template <class A, class B>
__forceinline__ std::common_type_t<A, B> max(A a, B b) {
  using T = std::common_type_t<A, B>;
  return T(b) > T(a) || std::isnan(a) ? T(b) : T(a);
}

__forceinline__ float rsqrtf(float x) { return 1 / sqrtf(x); }
__forceinline__ int __popc(unsigned x) { return __builtin_popcount(x); }

/// `sum` plus the dot product of the four signed bytes of `a` with those of `b`.
__forceinline__ int __dp4a(int a, int b, int sum) {
  for (int shift = 0; shift < 32; shift += 8) {
    sum += static_cast<int8_t>(a >> shift) * static_cast<int8_t>(b >> shift);
  }
  return sum;
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
