#include "histogram.h"

#include "kernels/runtime/gpu.h"

namespace wick::assignment {

using gpu::kBlockSize;

constexpr int kNowhere = -1;

// Enough values to pay for a block's copy of the edges and for merging its bins.
constexpr int kValuesPerBlock = 8 * kBlockSize;

__device__ int find_bin(float value, const float* edges, int bins) {
  const bool inside = value >= edges[0] && value <= edges[bins];  // false for NaN
  if (!inside) return kNowhere;
  // The last edge is never a `middle`, so a value that equals it ends in the last bin.
  int first = 0;
  int end = bins;
  while (end - first > 1) {
    const int middle = (first + end) / 2;
    if (value < edges[middle]) {
      end = middle;
    } else {
      first = middle;
    }
  }
  return first;
}

// The arrays may be in global or in shared memory.
__device__ void add_value(float value, int* counts, float* sums, const float* edges, int bins) {
  const int bin = find_bin(value, edges, bins);
  if (bin == kNowhere) return;
  atomicAdd(&counts[bin], 1);
  atomicAdd(&sums[bin], value);
}

// Until `sums_to_means`, job.means holds the sums.
__global__ void clear_bins(HistogramJob job) {
  const int64_t bin = gpu::thread_number();
  if (bin >= job.bins) return;
  job.counts[bin] = 0;
  job.means[bin] = 0;
}

__global__ void add_to_global_bins(HistogramJob job) {
  const int64_t i = gpu::thread_number();
  if (i < job.size) add_value(job.values[i], job.counts, job.means, job.edges, job.bins);
}

__global__ void add_through_shared_bins(HistogramJob job) {
  __shared__ float edges[kMostBins + 1];
  __shared__ int counts[kMostBins];
  __shared__ float sums[kMostBins];

  for (int i = threadIdx.x; i <= job.bins; i += kBlockSize) edges[i] = job.edges[i];
  for (int bin = threadIdx.x; bin < job.bins; bin += kBlockSize) {
    counts[bin] = 0;
    sums[bin] = 0;
  }
  __syncthreads();  // any thread may now need any edge and any bin

  for (int64_t i = gpu::thread_number(); i < job.size; i += gridDim.x * kBlockSize)
    add_value(job.values[i], counts, sums, edges, job.bins);
  __syncthreads();  // the block's bins are complete

  for (int bin = threadIdx.x; bin < job.bins; bin += kBlockSize) {
    atomicAdd(&job.counts[bin], counts[bin]);
    atomicAdd(&job.means[bin], sums[bin]);
  }
}

__global__ void sums_to_means(HistogramJob job) {
  const int64_t bin = gpu::thread_number();
  if (bin >= job.bins) return;
  const int count = job.counts[bin];
  job.means[bin] = count > 0 ? job.means[bin] / count : job.edges[bin] / 2 + job.edges[bin + 1] / 2;
}

void histogram_global(const HistogramJob& job) {
  gpu::launch_threads(clear_bins, job.bins, job);
  gpu::launch_threads(add_to_global_bins, job.size, job);
  gpu::launch_threads(sums_to_means, job.bins, job);
}

void histogram_shared(const HistogramJob& job) {
  gpu::launch_threads(clear_bins, job.bins, job);
  gpu::launch(add_through_shared_bins, ceil_div(job.size, kValuesPerBlock), kBlockSize, job);
  gpu::launch_threads(sums_to_means, job.bins, job);
}

}  // namespace wick::assignment
