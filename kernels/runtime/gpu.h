#pragma once

// What every .cu file starts with. The file is compiled twice: by nvcc for `cuda`, and by the
// host's compiler for `sim`. WICK_GPU names the namespace that keeps the two apart.
#ifdef __CUDACC__
#include "kernels/runtime/cuda/launch.h"
#define WICK_GPU cuda
#else
#include "kernels/runtime/sim/launch.h"
#define WICK_GPU sim
#endif

#include "kernels/runtime/device.h"
#include "kernels/runtime/portable.h"

namespace wick::kernels::WICK_GPU {

constexpr int kWarpSize = 32;
constexpr unsigned kAllLanes = 0xFFFFFFFF;
constexpr int kBlockSize = 256;
constexpr int kWarpsPerBlock = kBlockSize / kWarpSize;

/// The device that this pass over the file is for.
constexpr Device kDevice = Device::WICK_GPU;

/// Stands for `kernel<<<grid, block>>>(args...)`, which only nvcc can read.
template <class... Parameters, class... Args>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, const Args&... args) {
  launch_with_shared(kernel, grid, block, 0, args...);
}

/// Launches at least `count` threads, which tell themselves apart by `thread_number()`.
template <class... Parameters, class... Args>
void launch_threads(void (*kernel)(Parameters...), int64_t count, const Args&... args) {
  launch(kernel, dim3(ceil_div(count, kBlockSize)), dim3(kBlockSize), args...);
}

__device__ __forceinline__ int64_t thread_number() {
  return int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

/// Launches at least `count` warps. Each has a `warp_number()`, and `threadIdx.x` is the lane.
template <class... Parameters, class... Args>
void launch_warps(void (*kernel)(Parameters...), int64_t count, const Args&... args) {
  launch(kernel, dim3(ceil_div(count, kWarpsPerBlock)), dim3(kWarpSize, kWarpsPerBlock), args...);
}

__device__ __forceinline__ int64_t warp_number() {
  return int64_t{blockIdx.x} * blockDim.y + threadIdx.y;
}

/// Combines the values of all 32 lanes and gives each the result. At every step a lane trades
/// with the one whose number differs in one bit, from register to register.
template <class T, class Combine>
__device__ __forceinline__ T warp_reduce(T value, Combine combine) {
  for (int bit = kWarpSize / 2; bit > 0; bit /= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, bit));
  }
  return value;
}

__device__ __forceinline__ float warp_sum(float value) {
  return warp_reduce(value, [](float a, float b) { return a + b; });
}

__device__ __forceinline__ float warp_max(float value) {
  return warp_reduce(value, [](float a, float b) { return fmaxf(a, b); });
}

// Formulas that all devices share are written for a type `Real` and the functions in `math`.
// Here a Real is one float. In cpu/simd.h and cpu/simd_math.h it is a vector of them.
using Real = float;
#define WICK_FORMULA __device__ __forceinline__

namespace math {

template <class T>
WICK_FORMULA T select(bool condition, T yes, T no) {
  return condition ? yes : no;
}
WICK_FORMULA float abs(float x) { return fabsf(x); }
WICK_FORMULA float min(float x, float y) { return fminf(x, y); }
WICK_FORMULA float max(float x, float y) { return fmaxf(x, y); }
WICK_FORMULA bool either_is_nan(float x, float y) { return x != x || y != y; }
WICK_FORMULA float round(float x) { return rintf(x); }
WICK_FORMULA float floor(float x) { return floorf(x); }
WICK_FORMULA float sqrt(float x) { return sqrtf(x); }
WICK_FORMULA float exp(float x) { return expf(x); }
WICK_FORMULA float exp_of_moderate(float x) { return expf(x); }  // x is from -105 to 89
WICK_FORMULA float log(float x) { return logf(x); }
WICK_FORMULA float pow(float x, float y) { return powf(x, y); }
WICK_FORMULA float sin(float x) { return sinf(x); }
WICK_FORMULA float cos(float x) { return cosf(x); }
WICK_FORMULA float tanh(float x) { return tanhf(x); }
WICK_FORMULA float erf(float x) { return erff(x); }

}  // namespace math
}  // namespace wick::kernels::WICK_GPU

namespace wick {
/// For code outside the library: `gpu::launch`, `gpu::kDevice`, `gpu::warp_sum`.
namespace gpu = kernels::WICK_GPU;
}  // namespace wick
