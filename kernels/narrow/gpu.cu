#include "kernels/narrow/narrow.h"
#include "kernels/runtime/gpu.h"

namespace wick::kernels::WICK_GPU {

#include "kernels/elementwise/formulas.h"

__device__ __forceinline__ float weight_at(const NarrowWeights& w, int64_t output, unsigned input) {
  const uint8_t* row = w.row(output);
  if (w.bits == 16) return static_cast<float>(reinterpret_cast<const Float16*>(row)[input]);
  const int code =
      w.bits == 8 ? static_cast<int8_t>(row[input]) : (row[input / 2] >> (input % 2 * 4) & 0xF) - 8;
  const int64_t group = output * w.groups() + input / static_cast<unsigned>(w.group_size);
  return (static_cast<float>(code) - w.zero_point(group)) * w.scale(group);
}

// One warp per row of weights.
__global__ void widen_weights_warp(WidenWeights job) {
  const NarrowWeights& w = job.weights;
  const int64_t output = warp_number();
  if (output >= w.outputs) return;
  for (unsigned input = threadIdx.x; input < w.inputs; input += kWarpSize)
    job.out.set(output * w.inputs + input, weight_at(w, output, input));
}

// One warp per result. The results that share a row of weights are neighbours, so it is read from
// memory once.
__global__ void narrow_linear_warp(NarrowLinear job) {
  const NarrowWeights& w = job.weights;
  const int64_t output = warp_number() / job.rows;
  const int64_t row = warp_number() % job.rows;
  if (output >= w.outputs) return;

  float sum = 0;
  for (unsigned input = threadIdx.x; input < w.inputs; input += kWarpSize)
    sum += job.in[row * w.inputs + input] * weight_at(w, output, input);
  sum = warp_sum(sum) + (job.bias != nullptr ? job.bias[output] : 0);
  if (threadIdx.x == 0)
    job.out.set(row * w.outputs + output, formula::activate(job.activation, sum));
}

void widen_weights(const WidenWeights& job) {
  launch_warps(widen_weights_warp, job.weights.outputs, job);
}

void narrow_linear(const NarrowLinear& job) {
  launch_warps(narrow_linear_warp, job.rows * job.weights.outputs, job);
}

}  // namespace wick::kernels::WICK_GPU
