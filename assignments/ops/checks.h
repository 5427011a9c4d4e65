// What the tests of this assignment share.
#pragma once

#include <algorithm>
#include <cmath>

#include "assignments/kit/test.h"
#include "autograd/backward.h"
#include "autograd/gradcheck.h"
#include "autograd/ops/shape.h"
#include "ops.h"
#include "tensor/random.h"

namespace wick::assignment {

using Tensors = std::vector<Tensor>;
using Op = std::function<Tensor(const Tensors&)>;

/// `result` must be one step from the leaves that it was computed from.
inline void expect_one_node(const Tensor& result, const Tensors& leaves) {
  expect(result.node() != nullptr, "the result has no node. Return what record() returns");
  for (const autograd::Edge& edge : result.node()->edges) {
    const auto is_its_input = [&](const Tensor& leaf) { return leaf.node() == edge.input; };
    expect(std::ranges::any_of(leaves, is_its_input),
           "the op should be one node, but its '{}' comes from a '{}'. Call record() once, and "
           "give wrt() the op's own input",
           result.node()->name, edge.input->name);
  }
}

/// The gradient of each input, when `arriving` is that of the result.
inline Tensors gradients_of(const Op& op, Tensors inputs, const Tensor& arriving) {
  for (Tensor& input : inputs) input = with_grad(input);
  const Tensor result = op(inputs);
  expect_shape("the result", result, arriving.shape());
  expect_one_node(result, inputs);
  backward(result, arriving);
  for (Tensor& input : inputs) input = grad_of(input);
  return inputs;
}

/// Compares the gradients with what a small nudge to each element does to the op's own result.
inline void check_gradients(const Op& op, const Tensors& inputs) {
  gradients_of(op, inputs, ones_like(op(inputs)));
  gradcheck(op, inputs);
}

}  // namespace wick::assignment
