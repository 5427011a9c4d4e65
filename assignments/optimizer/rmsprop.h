#pragma once

#include "optim/optimizer.h"

namespace wick::assignment {

/// The names and defaults are PyTorch's. Every number must be finite.
struct RMSpropOptions {
  double lr = 1e-2;         ///< at least 0
  double alpha = 0.99;      ///< the share of a running mean that survives a step: in [0, 1)
  double eps = 1e-8;        ///< above 0
  double weight_decay = 0;  ///< at least 0. It joins the gradient
  double momentum = 0;      ///< in [0, 1)
  bool centered = false;
};

/// Divides each gradient by the root of its running mean square, or if `centered` of its running
/// variance. README.md has the rule.
///
/// It remembers one tensor for each parameter, one more if `centered`, and one more once it has
/// made a step with a momentum other than 0.
class RMSprop : public optim::Optimizer {
 public:
  /// Throws a `wick::Error` if an option is out of its range.
  explicit RMSprop(std::vector<Tensor> parameters, RMSpropOptions options = {});

 private:
  void update(const std::vector<Slot*>& slots) override;

  RMSpropOptions options_;
};

}  // namespace wick::assignment
