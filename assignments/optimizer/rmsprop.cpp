#include "rmsprop.h"

#include <cmath>

#include "assignments/kit/todo.h"
#include "autograd/ops/arithmetic.h"
#include "autograd/ops/unary.h"

namespace wick::assignment {

RMSprop::RMSprop(std::vector<Tensor> parameters, RMSpropOptions options)
    : Optimizer(std::move(parameters), options.lr, options.momentum), options_(options) {
  todo("the check of RMSprop's options");
}

void RMSprop::update(const std::vector<Slot*>& /*slots*/) { todo("RMSprop::update"); }

}  // namespace wick::assignment
