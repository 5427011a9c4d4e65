#pragma once

#include <cstdint>
#include <vector>

#include "kernels/runtime/kernel.h"

namespace wick::kernels {

/// One step of Adam or AdamW in one pass over memory, where separate ops would take ten.
struct AdamStep {
  float* parameter;
  float* mean;         ///< the running mean of the gradient
  float* mean_square;  ///< and of its square
  const float* grad;
  int64_t count;

  float mean_rate;         ///< 1 - beta1
  float mean_square_rate;  ///< 1 - beta2
  float epsilon;
  float step_size;        ///< lr / (1 - beta1^t)
  float root_correction;  ///< 1 / sqrt(1 - beta2^t)
  float l2_penalty;       ///< Adam's weight decay, which joins the gradient
  float shrink;           ///< AdamW's: 1 - lr * weight_decay
};

/// The steps of all of a model's tensors.
using AdamSteps = std::vector<AdamStep>;
WICK_KERNEL(adam_steps, AdamSteps);

}  // namespace wick::kernels
