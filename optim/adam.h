#pragma once

#include <optional>

#include "kernels/optimizer/optimizer.h"
#include "optim/optimizer.h"

namespace wick::optim {

struct AdamOptions {
  double lr = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double eps = 1e-8;
  /// Unless given, 0 for Adam and 0.01 for AdamW, as in PyTorch.
  std::optional<double> weight_decay = {};
};

/// Divides the running mean of each gradient by the root of its running mean square, so that every
/// f32 parameter moves by about `lr` per step. Weight decay is added to the gradient.
class Adam : public Optimizer {
 public:
  explicit Adam(std::vector<Tensor> parameters, AdamOptions options = {})
      : Adam(std::move(parameters), options, options.weight_decay.value_or(0), 0) {}

 protected:
  Adam(std::vector<Tensor> parameters, AdamOptions options, double l2_penalty, double decay);

 private:
  void update(const std::vector<Slot*>& slots) override;
  kernels::AdamStep plan_step(Slot& slot, const Tensor& parameter, const Tensor& grad) const;

  AdamOptions options_;
  double l2_penalty_, decay_;
};

/// Adam whose weight decay shrinks the parameter directly, and so is not divided by that root.
class AdamW : public Adam {
 public:
  explicit AdamW(std::vector<Tensor> parameters, AdamOptions options = {})
      : Adam(std::move(parameters), options, 0, options.weight_decay.value_or(0.01)) {}
};

}  // namespace wick::optim
