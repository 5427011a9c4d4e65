#include "kernels/norm/norm.h"
#include "kernels/runtime/quad.h"

namespace wick::kernels::WICK_GPU {

__device__ __forceinline__ float normalise(float x, RowStatistics row) {
  return (x - row.mean) * row.inverse_deviation;
}

/// A warp walks along a row, each lane four columns at a time: `visit(column, columns left)`.
template <class Visit>
__device__ __forceinline__ void for_quads(int64_t columns, Visit visit) {
  for (int64_t c = 4 * threadIdx.x; c < columns; c += 4 * kWarpSize) visit(c, columns - c);
}

// One warp per row. The variance takes a pass of its own, because the one-pass formula
// mean(x^2) - mean(x)^2 cancels badly when the mean is large. Later passes find the row cached.
__global__ void layer_norm_warp(LayerNorm job) {
  const int64_t row = warp_number();
  if (row >= job.rows) return;
  const float* in = job.in + row * job.columns;
  const auto length = static_cast<float>(job.columns);

  float sum = 0;
  for_quads(job.centred ? job.columns : 0, [&](int64_t c, int64_t left) {
    const Quad x = Quad::load(in + c, left);
    sum += x[0] + x[1] + x[2] + x[3];
  });
  const float mean = warp_sum(sum) / length;

  float squares = 0;
  for_quads(job.columns, [&](int64_t c, int64_t left) {
    const Quad x = Quad::load(in + c, left);
    for (int i = 0; i < 4; ++i) squares += i < left ? (x[i] - mean) * (x[i] - mean) : 0;
  });
  const RowStatistics statistics{mean, rsqrtf(warp_sum(squares) / length + job.epsilon)};
  if (threadIdx.x == 0) job.statistics[row] = statistics;

  for_quads(job.columns, [&](int64_t c, int64_t left) {
    Quad x = Quad::load(in + c, left);
    const Quad weight = Quad::load(job.weight + c, left);
    const Quad bias = job.centred ? Quad::load(job.bias + c, left) : Quad{};
    for (int i = 0; i < 4; ++i) x[i] = normalise(x[i], statistics) * weight[i] + bias[i];
    x.store(job.out + (row * job.columns + c), left);
  });
}

// A warp does one row: first the two means, then the gradient.
__device__ void gradient_of_row(const LayerNormGradient& job, int64_t row) {
  const float* in = job.in + row * job.columns;
  const RowStatistics statistics = job.statistics[row];
  // g waits in `out`. Computed again inside a multiply-add, it would be rounded differently.
  float* out = job.grad_in + row * job.columns;

  float sum = 0;
  float weighted_sum = 0;
  for_quads(job.columns, [&](int64_t c, int64_t left) {
    Quad g = Quad::load(job.grad + (row * job.columns + c), left);
    const Quad weight = Quad::load(job.weight + c, left);
    const Quad x = Quad::load(in + c, left);
    for (int i = 0; i < 4; ++i) {
      g[i] *= weight[i];
      sum += g[i];
      weighted_sum += g[i] * normalise(x[i], statistics);
    }
    g.store(out + c, left);
  });
  const float mean = job.centred ? warp_sum(sum) / static_cast<float>(job.columns) : 0;
  const float weighted_mean = warp_sum(weighted_sum) / static_cast<float>(job.columns);

  for_quads(job.columns, [&](int64_t c, int64_t left) {
    Quad g = Quad::load(out + c, left);
    const Quad x = Quad::load(in + c, left);
    for (int i = 0; i < 4; ++i) {
      g[i] = (g[i] - mean - normalise(x[i], statistics) * weighted_mean) *
             statistics.inverse_deviation;
    }
    g.store(out + c, left);
  });
}

// One block per group of rows. Its warps take a row each, and then its threads a column each,
// while the group is still in the cache.
__global__ void layer_norm_gradient_groups(LayerNormGradient job) {
  const int64_t first = blockIdx.x * LayerNormGradient::kRowsPerGroup;
  const int64_t end = lesser(first + LayerNormGradient::kRowsPerGroup, job.rows);
  for (int64_t row = first + threadIdx.y; row < end; row += blockDim.y) gradient_of_row(job, row);

  for (int64_t c = threadIdx.y * kWarpSize + threadIdx.x; c < job.columns;
       c += blockDim.y * kWarpSize) {
    float of_weight = 0;
    float of_bias = 0;
#pragma unroll 8
    for (int64_t row = first; row < end; ++row) {
      const float grad = job.grad[row * job.columns + c];
      of_weight += grad * normalise(job.in[row * job.columns + c], job.statistics[row]);
      of_bias += grad;
    }
    job.grad_weight[blockIdx.x * job.columns + c] = of_weight;
    job.grad_bias[blockIdx.x * job.columns + c] = of_bias;
  }
}

void layer_norm(const LayerNorm& job) { launch_warps(layer_norm_warp, job.rows, job); }

void layer_norm_gradient(const LayerNormGradient& job) {
  launch(layer_norm_gradient_groups, dim3(job.groups()), dim3(kWarpSize, 16), job);
}

}  // namespace wick::kernels::WICK_GPU
