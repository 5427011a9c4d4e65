#pragma once

#include "optim/optimizer.h"

namespace wick::optim {

struct SGDOptions {
  double lr = 1e-3;
  double momentum = 0;
  double weight_decay = 0;
  bool nesterov = false;
};

/// Gradient descent: velocity = momentum * velocity + gradient, then parameter -= lr * velocity.
class SGD : public Optimizer {
 public:
  explicit SGD(std::vector<Tensor> parameters, SGDOptions options = {});

 private:
  void update(const std::vector<Slot*>& slots) override;
  void update_one(Slot& slot) const;

  SGDOptions options_;
};

}  // namespace wick::optim
