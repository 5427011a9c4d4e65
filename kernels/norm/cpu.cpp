#include "kernels/norm/norm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/norm/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

HWY_INLINE Real normalise(Real x, RowStatistics row) {
  return (x - row.mean) * row.inverse_deviation;
}

// Two passes: the one-pass formula mean(x^2) - mean(x)^2 cancels badly when the mean is large.
RowStatistics measure_row(const float* in, int64_t length, float epsilon, bool centred) {
  const float sum = sum_over(centred ? length : 0,
                             [=](Real total, Chunk at) HWY_ATTR { return total + at.load(in); });
  const float mean = sum / static_cast<float>(length);
  const float squares = sum_over(length, [=](Real total, Chunk at) HWY_ATTR {
    const Real deviation = at.load(in, mean) - mean;
    return total + deviation * deviation;
  });
  return {mean, 1 / sqrtf(squares / static_cast<float>(length) + epsilon)};
}

void layer_norm(const LayerNorm& job) {
  parallel_for(job.rows, 2 * job.columns, [job](int64_t begin, int64_t end) HWY_ATTR {
    for (int64_t row = begin; row < end; ++row) {
      const float* in = job.in + row * job.columns;
      const RowStatistics statistics = measure_row(in, job.columns, job.epsilon, job.centred);
      job.statistics[row] = statistics;
      for (const Chunk at : Chunks{job.columns}) {
        const Real bias = job.centred ? at.load(job.bias) : 0;
        at.store(job.out + row * job.columns,
                 normalise(at.load(in), statistics) * at.load(job.weight) + bias);
      }
    }
  });
}

void gradient_of_row(const LayerNormGradient& job, int64_t row, float* grad_weight,
                     float* grad_bias) {
  const float* in = job.in + row * job.columns;
  const Floats grad = job.grad + row * job.columns;
  const RowStatistics statistics = job.statistics[row];
  // g waits in `out`. Computed again inside a multiply-add, it would be rounded differently.
  float* out = job.grad_in + row * job.columns;

  Real sum = 0;
  Real weighted_sum = 0;
  for (const Chunk at : Chunks{job.columns}) {
    const Real incoming = at.load(grad);
    const Real normalised = normalise(at.load(in), statistics);
    at.store(grad_weight, at.load(grad_weight) + incoming * normalised);
    at.store(grad_bias, at.load(grad_bias) + incoming);
    const Real g = incoming * at.load(job.weight);
    at.store(out, g);
    sum += g;
    weighted_sum += g * normalised;
  }
  const float mean = job.centred ? sum_of_lanes(sum) / static_cast<float>(job.columns) : 0;
  const float weighted_mean = sum_of_lanes(weighted_sum) / static_cast<float>(job.columns);

  for (const Chunk at : Chunks{job.columns}) {
    const Real centred = at.load(out) - mean - normalise(at.load(in), statistics) * weighted_mean;
    at.store(out, centred * statistics.inverse_deviation);
  }
}

void layer_norm_gradient(const LayerNormGradient& job) {
  constexpr int64_t kGroup = LayerNormGradient::kRowsPerGroup;
  parallel_for(job.groups(), 2 * kGroup * job.columns, [job](int64_t begin, int64_t end) HWY_ATTR {
    for (int64_t group = begin; group < end; ++group) {
      float* grad_weight = job.grad_weight + group * job.columns;
      float* grad_bias = job.grad_bias + group * job.columns;
      std::fill_n(grad_weight, job.columns, 0.0f);
      std::fill_n(grad_bias, job.columns, 0.0f);
      for (int64_t row = group * kGroup; row < lesser((group + 1) * kGroup, job.rows); ++row)
        gradient_of_row(job, row, grad_weight, grad_bias);
    }
  });
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(layer_norm, LayerNorm);
WICK_CPU_KERNEL(layer_norm_gradient, LayerNormGradient);
}  // namespace wick::kernels::cpu
#endif
