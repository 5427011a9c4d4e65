#include "autograd/graph.h"

#include <unordered_map>

#include "autograd/watcher.h"

namespace wick {
namespace autograd {

// Left to itself, each node would destroy its input from inside its own destructor, and a long
// chain would overflow the stack. So the inputs that die with this node are taken apart here.
Node::~Node() {
  std::vector<Edge> dying = std::move(edges);
  while (!dying.empty()) {
    const std::shared_ptr<Node> input = std::move(dying.back().input);
    dying.pop_back();
    if (input.use_count() != 1) continue;
    for (Edge& edge : input->edges) dying.push_back(std::move(edge));
    input->edges.clear();
  }
}

// Kahn's algorithm: count each node's users, then list a node once all of them are listed.
std::vector<std::shared_ptr<Node>> topological_order(const std::shared_ptr<Node>& root) {
  std::unordered_map<const Node*, int64_t> users;
  for (std::vector<const Node*> unvisited{root.get()}; !unvisited.empty();) {
    const Node* node = unvisited.back();
    unvisited.pop_back();
    for (const Edge& edge : node->edges) {
      if (users[edge.input.get()]++ == 0) unvisited.push_back(edge.input.get());
    }
  }

  std::vector<std::shared_ptr<Node>> order{root};
  for (size_t next = 0; next < order.size(); ++next) {
    for (const Edge& edge : order[next]->edges) {
      if (--users[edge.input.get()] == 0) order.push_back(edge.input);
    }
  }
  return order;
}

const std::shared_ptr<Node>& node_of(const Tensor& x) {
  check(x.untracked_by() == nullptr,
        "a gradient would be lost: this tensor comes from a raw {} of one that needs a gradient. "
        "Use the op of that name, give the gradient with record(), or detach() the input",
        x.untracked_by());
  return x.node();
}

}  // namespace autograd

namespace {

// The node goes on a handle of its own, because an op may return its input as it is.
Tensor with_new_node(const Tensor& x, std::string_view name) {
  Tensor out = x.detach();
  out.node() = std::make_shared<autograd::Node>();
  out.node()->name = name;
  out.node()->shape = out.shape();
  return out;
}

autograd::Node& leaf_node(std::string_view op, const Tensor& leaf) {
  check(leaf.node() != nullptr && leaf.node()->is_leaf,
        "{}: only a tensor made by with_grad(), such as a parameter, keeps a gradient", op);
  return *leaf.node();
}

}  // namespace

Tensor record(std::string_view name, const Tensor& result, std::vector<autograd::Edge> edges) {
  Watcher::tell(Pass::forward, name, result);
  std::erase_if(edges, [](const autograd::Edge& edge) { return edge.input == nullptr; });
  if (edges.empty() || !is_floating(result.dtype())) return result;
  Tensor out = with_new_node(result, name);
  out.node()->edges = std::move(edges);
  return out;
}

Saved::Saved(const Tensor& x) {
  if (NoGrad::is_active() || !x.defined()) return;
  tensor_ = x.detach();
  version_ = x.version();
}

const Tensor& Saved::operator*() const {
  check(tensor_.version() == version_,
        "a tensor of shape {} that its gradient needs was changed in place after the forward pass",
        tensor_.shape());
  return tensor_;
}

Tensor with_grad(const Tensor& x, std::string_view name) {
  check(is_floating(x.dtype()), "with_grad: a tensor of dtype {} has no gradient: only floats do",
        x.dtype());
  check(!is_tracked(x),
        "with_grad: the tensor is in a graph already, and a new leaf would cut it: detach() it "
        "first");
  Tensor leaf = with_new_node(x, name);
  leaf.node()->is_leaf = true;
  return leaf;
}

Tensor grad_of(const Tensor& leaf) { return leaf_node("grad_of", leaf).grad; }

void set_grad(const Tensor& leaf, const Tensor& grad) {
  if (grad.defined()) {
    check(grad.shape() == leaf.shape(), "set_grad: a gradient of shape {} does not fit {}",
          grad.shape(), leaf.shape());
    check_dtype("set_grad", "gradient", grad, leaf.dtype());
    check_same_device("set_grad", leaf, grad);
  }
  leaf_node("set_grad", leaf).grad = grad.defined() ? grad.detach() : Tensor();
}

}  // namespace wick
