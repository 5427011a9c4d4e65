#include "optim/optimizer.h"

#include <cmath>
#include <set>

#include "autograd/graph.h"
#include "autograd/watcher.h"
#include "tensor/map.h"

namespace wick::optim {

Optimizer::Optimizer(std::vector<Tensor> parameters, double learning_rate, double momentum) {
  check(!parameters.empty(), "optimizer: there are no parameters to train");
  std::set<const autograd::Node*> seen;
  for (Tensor& parameter : parameters) {
    check(parameter.node() != nullptr && parameter.node()->is_leaf,
          "optimizer: a tensor of shape {} is no parameter: make it with with_grad()",
          parameter.shape());
    check(seen.insert(parameter.node().get()).second,
          "optimizer: a parameter of shape {} is listed twice", parameter.shape());
    slots_.push_back({std::move(parameter)});
  }
  set_learning_rate(learning_rate);
  set_momentum(momentum);
}

void Optimizer::step() {
  const NoGrad no_grad;
  std::vector<Slot*> active;
  for (Slot& slot : slots_) {
    if (!slot.grad().defined()) continue;
    check_same_device("optimizer", slot.parameter, slot.grad());
    ++slot.steps;
    active.push_back(&slot);
  }
  update(active);
  for (const Slot* slot : active) Watcher::tell(Pass::update, "optimizer", slot->parameter);
}

void Optimizer::zero_grad() {
  for (const Slot& slot : slots_) set_grad(slot.parameter, {});
}

Tensor Optimizer::Slot::grad() const { return grad_of(parameter); }

const Tensor& Optimizer::Slot::memory(const std::string& name) {
  Tensor& x = memories[name];
  return x = x.defined() ? raw::to(x, parameter.device()) : zeros_like(parameter);
}

NamedTensors Optimizer::state_dict() const {
  NamedTensors state;
  std::vector<int64_t> steps;
  for (const Slot& slot : slots_) {
    for (const auto& [name, x] : slot.memories) state[fmt::format("{}.{}", steps.size(), name)] = x;
    steps.push_back(slot.steps);
  }
  state["steps"] = tensor(steps);
  return state;
}

void Optimizer::load_state_dict(const NamedTensors& state) {
  check(state.contains("steps") && state.at("steps").shape() == Shape{std::ssize(slots_)},
        "optimizer: this is not the state of {} parameters", slots_.size());
  std::vector<Slot> loaded;
  for (const int64_t steps : state.at("steps").to_vector<int64_t>()) {
    const std::string prefix = fmt::format("{}.", loaded.size());
    Slot slot{slots_[loaded.size()].parameter, steps};
    for (auto it = state.lower_bound(prefix); it != state.end() && it->first.starts_with(prefix);
         ++it) {
      check(it->second.shape() == slot.parameter.shape(),
            "optimizer: {} is {}, and its parameter {}", it->first, it->second.shape(),
            slot.parameter.shape());
      assign(slot.memory(it->first.substr(prefix.size())), it->second);
    }
    loaded.push_back(std::move(slot));
  }
  slots_ = std::move(loaded);
}

void Optimizer::set_learning_rate(double rate) {
  check(std::isfinite(rate) && rate >= 0, "optimizer: the learning rate cannot be {}", rate);
  learning_rate_ = rate;
}

void Optimizer::set_momentum(double momentum) {
  check(momentum >= 0 && momentum < 1,
        "optimizer: the momentum (beta1) must be at least 0 and under 1, not {}", momentum);
  momentum_ = momentum;
}

}  // namespace wick::optim
