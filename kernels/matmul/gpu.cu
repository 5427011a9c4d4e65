#include "kernels/matmul/cublas.h"
#include "kernels/matmul/matmul.h"
#include "kernels/matmul/warp_tile.h"

namespace wick::kernels::WICK_GPU {

#include "kernels/elementwise/formulas.h"

constexpr int kTile = 64;                  // a block computes kTile x kTile results,
constexpr int kTileDepth = 16;             // from this much of the inner axis at a time,
constexpr int kSide = 16;                  // with kSide x kSide threads,
constexpr int kPerThread = kTile / kSide;  // each of which has kPerThread x kPerThread of them

// A warp may store two columns of the tile at once. The padding spreads them over all 32 banks.
using SharedTile = float[kTileDepth][kTile + 2];

// Copies the corner of `from` [depth, width] to shared memory, with zeros past its edges.
// Neighbouring threads follow whichever axis is contiguous, so that their reads merge.
__device__ void load_tile(SharedTile& tile, Matrix from, int64_t depth, int64_t width) {
  const bool along_width = from.column_stride == 1;
  for (unsigned i = threadIdx.y * kSide + threadIdx.x; i < kTileDepth * kTile; i += kSide * kSide) {
    const unsigned k = along_width ? i / kTile : i % kTileDepth;
    const unsigned w = along_width ? i % kTile : i / kTileDepth;
    tile[k][w] = k < depth && w < width ? from.at(k, w)[0] : 0;
  }
}

__device__ void store_result(const Matmul& job, int64_t offset, float product) {
  if (job.bias != nullptr) product += job.bias[offset % job.columns];
  if (job.pre_activation) job.pre_activation.set(offset, product);
  job.out.set(offset, formula::activate(job.activation, product));
}

// Two levels of reuse. A value read from global memory goes to shared memory and serves 64
// results of the block. A value read from there goes to a register and serves 4 of the thread's.
__global__ void matmul_register_tiles(Matmul batched) {
  __shared__ SharedTile a_tile;
  __shared__ SharedTile b_tile;

  const int64_t across = ceil_div(batched.columns, kTile);
  const int64_t down = ceil_div(batched.rows, kTile);
  const Matmul job = batched.item(blockIdx.x / (across * down));
  const int64_t top = blockIdx.x / across % down * kTile;
  const int64_t left = blockIdx.x % across * kTile;

  float sums[kPerThread][kPerThread] = {};
  for (int64_t start = 0; start < job.depth; start += kTileDepth) {
    load_tile(a_tile, job.a.from(top, start).transposed(), job.depth - start, job.rows - top);
    load_tile(b_tile, job.b.from(start, left), job.depth - start, job.columns - left);
    __syncthreads();  // the tiles are complete

    for (int k = 0; k < kTileDepth; ++k) {
      float a[kPerThread];
      float b[kPerThread];
      for (int i = 0; i < kPerThread; ++i) {
        a[i] = a_tile[k][threadIdx.y + i * kSide];
        b[i] = b_tile[k][threadIdx.x + i * kSide];
      }
      for (int i = 0; i < kPerThread; ++i) {
        for (int j = 0; j < kPerThread; ++j) sums[i][j] += a[i] * b[j];
      }
    }
    __syncthreads();  // everyone has read them, so they may be overwritten
  }

  for (int i = 0; i < kPerThread; ++i) {
    for (int j = 0; j < kPerThread; ++j) {
      const int64_t row = top + threadIdx.y + i * kSide;
      const int64_t column = left + threadIdx.x + j * kSide;
      if (row < job.rows && column < job.columns) {
        store_result(job, row * job.columns + column, sums[i][j]);
      }
    }
  }
}

#ifdef __CUDACC__
// cuBLAS knows nothing of bias and activation, so they take a pass of their own. A block takes
// a stretch of one row, and a thread four results.
__global__ void finish_product(Matmul job) {
  const int64_t column = 4 * (int64_t{blockIdx.y} * blockDim.x + threadIdx.x);
  const int64_t left = job.columns - column;
  if (left <= 0) return;
  const int64_t offset = blockIdx.x * job.columns + column;

  Quad sums = Quad::load(job.out + offset, left);
  const Quad bias = job.bias != nullptr ? Quad::load(job.bias + column, left) : Quad{};
  for (int i = 0; i < 4; ++i) sums[i] += bias[i];
  if (job.pre_activation) sums.store(job.pre_activation + offset, left);
  for (int i = 0; i < 4; ++i) sums[i] = formula::activate(job.activation, sums[i]);
  sums.store(job.out + offset, left);
}
#endif

void matmul(const Matmul& job) {
#ifdef __CUDACC__
  const bool suits_cublas = !job.a.data.is_bf16 || TensorCores::can_multiply(job.a.data);
  if (job.may_use_cublas && suits_cublas && multiply_with_cublas(job)) {
    if (job.bias == nullptr && job.activation == Activation::none) return;
    const int64_t threads = lesser(round_up(ceil_div(job.columns, 4), kWarpSize), kBlockSize);
    return launch(finish_product, dim3(job.batch * job.rows, ceil_div(job.columns, 4 * threads)),
                  dim3(threads), job);
  }
#endif
  const int64_t tiles = job.batch * ceil_div(job.rows, kTile) * ceil_div(job.columns, kTile);
  launch(matmul_register_tiles, dim3(tiles), dim3(kSide, kSide), job);
}

}  // namespace wick::kernels::WICK_GPU
