#include "workflows/divergence_guard.h"

#include <algorithm>

#include "autograd/finite.h"

namespace wick {

constexpr int64_t kStepsBetweenChecks = 200;

void DivergenceGuard::after_step() {
  if (training_.steps_done() % kStepsBetweenChecks == 0) {
    check_now();
  } else if (!is_on_gpu_ && !std::isfinite(training_.losses().back())) {
    explain();
  }
}

const NamedTensors& DivergenceGuard::check_now() {
  const Watcher::Pause pause;
  const bool is_sound =
      std::ranges::all_of(training_.losses(), [](float loss) { return std::isfinite(loss); }) &&
      std::ranges::all_of(model_.parameters(), is_finite);
  if (!is_sound) explain();
  last_sound_.clear();  // so that there are never two copies
  return last_sound_ = training_.state();
}

void DivergenceGuard::explain() {
  const int64_t steps = training_.steps_done();
  training_.restore(last_sound_);
  try {
    const CheckFinite watcher;
    while (training_.steps_done() < steps) training_.step();
  } catch (const Error& error) {
    fail("training has diverged in step {}: {}. Try a lower learning rate",
         training_.steps_done() + 1, error.what());
  }
  fail("training has diverged by step {}: a weight is not finite", steps);
}

}  // namespace wick
