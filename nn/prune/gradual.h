#pragma once

#include "nn/prune/prune.h"

// Pruning a little at a time while training goes on, so that the survivors can take over:
//
//   if (step % 100 == 0) global_l1_to(model, schedule.sparsity_at(step));
namespace wick::nn::prune {

/// The cubic of Zhu and Gupta (2017): fast at first, while there are weights to spare, then slowly.
struct GradualSchedule {
  double final_sparsity;
  int64_t first_step, last_step;

  /// final_sparsity * (1 - (1 - t)^3), where t goes from 0 at `first_step` to 1 at `last_step`.
  double sparsity_at(int64_t step) const;
};

/// Masks as many more of the smallest weights as make the share `sparsity` of all weights masked.
/// It never unmasks. Every Linear has a mask afterwards, even for a sparsity of 0.
void global_l1_to(Module& model, double sparsity);

}  // namespace wick::nn::prune
