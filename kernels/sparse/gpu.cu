#include "kernels/runtime/gpu.h"
#include "kernels/sparse/sparse.h"

namespace wick::kernels::WICK_GPU {

#include "kernels/elementwise/formulas.h"

// One warp per result. Its lanes read neighbouring weights, and gather the inputs of those from
// one row, which the block's other warps need too and so find in the cache.
__global__ void sparse_linear_warp(SparseLinear job) {
  const int64_t row = warp_number() / job.outputs;
  const int64_t output = warp_number() % job.outputs;
  if (row >= job.rows) return;
  const Floats in = job.in + row * job.inputs;

  float sum = 0;
  for (int64_t i = job.starts[output] + threadIdx.x; i < job.starts[output + 1]; i += kWarpSize)
    sum += job.values[i] * in[job.columns[i]];
  sum = warp_sum(sum) + job.bias[output];
  if (threadIdx.x == 0) job.out.set(warp_number(), formula::activate(job.activation, sum));
}

void sparse_linear(const SparseLinear& job) {
  launch_warps(sparse_linear_warp, job.rows * job.outputs, job);
}

}  // namespace wick::kernels::WICK_GPU
