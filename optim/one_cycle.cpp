#include "optim/one_cycle.h"

#include <cmath>
#include <numbers>

namespace wick::optim {
namespace {

double half_cosine(double from, double to, double progress) {
  return to + (from - to) * (1 + std::cos(std::numbers::pi * progress)) / 2;
}

}  // namespace

OneCycle::OneCycle(Optimizer& optimizer, OneCycleOptions options)
    : optimizer_(optimizer), options_(options) {
  check(options.max_lr > 0 && options.total_steps > 0,
        "OneCycle: max_lr and total_steps must be positive, not {} and {}", options.max_lr,
        options.total_steps);
  check(options.pct_start >= 0 && options.pct_start <= 1,
        "OneCycle: pct_start must be 0 to 1, not {}", options.pct_start);
  apply();
}

void OneCycle::step() { go_to(step_ + 1); }

void OneCycle::go_to(int64_t steps) {
  check(steps >= 0 && steps <= options_.total_steps,
        "OneCycle: stepped more than its total_steps of {}", options_.total_steps);
  step_ = steps;
  apply();
}

void OneCycle::apply() {
  const auto step = static_cast<double>(step_);
  const auto last = static_cast<double>(options_.total_steps - 1);
  const double peak = options_.pct_start * (last + 1) - 1;  // not rounded, as in PyTorch

  // A phase of no length is skipped: dividing by its length would give NaN.
  const bool rising = peak > 0 && step <= peak;
  const double progress = rising ? step / peak : last > peak ? (step - peak) / (last - peak) : 0;

  const double first_lr = options_.max_lr / options_.div_factor;
  optimizer_.set_learning_rate(
      rising ? half_cosine(first_lr, options_.max_lr, progress)
             : half_cosine(options_.max_lr, first_lr / options_.final_div_factor, progress));
  if (!options_.cycle_momentum) return;
  optimizer_.set_momentum(
      rising ? half_cosine(options_.max_momentum, options_.base_momentum, progress)
             : half_cosine(options_.base_momentum, options_.max_momentum, progress));
}

}  // namespace wick::optim
