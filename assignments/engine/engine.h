#pragma once

#include <memory>
#include <utility>

namespace wick::assignment {

/// What is in it is up to you: define it in engine.cpp. The tests never look inside.
struct Node;

/// A number that remembers how it was computed. It is a handle: a copy is the same value, with the
/// same gradient. Assigning to a handle points it at another value, and changes no value.
class Value {
 public:
  /// A new leaf, whose gradient is 0. This also turns the 2 of `2 * x` into a Value.
  Value(double number = 0);

  double number() const;

  /// The sum of what `backward` has added to this leaf since it was made or cleared. Only leaves
  /// keep a gradient: on the result of an op, both of these throw a `wick::Error`.
  double grad() const;
  void clear_grad() const;

  // For your own code.
  explicit Value(std::shared_ptr<Node> node) : node_(std::move(node)) {}
  const std::shared_ptr<Node>& node() const { return node_; }

 private:
  std::shared_ptr<Node> node_;
};

// The ops. Their numbers are those of `double` and <cmath>, infinities and NaN included. A result
// is never a leaf, and stays usable when the handles of its inputs have gone.

Value operator+(const Value& a, const Value& b);
Value operator-(const Value& a, const Value& b);
Value operator*(const Value& a, const Value& b);
Value operator/(const Value& a, const Value& b);
Value operator-(const Value& x);

Value exp(const Value& x);
Value log(const Value& x);

/// Far from 0 the slope is 0, not NaN.
Value tanh(const Value& x);

/// The greater of x and 0. The slope at 0 is 0. For a NaN it may give NaN or 0.
Value relu(const Value& x);

/// With a whole exponent x may be negative, and with one of 0, 1, 2, ... it may be 0 as well: all
/// derivatives are finite there. `pow(x, 0)` is 1 for every x, so its slope is 0.
Value pow(const Value& x, double exponent);

/// Adds d result / d leaf to the gradient of each leaf that `result` was computed from. If `result`
/// is a leaf itself, that is 1. The graph stays as it is: it can be walked again, and built on.
void backward(const Value& result);

/// d result / d input, as a Value that can be differentiated in its turn, by this function or by
/// `backward`. `input` need not be a leaf. The derivative is 1 if it is `result` itself, and 0 if
/// `result` was not computed from it. No leaf's gradient changes.
///
/// Only the paths through `input` count: with h = 2 * x, the derivative of h + x by h is 1. The
/// Value that is returned may be a leaf or not, as you choose.
Value derivative(const Value& result, const Value& input);

}  // namespace wick::assignment
