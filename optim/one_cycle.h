#pragma once

#include "optim/optimizer.h"

namespace wick::optim {

struct OneCycleOptions {
  double max_lr;
  int64_t total_steps;
  double pct_start = 0.3;         ///< the share of the steps in which the rate rises
  double div_factor = 25;         ///< it starts at max_lr / div_factor,
  double final_div_factor = 1e4;  ///< and ends at that over final_div_factor
  bool cycle_momentum = true;
  double base_momentum = 0.85;
  double max_momentum = 0.95;
};

/// Raises the learning rate to its peak and lowers it almost to zero, along two half cosines,
/// while the momentum goes the opposite way. It overrides the optimizer's own rate and momentum.
class OneCycle {
 public:
  OneCycle(Optimizer& optimizer, OneCycleOptions options);

  /// Call it after each step of the optimizer, `total_steps` times at most.
  void step();

  /// Continues as if `step` had been called `steps` times.
  void go_to(int64_t steps);

 private:
  void apply();

  Optimizer& optimizer_;
  OneCycleOptions options_;
  int64_t step_ = 0;
};

}  // namespace wick::optim
