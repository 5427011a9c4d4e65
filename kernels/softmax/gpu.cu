#include <cfloat>

#include "kernels/runtime/gpu.h"
#include "kernels/softmax/softmax.h"

namespace wick::kernels::WICK_GPU {

/// What every element of a row is measured against.
struct Normaliser {
  float max;  // subtracting it keeps every exponential at or under 1
  float sum;  // of exp(x - max)

  __device__ float probability(float x) const { return expf(x - max) / sum; }
  __device__ float log_probability(float x) const { return x - max - logf(sum); }
};

// One pass finds both: a lane's sum is relative to its maximum so far, and shrinks whenever that
// grows. A whole warp calls this, and neighbouring lanes read neighbouring floats.
__device__ Normaliser normalise_row(Floats row, int64_t length) {
  float max = -FLT_MAX;  // not -infinity: subtracting that from itself would give NaN
  float sum = 0;
  for (int64_t c = threadIdx.x; c < length; c += kWarpSize) {
    const float x = row[c];
    const float new_max = fmaxf(max, x);
    sum = sum * expf(max - new_max) + expf(x - new_max);
    max = new_max;
  }
  const float row_max = warp_max(max);
  return {row_max, warp_sum(sum * expf(max - row_max))};
}

// One warp per row, which it reads twice.
__global__ void softmax_online(Softmax job) {
  const int64_t row = warp_number();
  if (row >= job.rows) return;

  const float* in = job.in + row * job.columns;
  float* out = job.out + row * job.columns;
  const Normaliser normaliser = normalise_row(in, job.columns);
  for (int64_t c = threadIdx.x; c < job.columns; c += kWarpSize) {
    out[c] = job.log ? normaliser.log_probability(in[c]) : normaliser.probability(in[c]);
  }
}

// The same, but only label smoothing needs a second pass.
__global__ void cross_entropy_warp(CrossEntropy job) {
  const Targets& targets = job.targets;
  const int64_t row = warp_number();
  if (row >= targets.rows) return;
  const Floats logits = job.logits + row * targets.columns;
  const Normaliser normaliser = normalise_row(logits, targets.columns);

  float sum = 0;
  for (int64_t c = threadIdx.x; targets.smoothing > 0 && c < targets.columns; c += kWarpSize)
    sum += normaliser.log_probability(logits[c]);
  sum = warp_sum(sum);

  if (threadIdx.x != 0) return;
  job.normalisers[row] = {normaliser.max, logf(normaliser.sum)};
  const int64_t label = targets.labels[row];
  job.losses[row] = label == targets.ignored_label
                        ? 0
                        : targets.loss(normaliser.log_probability(logits[label]), sum);
}

// One thread per logit: given its row's normaliser, no element needs its neighbours.
__global__ void cross_entropy_gradient_elementwise(CrossEntropyGradient job) {
  const Targets& targets = job.targets;
  const int64_t i = thread_number();
  if (i >= targets.rows * targets.columns) return;

  const int64_t label = targets.labels[i / targets.columns];
  const float target =
      targets.on_every_class() + (i % targets.columns == label ? targets.extra_on_label() : 0);
  const LogNormaliser row = job.normalisers[i / targets.columns];
  const float gradient =
      (expf(job.logits[i] - row.max - row.log_sum) - target) * *job.grad * job.scale;
  job.grad_logits.set(i, label == targets.ignored_label ? 0 : gradient);
}

void softmax(const Softmax& job) { launch_warps(softmax_online, job.rows, job); }

void cross_entropy(const CrossEntropy& job) {
  launch_warps(cross_entropy_warp, job.targets.rows, job);
}

void cross_entropy_gradient(const CrossEntropyGradient& job) {
  launch_threads(cross_entropy_gradient_elementwise, job.targets.rows * job.targets.columns, job);
}

}  // namespace wick::kernels::WICK_GPU
