#include "kernels/optimizer/optimizer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/optimizer/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/simd_math.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

#include "kernels/optimizer/update.h"

void adam_step(const AdamStep& job) {
  parallel_for(ceil_div(job.count, kLanes), 4 * kLanes, [&](int64_t begin, int64_t end) HWY_ATTR {
    const AdamStep step = job;  // a copy that no store can change stays in registers
    for (int64_t start = begin * kLanes; start < end * kLanes; start += kLanes) {
      const Chunk at{start, step.count - start};
      Real parameter = at.load(step.parameter);
      Real mean = at.load(step.mean);
      Real mean_square = at.load(step.mean_square);
      adam_update(step, parameter, mean, mean_square, at.load(step.grad));
      at.store(step.parameter, parameter);
      at.store(step.mean, mean);
      at.store(step.mean_square, mean_square);
    }
  });
}

void adam_steps(const AdamSteps& steps) {
  for (const AdamStep& step : steps) adam_step(step);
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(adam_steps, AdamSteps);
}  // namespace wick::kernels::cpu
#endif
