#include "optim/sgd.h"

#include "tensor/map.h"

namespace wick::optim {

SGD::SGD(std::vector<Tensor> parameters, SGDOptions options)
    : Optimizer(std::move(parameters), options.lr, options.momentum), options_(options) {
  check(options.weight_decay >= 0, "SGD: the weight decay cannot be {}", options.weight_decay);
}

void SGD::update(const std::vector<Slot*>& slots) {
  for (Slot* slot : slots) update_one(*slot);
}

// add_scaled(a, b, s) is a + s * b in one pass over memory.
void SGD::update_one(Slot& slot) const {
  const Tensor& parameter = slot.parameter;
  Tensor direction = slot.grad();
  if (options_.weight_decay != 0)
    direction = raw::map(Formula::add_scaled, direction, parameter, options_.weight_decay);
  if (momentum() != 0) {
    const Tensor& velocity = slot.memory("velocity");
    raw::map_into(velocity, Formula::add_scaled, direction, velocity, momentum());
    direction = options_.nesterov ? raw::map(Formula::add_scaled, direction, velocity, momentum())
                                  : velocity;
  }
  raw::map_into(parameter, Formula::add_scaled, parameter, direction, -learning_rate());
}

}  // namespace wick::optim
