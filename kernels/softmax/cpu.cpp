#include "kernels/runtime/cpu/scratch.h"
#include "kernels/softmax/softmax.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/softmax/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/softmax/cpu_row.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

constexpr int64_t kCostPerElement = 4;

// The exponentials wait in `room`, which is aligned and in the cache, as a row of `out` is not.
void softmax_row(float* out, const float* in, int64_t length, bool log, float* room) {
  const Exponentials row = exponentiate_row(room, in, length);
  if (log) {
    const float log_sum = logf(row.sum);
    for (const Chunk at : Chunks{length}) at.store(out, at.load(in) - row.max - log_sum);
  } else {
    const float share = 1 / row.sum;
    for (const Chunk at : Chunks{length}) at.store(out, at.load(room) * share);
  }
}

void softmax(const Softmax& job) {
  parallel_for(job.rows, kCostPerElement * job.columns, [&](int64_t begin, int64_t end) HWY_ATTR {
    float* room = scratch(job.columns);
    for (int64_t at = begin * job.columns; at < end * job.columns; at += job.columns)
      softmax_row(job.out + at, job.in + at, job.columns, job.log, room);
  });
}

float loss_of_row(const CrossEntropy& job, int64_t row, float* room) {
  const Targets& targets = job.targets;
  const Floats logits = job.logits + row * targets.columns;
  copy_floats(room, logits, targets.columns);
  const Exponentials exponentials = exponentiate_row(room, room, targets.columns);
  const float max = exponentials.max;
  const float log_sum = logf(exponentials.sum);
  job.normalisers[row] = {max, log_sum};
  if (targets.labels[row] == targets.ignored_label) return 0;

  Real sum = 0;
  for (const Chunk at : Chunks{targets.smoothing > 0 ? targets.columns : 0})
    sum += at.without_padding(at.load(logits) - max - log_sum);
  return targets.loss(logits[targets.labels[row]] - max - log_sum, sum_of_lanes(sum));
}

void cross_entropy(const CrossEntropy& job) {
  const int64_t columns = job.targets.columns;
  parallel_for(job.targets.rows, kCostPerElement * columns,
               [&](int64_t begin, int64_t end) HWY_ATTR {
                 float* room = scratch(columns);
                 for (int64_t row = begin; row < end; ++row)
                   job.losses[row] = loss_of_row(job, row, room);
               });
}

void gradient_of_row(const CrossEntropyGradient& job, int64_t row) {
  const Targets targets = job.targets;
  const MutableFloats out = job.grad_logits + row * targets.columns;
  const int64_t label = targets.labels[row];
  if (label == targets.ignored_label) {
    for (const Chunk at : Chunks{targets.columns}) at.store(out, 0);
    return;
  }
  const Floats logits = job.logits + row * targets.columns;
  const LogNormaliser normaliser = job.normalisers[row];
  const float scale = *job.grad * job.scale;
  const auto gradient = [&](Real logit, float target) HWY_ATTR {
    return (math::exp(logit - normaliser.max - normaliser.log_sum) - target) * scale;
  };
  const float elsewhere = targets.on_every_class();
  for (const Chunk at : Chunks{targets.columns})
    at.store(out, gradient(at.load(logits), elsewhere));
  out.set(label, hn::GetLane(gradient(logits[label], elsewhere + targets.extra_on_label()).lanes));
}

void cross_entropy_gradient(const CrossEntropyGradient& job) {
  parallel_for(job.targets.rows, kCostPerElement * job.targets.columns,
               [&](int64_t begin, int64_t end) HWY_ATTR {
                 for (int64_t row = begin; row < end; ++row) gradient_of_row(job, row);
               });
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(softmax, Softmax);
WICK_CPU_KERNEL(cross_entropy, CrossEntropy);
WICK_CPU_KERNEL(cross_entropy_gradient, CrossEntropyGradient);
}  // namespace wick::kernels::cpu
#endif
