#include "lion.h"

#include <cmath>

#include "autograd/ops/arithmetic.h"
#include "autograd/ops/reduce.h"
#include "autograd/ops/unary.h"

namespace wick::assignment {
namespace {

Tensor blend(const Tensor& mean, const Tensor& grad, double beta) {
  return beta * mean + (1 - beta) * grad;
}

// The count stays a tensor: `item()` would make the host wait for a GPU at every parameter.
Tensor downhill_part(const Tensor& direction, const Tensor& grad) {
  const Tensor kept = direction * grad > 0;
  return direction * kept * (direction.numel() / maximum(sum(kept), 1));
}

}  // namespace

Lion::Lion(std::vector<Tensor> parameters, LionOptions options)
    : Optimizer(std::move(parameters), options.lr, options.beta1), options_(options) {
  check(options.beta2 >= 0 && options.beta2 < 1,
        "Lion: beta2 must be at least 0 and under 1, not {}", options.beta2);
  check(std::isfinite(options.weight_decay) && options.weight_decay >= 0,
        "Lion: the weight decay cannot be {}", options.weight_decay);
}

void Lion::update(const std::vector<Slot*>& slots) {
  for (Slot* slot : slots) {
    const Tensor grad = slot->grad();
    const Tensor& mean = slot->memory("mean");

    Tensor direction = sign(blend(mean, grad, momentum()));
    if (options_.cautious) direction = downhill_part(direction, grad);
    slot->parameter *= 1 - learning_rate() * options_.weight_decay;
    slot->parameter -= learning_rate() * direction;
    assign(mean, blend(mean, grad, options_.beta2));
  }
}

}  // namespace wick::assignment
