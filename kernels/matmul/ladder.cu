// Ways to multiply matrices, from the plainest on. Between shared tiles and tensor cores comes the
// library's own, register tiles, which is in gpu.cu. The last is in pipelined.cu.
#include "kernels/matmul/matmul.h"
#include "kernels/runtime/gpu.h"

#ifdef __CUDACC__
#include "kernels/runtime/cuda/tensor_core.h"
#else
#include "kernels/runtime/sim/tensor_core.h"
#endif

namespace wick::kernels::WICK_GPU {

constexpr int kEdge = 32;  // every block here computes kEdge x kEdge results

__device__ __forceinline__ void compute_one(const MatmulRung& job, int row, int column) {
  if (row >= job.rows || column >= job.columns) return;
  float sum = 0;
  for (int k = 0; k < job.depth; ++k) {
    const float a = job.a[row * job.depth + k];
    const float b = job.b[k * job.columns + column];
    sum += a * b;
  }
  job.out[row * job.columns + column] = sum;
}

// One thread per result. A warp's lanes take 32 rows, so they read a in 32 distant places.
__global__ void matmul_naive(MatmulRung job) {
  compute_one(job, blockIdx.y * kEdge + threadIdx.x, blockIdx.x * kEdge + threadIdx.y);
}

// The same with the lanes along a row: they all read one element of a, and neighbours in b.
__global__ void matmul_coalesced(MatmulRung job) {
  compute_one(job, blockIdx.y * kEdge + threadIdx.y, blockIdx.x * kEdge + threadIdx.x);
}

// The block copies a square of a and one of b to shared memory, an element of each per thread.
// There, every element serves 32 results.
__global__ void matmul_shared_tiles(MatmulRung job) {
  __shared__ float a_tile[kEdge][kEdge];
  __shared__ float b_tile[kEdge][kEdge];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * kEdge + y;
  const int column = blockIdx.x * kEdge + x;

  float sum = 0;
  for (int start = 0; start < job.depth; start += kEdge) {
    // A thread past the edge must not return: it loads zeros, and meets the barriers.
    const bool has_a = row < job.rows && start + x < job.depth;
    const bool has_b = start + y < job.depth && column < job.columns;
    a_tile[y][x] = has_a ? job.a[row * job.depth + start + x] : 0;
    b_tile[y][x] = has_b ? job.b[(start + y) * job.columns + column] : 0;
    __syncthreads();  // the tiles are complete
    for (int k = 0; k < kEdge; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();  // everyone has read them, so they may be overwritten
  }
  if (row < job.rows && column < job.columns) job.out[row * job.columns + column] = sum;
}

// Four warps, each of which has the hardware multiply whole 16 x 16 matrices. The factors are
// rounded to f16, so the result has about three digits.
__global__ void matmul_tensor_cores(MatmulRung job) {
  constexpr int kPart = TensorCoreTile::kSize;
  constexpr int kStride = kEdge + 8;  // padded, by the least that tensor cores allow
  alignas(32) __shared__ Float16 a_tile[kEdge][kStride];
  alignas(32) __shared__ Float16 b_tile[kEdge][kStride];
  alignas(32) __shared__ float results[kEdge][kEdge + 4];
  const int x = threadIdx.x;
  const int top = blockIdx.y * kEdge;
  const int column = blockIdx.x * kEdge + x;
  const int part_top = threadIdx.y / 2 * kPart;
  const int part_left = threadIdx.y % 2 * kPart;

  TensorCoreTile sums;
  for (int start = 0; start < job.depth; start += kEdge) {
    for (int y = threadIdx.y; y < kEdge; y += blockDim.y) {
      const bool has_a = top + y < job.rows && start + x < job.depth;
      const bool has_b = start + y < job.depth && column < job.columns;
      a_tile[y][x] = Float16(has_a ? job.a[(top + y) * job.depth + start + x] : 0);
      b_tile[y][x] = Float16(has_b ? job.b[(start + y) * job.columns + column] : 0);
    }
    __syncthreads();  // the tiles are complete
    for (int k = 0; k < kEdge; k += kPart)
      sums.add_product(&a_tile[part_top][k], &b_tile[k][part_left], kStride);
    __syncthreads();  // everyone has read them
  }

  // A tensor core stores all 16 x 16 sums, so the edges are cut off on the way out of shared
  // memory.
  sums.store(&results[part_top][part_left], kEdge + 4);
  __syncthreads();  // the results are complete
  for (int y = threadIdx.y; y < kEdge; y += blockDim.y) {
    if (top + y < job.rows && column < job.columns)
      job.out[(top + y) * job.columns + column] = results[y][x];
  }
}

void matmul_by(const MatmulRung& job) {
  const dim3 grid(ceil_div(job.columns, kEdge), ceil_div(job.rows, kEdge));
  const dim3 square(kEdge, kEdge);
  switch (job.method) {
    case MatmulMethod::naive: return launch(matmul_naive, grid, square, job);
    case MatmulMethod::coalesced: return launch(matmul_coalesced, grid, square, job);
    case MatmulMethod::shared_tiles: return launch(matmul_shared_tiles, grid, square, job);
    case MatmulMethod::register_tiles:
      return matmul({.out = job.out,
                     .a = {job.a, job.depth},
                     .b = {job.b, job.columns},
                     .rows = job.rows,
                     .depth = job.depth,
                     .columns = job.columns,
                     .may_use_cublas = false});
    case MatmulMethod::tensor_cores:
      return launch(matmul_tensor_cores, grid, dim3(kWarpSize, 4), job);
    case MatmulMethod::pipelined: return matmul_by_pipeline(job);
  }
}

}  // namespace wick::kernels::WICK_GPU
