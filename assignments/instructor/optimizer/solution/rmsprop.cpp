#include "rmsprop.h"

#include <cmath>

#include "autograd/ops/arithmetic.h"
#include "autograd/ops/unary.h"

namespace wick::assignment {
namespace {

/// Moves a running mean towards `value`, in place, and returns it.
Tensor follow(const Tensor& mean, const Tensor& value, double alpha) {
  mean *= alpha;
  mean += (1 - alpha) * value;
  return mean;
}

}  // namespace

RMSprop::RMSprop(std::vector<Tensor> parameters, RMSpropOptions options)
    : Optimizer(std::move(parameters), options.lr, options.momentum), options_(options) {
  check(options.alpha >= 0 && options.alpha < 1,
        "RMSprop: alpha must be at least 0 and under 1, not {}", options.alpha);
  check(std::isfinite(options.eps) && options.eps > 0, "RMSprop: eps cannot be {}", options.eps);
  check(std::isfinite(options.weight_decay) && options.weight_decay >= 0,
        "RMSprop: the weight decay cannot be {}", options.weight_decay);
}

void RMSprop::update(const std::vector<Slot*>& slots) {
  for (Slot* slot : slots) {
    const Tensor& parameter = slot->parameter;
    // A new tensor, since `+=` would change the caller's gradient.
    const Tensor grad = slot->grad() + options_.weight_decay * parameter;

    Tensor spread = follow(slot->memory("mean_square"), square(grad), options_.alpha);
    if (options_.centered) {
      const Tensor mean = follow(slot->memory("mean"), grad, options_.alpha);
      spread = maximum(spread - square(mean), 0);  // rounding can leave it below zero
    }

    Tensor direction = grad / (sqrt(spread) + options_.eps);
    if (momentum() != 0) {
      const Tensor& velocity = slot->memory("velocity");
      velocity *= momentum();
      velocity += direction;
      direction = velocity;
    }
    parameter -= learning_rate() * direction;
  }
}

}  // namespace wick::assignment
