#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tensor/tensor.h"

// Every op leaves a node on its result, with an edge to each input that needs a gradient. An op,
// in the library or in your own file, is one call of `record`:
//
//   Tensor cube(const Tensor& x) {
//     const Tensor v = x.detach();
//     return record("cube", v * v * v,
//                   wrt(x, [x = save(x)](const Tensor& grad) { return grad * 3 * *x * *x; }));
//   }
namespace wick {
namespace autograd {

struct Edge {
  std::shared_ptr<Node> input;
  TensorOptions options;  ///< the input's dtype and device, which its gradient must have
  std::function<Tensor(const Tensor&)> gradient;  ///< from the result's gradient to the input's
};

struct Node {
  std::string name;
  Shape shape;
  std::vector<Edge> edges;
  bool is_leaf = false;
  bool walked = false;  ///< `backward` has been here, and has freed what the edges had saved
  Tensor grad;          ///< a leaf's gradient so far

  ~Node();
};

/// `root` and all that it was computed from, each node before any of its inputs.
std::vector<std::shared_ptr<Node>> topological_order(const std::shared_ptr<Node>& root);

/// The node of a tensor that needs a gradient. Throws if a `raw` function has cut its path.
const std::shared_ptr<Node>& node_of(const Tensor& x);

}  // namespace autograd

/// Whether an op that is called now must record a gradient for `x`.
inline bool is_tracked(const Tensor& x) {
  return !NoGrad::is_active() && x.defined() && x.requires_grad();
}

/// A tensor kept for the backward pass. It is detached, so an op can save its own result without
/// making a cycle, and `*` throws if the elements have been changed since.
class Saved {
 public:
  explicit Saved(const Tensor& x);
  const Tensor& operator*() const;
  const Tensor* operator->() const { return &**this; }

 private:
  Tensor tensor_;
  int64_t version_ = 0;
};

inline Saved save(const Tensor& x) { return Saved(x); }

/// "With respect to `input`": `gradient` maps the result's gradient to the input's. It is kept,
/// with all that it has saved, only if the input needs it. It may return the shape that the input
/// was broadcast to; the engine sums that back.
template <class Gradient>
autograd::Edge wrt(const Tensor& input, Gradient gradient) {
  if (!is_tracked(input)) return {};
  return {autograd::node_of(input), input.options(), std::move(gradient)};
}

/// For an op whose kernel finds the gradients of several inputs at once: `all` returns them as a
/// list, and `jointly(all)[i]` is the gradient function of the ith. Whichever runs first calls it.
class Jointly {
 public:
  using Function = std::function<std::vector<Tensor>(const Tensor&)>;
  explicit Jointly(Function all) : state_(std::make_shared<State>(State{std::move(all), {}})) {}

  auto operator[](size_t input) const {
    return [state = state_, input](const Tensor& grad) {
      if (state->results.empty()) state->results = state->all(grad);
      return std::move(state->results.at(input));
    };
  }

 private:
  struct State {
    Function all;
    std::vector<Tensor> results;
  };
  std::shared_ptr<State> state_;
};
inline Jointly jointly(Jointly::Function all) { return Jointly(std::move(all)); }

/// Returns `result`, tied to its inputs by one `wrt` each.
Tensor record(std::string_view name, const Tensor& result, std::vector<autograd::Edge> edges);

template <std::same_as<autograd::Edge>... Edges>
Tensor record(std::string_view name, const Tensor& result, Edges... edges) {
  std::vector<autograd::Edge> needed;
  ((edges.input ? needed.push_back(std::move(edges)) : void()), ...);
  return record(name, result, std::move(needed));
}

/// The same elements as a leaf of the graph: `backward` will leave a gradient on it.
Tensor with_grad(const Tensor& x, std::string_view name = "");

/// A leaf's gradient. It is not `defined()` until a `backward` has reached the leaf.
Tensor grad_of(const Tensor& leaf);

/// Replaces a leaf's gradient. `{}` removes it.
void set_grad(const Tensor& leaf, const Tensor& grad);

}  // namespace wick
