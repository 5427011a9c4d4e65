#include "optim/adam.h"

#include <cmath>

#include "tensor/map.h"

namespace wick::optim {

Adam::Adam(std::vector<Tensor> parameters, AdamOptions options, double l2_penalty, double decay)
    : Optimizer(std::move(parameters), options.lr, options.beta1),
      options_(options),
      l2_penalty_(l2_penalty),
      decay_(decay) {
  check(options.beta2 >= 0 && options.beta2 < 1,
        "Adam: beta2 must be at least 0 and under 1, not {}", options.beta2);
  check(options.eps >= 0 && l2_penalty >= 0 && decay >= 0,
        "Adam: eps and the weight decay cannot be negative");
}

kernels::AdamStep Adam::plan_step(Slot& slot, const Tensor& parameter, const Tensor& grad) const {
  // The means start at zero, so at first they are too small by the factor 1 - beta^t.
  const auto t = static_cast<double>(slot.steps);
  const double beta1 = momentum();
  const double beta2 = options_.beta2;
  return {.parameter = parameter.mutable_data<float>(),
          .mean = slot.memory("mean").mutable_data<float>(),
          .mean_square = slot.memory("mean_square").mutable_data<float>(),
          .grad = grad.data<float>(),
          .count = parameter.numel(),
          .mean_rate = static_cast<float>(1 - beta1),
          .mean_square_rate = static_cast<float>(1 - beta2),
          .epsilon = static_cast<float>(options_.eps),
          .step_size = static_cast<float>(learning_rate() / (1 - std::pow(beta1, t))),
          .root_correction = static_cast<float>(1 / std::sqrt(1 - std::pow(beta2, t))),
          .l2_penalty = static_cast<float>(l2_penalty_),
          .shrink = static_cast<float>(1 - learning_rate() * decay_)};
}

void Adam::update(const std::vector<Slot*>& slots) {
  std::map<Device, kernels::AdamSteps> steps;
  std::vector<std::pair<Tensor, Tensor>> dense;  // each parameter and gradient, or a copy of it
  for (Slot* slot : slots) {
    check_dtype("Adam", "parameters", slot->parameter, DType::f32);
    const auto& [parameter, grad] =
        dense.emplace_back(raw::contiguous(slot->parameter), raw::contiguous(slot->grad()));
    steps[parameter.device()].push_back(plan_step(*slot, parameter, grad));
  }
  for (const auto& [device, all] : steps) kernels::adam_steps(device, all);
  for (size_t i = 0; i < slots.size(); ++i) {
    if (!slots[i]->parameter.is_contiguous()) assign(slots[i]->parameter, dense[i].first);
  }
}

}  // namespace wick::optim
