#pragma once

#include <vector>

#include "tensor/tensor.h"

namespace wick::optim {

/// Moves parameters against their gradients.
class Optimizer {
 public:
  virtual ~Optimizer() = default;

  /// Updates every parameter that has a gradient. The others are left alone, and do not decay.
  void step();

  /// Removes the gradients. Without this, the next `backward` would add to them.
  void zero_grad();

  /// A schedule changes these two between steps. For Adam, the momentum is beta1.
  double learning_rate() const { return learning_rate_; }
  double momentum() const { return momentum_; }
  void set_learning_rate(double rate);
  void set_momentum(double momentum);

  /// What it remembers of the steps so far, under names such as "3.mean" for the parameter 3.
  NamedTensors state_dict() const;
  void load_state_dict(const NamedTensors& state);

 protected:
  Optimizer(std::vector<Tensor> parameters, double learning_rate, double momentum);

  /// A parameter, with all that is remembered about it.
  struct Slot {
    Tensor parameter;
    int64_t steps = 0;  ///< that have changed it, with the one under way
    NamedTensors memories = {};

    Tensor grad() const;
    /// A tensor like the parameter, which starts as zeros.
    const Tensor& memory(const std::string& name);
  };

  /// Changes these parameters in place.
  virtual void update(const std::vector<Slot*>& slots) = 0;

 private:
  std::vector<Slot> slots_;
  double learning_rate_ = 0;
  double momentum_ = 0;
};

}  // namespace wick::optim
