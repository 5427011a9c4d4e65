#pragma once

#include "optim/optimizer.h"

namespace wick::assignment {

/// Every number must be finite.
struct LionOptions {
  double lr = 1e-4;         ///< at least 0
  double beta1 = 0.9;       ///< the running mean's share in the direction: in [0, 1)
  double beta2 = 0.99;      ///< the share of the running mean that survives a step: in [0, 1)
  double weight_decay = 0;  ///< at least 0. It shrinks the parameter, and leaves the gradient alone
  bool cautious = false;
};

/// Moves each element by the learning rate, against the sign of a blend of its gradient and its
/// running mean. README.md has the rule. To a schedule, beta1 is the momentum.
///
/// It remembers one tensor for each parameter.
class Lion : public optim::Optimizer {
 public:
  /// Throws a `wick::Error` if an option is out of its range.
  explicit Lion(std::vector<Tensor> parameters, LionOptions options = {});

 private:
  void update(const std::vector<Slot*>& slots) override;

  LionOptions options_;
};

}  // namespace wick::assignment
