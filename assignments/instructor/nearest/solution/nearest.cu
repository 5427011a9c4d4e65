#include "nearest.h"

#include "kernels/runtime/gpu.h"

namespace wick::assignment {

constexpr int kEdge = gpu::kWarpSize;
constexpr int kWarps = gpu::kWarpsPerBlock;
constexpr int kQueriesPerThread = kEdge / kWarps;

// The lanes read down a column of the points' tile. With the padding, each finds another bank.
using Tile = float[kEdge][kEdge + 1];

/// The best point so far. Any real one beats the default.
struct Candidate {
  float squared_distance = INFINITY;
  int index = 0;
};

__device__ void keep_better(Candidate& best, float squared_distance, int index) {
  const bool wins_tie = squared_distance == best.squared_distance && index < best.index;
  if (squared_distance < best.squared_distance || wins_tie) best = {squared_distance, index};
}

__device__ void keep_best_of_warp(Candidate& best) {
  for (int bit = gpu::kWarpSize / 2; bit > 0; bit /= 2) {
    const float squared_distance = __shfl_xor_sync(gpu::kAllLanes, best.squared_distance, bit);
    const int index = __shfl_xor_sync(gpu::kAllLanes, best.index, bit);
    keep_better(best, squared_distance, index);
  }
}

// A warp copies along a row, so that its reads are coalesced. The overhang is filled with zeros.
__device__ void load_tile(Tile& tile, const float* matrix, int rows, int width, int top, int left) {
  const int column = left + threadIdx.x;
  for (int y = threadIdx.y; y < kEdge; y += kWarps) {
    const int64_t row = top + y;
    tile[y][threadIdx.x] = row < rows && column < width ? matrix[row * width + column] : 0;
  }
}

// A block owns kEdge queries. Each warp has a few of them, and each lane every 32nd point.
__global__ void nearest_tiled(NearestJob job) {
  __shared__ Tile query_tile;
  __shared__ Tile point_tile;
  const int lane = threadIdx.x;
  const int first_query = blockIdx.x * kEdge;
  const int first_row = threadIdx.y * kQueriesPerThread;

  Candidate best[kQueriesPerThread];
  for (int first_point = 0; first_point < job.point_count; first_point += kEdge) {
    float sums[kQueriesPerThread] = {};
    for (int left = 0; left < job.width; left += kEdge) {
      load_tile(query_tile, job.queries, job.query_count, job.width, first_query, left);
      load_tile(point_tile, job.points, job.point_count, job.width, first_point, left);
      __syncthreads();  // the tiles are complete
      const int columns = min(kEdge, job.width - left);
      for (int k = 0; k < columns; ++k) {
        const float coordinate = point_tile[lane][k];
        for (int i = 0; i < kQueriesPerThread; ++i) {
          const float difference = query_tile[first_row + i][k] - coordinate;
          sums[i] += difference * difference;
        }
      }
      __syncthreads();  // everyone has read them, so they may be overwritten
    }
    // A row of zeros in the overhang is no point, though it has a distance.
    const int point = first_point + lane;
    if (point >= job.point_count) continue;
    for (int i = 0; i < kQueriesPerThread; ++i) keep_better(best[i], sums[i], point);
  }

  for (int i = 0; i < kQueriesPerThread; ++i) {
    keep_best_of_warp(best[i]);
    const int query = first_query + first_row + i;
    if (lane == 0 && query < job.query_count) {
      job.indices[query] = best[i].index;
      job.distances[query] = sqrtf(best[i].squared_distance);
    }
  }
}

void find_nearest(const NearestJob& job) {
  gpu::launch(nearest_tiled, ceil_div(job.query_count, kEdge), dim3(kEdge, kWarps), job);
}

}  // namespace wick::assignment
