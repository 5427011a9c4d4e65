#include "autograd/backward.h"

#include <unordered_map>

#include "autograd/watcher.h"
#include "tensor/reduce.h"

namespace wick {
namespace {

using autograd::Edge;
using autograd::Node;

/// Follows one edge, and gives the gradient the shape and dtype of the input.
Tensor pass_along(const Node& node, const Edge& edge, const Tensor& grad) {
  const Watcher::Pause pause;  // the ops inside a gradient count as part of it
  try {
    Tensor result = edge.gradient(grad);
    check(result.device() == edge.options.device, "the gradient is on {} and its input on {}",
          result.device(), edge.options.device);
    // An element that broadcasting used several times gets the sum of all those gradients.
    if (result.shape() != edge.input->shape)
      result = raw::reduce_to(Formula::add, result, edge.input->shape, edge.options.dtype);
    return raw::to(result, edge.options.dtype);
  } catch (const Error& error) {
    fail("backward of {}: {}", node.name, error.what());
  }
}

bool can_overwrite(const Tensor& x) { return x.is_sole_owner() && x.is_contiguous(); }

void accumulate(Tensor& total, Tensor grad) {
  if (!total.defined()) {
    total = std::move(grad);
  } else if (can_overwrite(total)) {
    total += grad;
  } else {
    total = raw::map(Formula::add, total, grad);
  }
}

}  // namespace

void backward(const Tensor& loss) {
  check(loss.numel() == 1,
        "backward: a tensor of shape {} is not one number: take its sum or mean, or pass its "
        "gradient",
        loss.shape());
  backward(loss, ones_like(loss));
}

void backward(const Tensor& result, const Tensor& grad) {
  check(result.requires_grad(),
        "backward: this {} tensor depends on nothing that needs a gradient. Was it computed in a "
        "NoGrad scope, or from tensors without with_grad()?",
        result.dtype());
  check(grad.shape() == result.shape(), "backward: a gradient of shape {} does not fit {}",
        grad.shape(), result.shape());
  check_same_device("backward", result, grad);

  const auto order = autograd::topological_order(autograd::node_of(result));
  for (const auto& node : order) {
    check(!node->walked,
          "backward: called twice on one graph. The first call freed what {} had saved: run the "
          "forward pass again",
          node->name);
  }

  // In this order a node's gradient is complete, summed over all its users, before it is passed on.
  const NoGrad no_grad;
  std::unordered_map<const Node*, Tensor> gradients;
  gradients[order.front().get()] = raw::to(grad.detach(), result.dtype());
  for (const auto& node : order) {
    Tensor total = std::move(gradients[node.get()]);
    if (node->is_leaf) {
      // Optimizers change a gradient in place, so no two leaves may share one.
      accumulate(node->grad,
                 node->grad.defined() || can_overwrite(total) ? total : raw::clone(total));
      continue;
    }
    node->walked = true;
    for (const Edge& edge : std::exchange(node->edges, {})) {
      Tensor& sum = gradients[edge.input.get()];
      accumulate(sum, pass_along(*node, edge, total));
      Watcher::tell(Pass::backward, node->name, sum);
    }
  }
}

}  // namespace wick
