#include "engine.h"

#include <array>
#include <cmath>
#include <vector>

#include "kernels/runtime/error.h"

namespace wick::assignment {

enum class Op { leaf, add, subtract, multiply, divide, exp, log, tanh, relu, pow };

// A node names its op, and holds no slopes. So it never points to itself, and one rule for each op
// serves both walks.
struct Node {
  using Pointer = std::shared_ptr<Node>;

  Op op = Op::leaf;
  double number = 0;
  double exponent = 0;  ///< of `pow`
  double grad = 0;      ///< of a leaf
  int input_count = 0;
  std::array<Pointer, 2> inputs;

  // These serve one walk at a time.
  int waiting_uses = 0;  ///< 0 between walks
  size_t place = 0;      ///< in the walk's order

  ~Node();
};

// An input that dies with this node first hands over its own inputs, so that its destructor finds
// nothing to do.
Node::~Node() {
  if (input_count == 0) return;
  std::vector<Pointer> dying;
  const auto take_inputs = [&](Node& node) {
    while (node.input_count > 0) dying.push_back(std::move(node.inputs[--node.input_count]));
  };
  take_inputs(*this);
  while (!dying.empty()) {
    const Pointer input = std::move(dying.back());
    dying.pop_back();
    if (input.use_count() == 1) take_inputs(*input);
  }
}

namespace {

Value result_of(Op op, double number, const Value& a) {
  Value result(number);
  Node& node = *result.node();
  node.op = op;
  node.inputs[node.input_count++] = a.node();
  return result;
}

Value result_of(Op op, double number, const Value& a, const Value& b) {
  Value result = result_of(op, number, a);
  Node& node = *result.node();
  node.inputs[node.input_count++] = b.node();
  return result;
}

Node& leaf_of(const Value& value) {
  check(value.node()->op == Op::leaf, "only a leaf keeps a gradient, and this is an op's result");
  return *value.node();
}

/// A node as a `double`, or as a `Value` whose arithmetic is recorded.
template <class Number>
Number as(const Node::Pointer& node) {
  if constexpr (std::is_same_v<Number, Value>) {
    return Value(node);
  } else {
    return node->number;
  }
}

/// The derivative of `node` by its input number `which`.
template <class Number>
Number slope(const Node::Pointer& node, int which) {
  using std::pow;
  const auto input = [&](int i) { return as<Number>(node->inputs[i]); };
  const double n = node->exponent;
  switch (node->op) {
    case Op::leaf: break;
    case Op::add: return 1;
    case Op::subtract: return which == 0 ? 1 : -1;
    case Op::multiply: return input(1 - which);
    case Op::divide: return (which == 0 ? 1 : -as<Number>(node)) / input(1);
    case Op::exp: return as<Number>(node);
    case Op::log: return 1 / input(0);
    case Op::tanh: return 1 - pow(as<Number>(node), 2);
    case Op::relu: return node->number > 0 ? 1 : 0;
    case Op::pow: return n == 0 ? 0 : n * pow(input(0), n - 1);
  }
  return 0;
}

void count_uses(Node& root) {
  for (std::vector<Node*> unvisited = {&root}; !unvisited.empty();) {
    const Node& node = *unvisited.back();
    unvisited.pop_back();
    for (int i = 0; i < node.input_count; ++i) {
      Node& input = *node.inputs[i];
      if (input.waiting_uses++ == 0) unvisited.push_back(&input);
    }
  }
}

/// `root` and all that it was computed from, each node after all of its uses.
std::vector<Node::Pointer> uses_first(const Node::Pointer& root) {
  count_uses(*root);
  std::vector<Node::Pointer> order = {root};
  for (size_t place = 0; place < order.size(); ++place) {
    Node& node = *order[place];
    node.place = place;
    for (int i = 0; i < node.input_count; ++i) {
      if (--node.inputs[i]->waiting_uses == 0) order.push_back(node.inputs[i]);
    }
  }
  return order;
}

/// The derivative of the first node by each. They are kept apart from the graph, so that the next
/// walk starts from zeros.
template <class Number>
std::vector<Number> gradients_of(const std::vector<Node::Pointer>& order) {
  std::vector<Number> gradients(order.size(), 0);
  gradients[0] = 1;
  for (const Node::Pointer& node : order) {
    for (int i = 0; i < node->input_count; ++i) {
      Number& sum = gradients[node->inputs[i]->place];
      sum = sum + gradients[node->place] * slope<Number>(node, i);
    }
  }
  return gradients;
}

}  // namespace

Value::Value(double number) : node_(std::make_shared<Node>()) { node_->number = number; }
double Value::number() const { return node_->number; }
double Value::grad() const { return leaf_of(*this).grad; }
void Value::clear_grad() const { leaf_of(*this).grad = 0; }

Value operator+(const Value& a, const Value& b) {
  return result_of(Op::add, a.number() + b.number(), a, b);
}

Value operator-(const Value& a, const Value& b) {
  return result_of(Op::subtract, a.number() - b.number(), a, b);
}

Value operator*(const Value& a, const Value& b) {
  return result_of(Op::multiply, a.number() * b.number(), a, b);
}

Value operator/(const Value& a, const Value& b) {
  return result_of(Op::divide, a.number() / b.number(), a, b);
}

Value operator-(const Value& x) { return -1 * x; }

Value exp(const Value& x) { return result_of(Op::exp, std::exp(x.number()), x); }
Value log(const Value& x) { return result_of(Op::log, std::log(x.number()), x); }
Value tanh(const Value& x) { return result_of(Op::tanh, std::tanh(x.number()), x); }
Value relu(const Value& x) { return result_of(Op::relu, x.number() < 0 ? 0 : x.number(), x); }

Value pow(const Value& x, double exponent) {
  Value result = result_of(Op::pow, std::pow(x.number(), exponent), x);
  result.node()->exponent = exponent;
  return result;
}

void backward(const Value& result) {
  const std::vector<Node::Pointer> order = uses_first(result.node());
  const std::vector<double> gradients = gradients_of<double>(order);
  for (const Node::Pointer& node : order) {
    if (node->op == Op::leaf) node->grad += gradients[node->place];
  }
}

Value derivative(const Value& result, const Value& input) {
  const std::vector<Node::Pointer> order = uses_first(result.node());
  // If this walk has not met the input, its place is that of an earlier one.
  const size_t place = input.node()->place;
  if (place >= order.size() || order[place] != input.node()) return 0;
  return gradients_of<Value>(order)[place];
}

}  // namespace wick::assignment
