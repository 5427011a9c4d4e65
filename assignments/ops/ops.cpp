#include "ops.h"

#include "assignments/kit/todo.h"
#include "autograd/graph.h"
#include "autograd/ops/arithmetic.h"
#include "autograd/ops/reduce.h"
#include "autograd/ops/shape.h"
#include "autograd/ops/unary.h"

namespace wick::assignment {

Tensor huber(const Tensor& /*prediction*/, const Tensor& /*target*/, double /*delta*/) {
  todo("huber");
}

Tensor logsumexp(const Tensor& /*x*/, const Axes& /*axes*/, bool /*keepdim*/) { todo("logsumexp"); }

Tensor cumprod(const Tensor& /*x*/, int /*axis*/) { todo("cumprod"); }

}  // namespace wick::assignment
