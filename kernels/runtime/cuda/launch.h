#pragma once

#include <cuda_runtime.h>

#include <map>

#include "kernels/runtime/cuda/driver.h"

// For a rare path that would otherwise be copied into every round of an unrolled loop.
#define WICK_NO_INLINE __noinline__

namespace wick::kernels::cuda {

/// `kernel<<<grid, block, shared_bytes>>>(args...)`, with its error checked. An empty grid does
/// nothing.
template <class... Parameters, class... Args>
void launch_with_shared(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes,
                        const Args&... args) {
  if (grid.x == 0 || grid.y == 0 || grid.z == 0) return;
  if (shared_bytes > 0) {  // more than 48 KB in all has to be asked for, once
    thread_local std::map<const void*, size_t> granted;
    if (size_t& most = granted[reinterpret_cast<const void*>(kernel)]; most < shared_bytes) {
      const auto wanted = static_cast<int>(shared_bytes);
      if (cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, wanted) ==
          cudaSuccess)
        most = shared_bytes;
    }
  }
  kernel<<<grid, block, shared_bytes>>>(args...);
  check_launch();
}

/// `extern __shared__ T name[]`.
template <class T>
__device__ __forceinline__ T* dynamic_shared() {
  extern __shared__ __align__(32) unsigned char bytes[];
  return reinterpret_cast<T*>(bytes);
}

}  // namespace wick::kernels::cuda
