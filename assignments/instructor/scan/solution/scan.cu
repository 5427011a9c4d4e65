#include "scan.h"

#include "kernels/runtime/gpu.h"
#include "tensor/tensor.h"

namespace wick::assignment {

using gpu::kBlockSize;
using gpu::kWarpSize;

// Threads past the end hold a zero and stay, because the shuffles and the barrier need them.
__global__ void scan_tiles(float* out, float* tile_totals, const float* in, int count) {
  __shared__ float warp_totals[gpu::kWarpsPerBlock];
  const int i = blockIdx.x * kBlockSize + threadIdx.x;
  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;

  float sum = i < count ? in[i] : 0;
  for (int step = 1; step < kWarpSize; step *= 2) {
    const float left = __shfl_up_sync(gpu::kAllLanes, sum, step);
    if (lane >= step) sum += left;
  }
  if (lane == kWarpSize - 1) warp_totals[warp] = sum;
  __syncthreads();

  for (int before = 0; before < warp; ++before) sum += warp_totals[before];
  if (i < count) out[i] = sum;
  if (threadIdx.x == kBlockSize - 1) tile_totals[blockIdx.x] = sum;
}

__global__ void add_earlier_tiles(float* out, const float* scanned_totals, int count) {
  const int i = blockIdx.x * kBlockSize + threadIdx.x;
  if (blockIdx.x > 0 && i < count) out[i] += scanned_totals[blockIdx.x - 1];
}

void inclusive_scan(float* out, const float* in, int count) {
  if (count == 0) return;
  const int tiles = (count + kBlockSize - 1) / kBlockSize;
  const Tensor memory = Tensor::empty({tiles}, {.device = gpu::kDevice});
  float* totals = memory.mutable_data<float>();

  gpu::launch(scan_tiles, tiles, kBlockSize, out, totals, in, count);
  if (tiles == 1) return;
  inclusive_scan(totals, totals, tiles);
  gpu::launch(add_earlier_tiles, tiles, kBlockSize, out, totals, count);
}

}  // namespace wick::assignment
