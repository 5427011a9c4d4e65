#include "lion.h"

#include <cmath>

#include "assignments/kit/todo.h"
#include "autograd/ops/arithmetic.h"
#include "autograd/ops/reduce.h"
#include "autograd/ops/unary.h"

namespace wick::assignment {

Lion::Lion(std::vector<Tensor> parameters, LionOptions options)
    : Optimizer(std::move(parameters), options.lr, options.beta1), options_(options) {
  todo("the check of Lion's options");
}

void Lion::update(const std::vector<Slot*>& /*slots*/) { todo("Lion::update"); }

}  // namespace wick::assignment
