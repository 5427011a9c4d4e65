// The fastest f32 rung: register tiles again, but larger, moved four floats at a time, and with
// every load started one step before its value is needed.
#include "kernels/matmul/matmul.h"
#include "kernels/runtime/quad.h"

namespace wick::kernels::WICK_GPU {
namespace pipelined {

constexpr int kQuadsDown = 2;  // a thread has 4 kQuadsDown x 4 kQuadsAcross results
constexpr int kQuadsAcross = 2;
constexpr int kGap = 64;  // its quads lie this far apart, with those of 15 other threads between
constexpr int kRows = kQuadsDown * kGap;
constexpr int kColumns = kQuadsAcross * kGap;
constexpr int kDepth = 8;
/// With k first in both. The padding spreads a's transposing stores over the banks.
struct alignas(16) Tiles {
  float a[kDepth][kRows + 4];
  float b[kDepth][kColumns];
};

/// A thread's share of a tile of kHeight x kWidth floats, on its way from global memory.
template <int kHeight, int kWidth, bool kWhole>
struct Share {
  static constexpr int kCount = kHeight * kWidth / 4 / kBlockSize;
  Quad quads[kCount];

  static __device__ __forceinline__ int row(int i) {
    return (threadIdx.x + i * kBlockSize) / (kWidth / 4);
  }
  static __device__ __forceinline__ int column() { return threadIdx.x % (kWidth / 4) * 4; }

  /// `corner` is the tile's, in a matrix that has `rows` x `columns` from there on.
  __device__ __forceinline__ void fetch(const float* corner, int stride, int rows, int columns) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const float* first = corner + (row(i) * stride + column());
      if constexpr (kWhole) {
        quads[i] = Quad::load_whole(first);
      } else {
#pragma unroll
        for (int j = 0; j < 4; ++j)
          quads[i][j] = row(i) < rows && column() + j < columns ? first[j] : 0;
      }
    }
  }
};

/// What a thread multiplies for one k.
struct Factors {
  Quad a[kQuadsDown];
  Quad b[kQuadsAcross];

  __device__ __forceinline__ void read(const Tiles& tiles, int k, int y, int x) {
#pragma unroll
    for (int i = 0; i < kQuadsDown; ++i) a[i] = Quad::load_whole(&tiles.a[k][y + i * kGap]);
#pragma unroll
    for (int j = 0; j < kQuadsAcross; ++j) b[j] = Quad::load_whole(&tiles.b[k][x + j * kGap]);
  }

  __device__ __forceinline__ void add_to(Quad (&sums)[4 * kQuadsDown][kQuadsAcross]) const {
#pragma unroll
    for (int i = 0; i < 4 * kQuadsDown; ++i) {
#pragma unroll
      for (int j = 0; j < 4 * kQuadsAcross; ++j)
        sums[i][j / 4][j % 4] += a[i / 4][i % 4] * b[j / 4][j % 4];
    }
  }
};

// kWhole says that the tiles fit the matrices exactly, so that no load needs a check. The bounds
// hold a thread to 128 registers, so that two blocks fit on a multiprocessor.
template <bool kWhole>
__global__ void __launch_bounds__(kBlockSize, 2) matmul_pipelined(MatmulRung job) {
  __shared__ Tiles tiles[2];  // one is read while the other is filled
  const int top = blockIdx.y * kRows;
  const int left = blockIdx.x * kColumns;
  // A warp is 4 x 8 threads, whose reads of a tile are 4 and 8 neighbouring quads.
  const int warp = threadIdx.x / kWarpSize;
  const int lane = threadIdx.x % kWarpSize;
  const int y = 4 * (warp / 2 * 4 + lane / 16 * 2 + lane % 2);
  const int x = 4 * (warp % 2 * 8 + lane / 2 % 8);

  Share<kRows, kDepth, kWhole> a;
  Share<kDepth, kColumns, kWhole> b;
  const auto fetch = [&](int start) {
    a.fetch(job.a + (top * job.depth + start), job.depth, job.rows - top, job.depth - start);
    b.fetch(job.b + (start * job.columns + left), job.columns, job.depth - start,
            job.columns - left);
  };
  const auto fill = [&](Tiles& to) {
#pragma unroll
    for (int i = 0; i < 4 * a.kCount; ++i)
      to.a[a.column() + i % 4][a.row(i / 4)] = a.quads[i / 4][i % 4];
#pragma unroll
    for (int i = 0; i < b.kCount; ++i) b.quads[i].store_whole(&to.b[b.row(i)][b.column()]);
    __syncthreads();  // these tiles are complete, and everyone has read the others
  };

  Quad sums[4 * kQuadsDown][kQuadsAcross] = {};
  Factors factors[2];
  fetch(0);
  fill(tiles[0]);
  factors[0].read(tiles[0], 0, y, x);
  for (int start = 0, now = 0; start < job.depth; start += kDepth) {
    if (start + kDepth < job.depth) fetch(start + kDepth);
#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
      if (k == kDepth - 1) fill(tiles[now ^= 1]);
      factors[(k + 1) % 2].read(tiles[now], (k + 1) % kDepth, y, x);
      factors[k % 2].add_to(sums);
    }
  }

#pragma unroll
  for (int i = 0; i < 4 * kQuadsDown; ++i) {
    const int row = top + y + i / 4 * kGap + i % 4;
#pragma unroll
    for (int j = 0; j < kQuadsAcross; ++j) {
      const int column = left + x + j * kGap;
      float* out = job.out + (row * job.columns + column);
      if constexpr (kWhole) {
        sums[i][j].store_whole(out);
      } else if (row < job.rows) {
        sums[i][j].store(out, job.columns - column);
      }
    }
  }
}

}  // namespace pipelined

void matmul_by_pipeline(const MatmulRung& job) {
  using namespace pipelined;
  const bool is_whole = job.rows % kRows == 0 && job.columns % kColumns == 0 &&
                        job.depth % kDepth == 0 && job.depth > 0 && Floats(job.a).is_aligned(16) &&
                        Floats(job.b).is_aligned(16);
  launch(is_whole ? matmul_pipelined<true> : matmul_pipelined<false>,
         dim3(ceil_div(job.columns, kColumns), ceil_div(job.rows, kRows)), dim3(kBlockSize), job);
}

}  // namespace wick::kernels::WICK_GPU
