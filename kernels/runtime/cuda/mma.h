#pragma once

#include <cuda_runtime.h>

#include "kernels/runtime/half.h"

// The bf16 instructions of the tensor cores, from sm_80 on. A whole warp makes each call together.
// sim/mma.h does the same in plain C++, and shows which lane holds what.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define WICK_SINCE_SM80(...) __VA_ARGS__
#else
#define WICK_SINCE_SM80(...) __trap()
#endif

namespace wick::kernels::cuda {

/// A lane's part of a 16 x 16 matrix: two neighbours in each of its four 8 x 8 quarters.
struct Fragment {
  uint32_t words[4];
};

template <bool kTransposed>
__device__ __forceinline__ Fragment load_fragment(const BFloat16* shared, int stride) {
  const unsigned lane = threadIdx.x % 32;
  [[maybe_unused]] const auto row =
      static_cast<uint32_t>(__cvta_generic_to_shared(shared + lane % 16 * stride + lane / 16 * 8));
  Fragment f{};
  if constexpr (kTransposed) {
    WICK_SINCE_SM80(
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(f.words[0]), "=r"(f.words[1]), "=r"(f.words[2]), "=r"(f.words[3])
                     : "r"(row)
                     : "memory"));
  } else {
    WICK_SINCE_SM80(
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(f.words[0]), "=r"(f.words[1]), "=r"(f.words[2]), "=r"(f.words[3])
                     : "r"(row)
                     : "memory"));
  }
  return f;
}

__device__ __forceinline__ void multiply_fragments(float (&sums)[4], const Fragment& a,
                                                   uint32_t b_upper, uint32_t b_lower) {
  WICK_SINCE_SM80(
      asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, "
          "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
          : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b_upper),
            "r"(b_lower)));
}

/// Starts to copy 16 aligned bytes to shared memory. The thread need not wait for them to arrive
/// before it asks for more, and no register holds them on the way.
__device__ __forceinline__ void start_copy(void* shared, const void* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto to = static_cast<uint32_t>(__cvta_generic_to_shared(shared));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(global) : "memory");
#else
  *static_cast<int4*>(shared) = *static_cast<const int4*>(global);
#endif
}

/// Waits for this thread's copies. The others see them after a barrier.
__device__ __forceinline__ void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

static __global__ void empty_kernel() {}

/// Code that was built for an older GPU lacks the instructions on a newer one too.
inline bool has_bf16_instructions() {
  static const bool has = [] {
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, empty_kernel) == cudaSuccess &&
           attributes.ptxVersion >= 80;
  }();
  return has;
}

}  // namespace wick::kernels::cuda
