#include "checks.h"

using namespace wick::assignment;

namespace {

/// Two inputs, four hidden units of four parameters each, and one output.
Value network(const std::vector<Value>& parameters, double x, double y) {
  Value output = 0;
  for (size_t unit = 0; unit < parameters.size(); unit += 4) {
    const Value* own = &parameters[unit];
    output = output + own[3] * tanh(own[0] * x + own[1] * y + own[2]);
  }
  return output;
}

Value loss_on_exclusive_or(const std::vector<Value>& parameters) {
  Value loss = 0;
  for (const int x : {0, 1}) {
    for (const int y : {0, 1}) loss = loss + pow(network(parameters, x, y) - (x ^ y), 2);
  }
  return loss;
}

}  // namespace

TEST("the numbers of the ops") {
  const Value a = 3;
  const Value b = -2;
  expect_close("3 + -2", (a + b).number(), 1);
  expect_close("3 - -2", (a - b).number(), 5);
  expect_close("3 * -2", (a * b).number(), -6);
  expect_close("3 / -2", (a / b).number(), -1.5);
  expect_close("-3", (-a).number(), -3);
  expect_close("exp(3)", exp(a).number(), std::exp(3), 1e-12);
  expect_close("log(3)", log(a).number(), std::log(3), 1e-12);
  expect_close("tanh(-2)", tanh(b).number(), std::tanh(-2), 1e-12);
  expect_close("relu(3)", relu(a).number(), 3);
  expect_close("relu(-2)", relu(b).number(), 0);
  expect_close("pow(-2, 3)", pow(b, 3).number(), -8);
}

TEST("the slope of each op") {
  for (const double at : {0.7, -1.3}) {
    check_gradients(
        "a + b", [](auto& a, auto& b) { return a + b; }, at, 2.5);
    check_gradients(
        "a - b", [](auto& a, auto& b) { return a - b; }, at, 2.5);
    check_gradients(
        "a * b", [](auto& a, auto& b) { return a * b; }, at, 2.5);
    check_gradients(
        "a / b", [](auto& a, auto& b) { return a / b; }, at, 2.5);
    check_gradients(
        "-a", [](auto& a, auto&) { return -a; }, at, 2.5);
    check_gradients(
        "exp(a) + log(b)", [](auto& a, auto& b) { return exp(a) + log(b); }, at, 2.5);
    check_gradients(
        "tanh(a)", [](auto& a, auto&) { return tanh(a); }, at, 2.5);
    check_gradients(
        "relu(a)", [](auto& a, auto&) { return relu(a); }, at, 2.5);
    check_gradients(
        "pow(a, 3)", [](auto& a, auto&) { return pow(a, 3); }, at, 2.5);
    check_gradients(
        "pow(b, -0.5)", [](auto&, auto& b) { return pow(b, -0.5); }, at, 2.5);
  }
}

TEST("a value with several uses") {
  const Value w = 2;
  const Value x = 3;
  const Value h = w * x;
  backward(h + h * h);
  const Given given("for h + h * h, where h = w * x has three uses and must wait for them all");
  expect_close("the gradient of w", w.grad(), 39);
  expect_close("the gradient of x", x.grad(), 26);
}

TEST("gradients add up until they are cleared") {
  const Value x = 3;
  expect_close("a new leaf's gradient", x.grad(), 0);
  backward(x * x);
  backward(5 * x);
  expect_close("the gradient at 3, after backward of x * x and of 5 * x,", x.grad(), 11);
  x.clear_grad();
  expect_close("a cleared gradient", x.grad(), 0);
  expect_refusal("grad() of x * x", [&] { (x * x).grad(); });
  expect_refusal("clear_grad() of x * x", [&] { (x * x).clear_grad(); });
}

TEST("a network learns exclusive or") {
  std::vector<Value> parameters(16);
  for (size_t i = 0; i < parameters.size(); ++i) parameters[i] = std::sin(i * i + 1);
  for (int step = 0; step < 200; ++step) {
    backward(loss_on_exclusive_or(parameters));
    // A value never changes, so each parameter is replaced by a new leaf.
    for (Value& parameter : parameters) parameter = parameter.number() - 0.05 * parameter.grad();
  }
  const double loss = loss_on_exclusive_or(parameters).number();
  expect(loss < 0.01, "after 200 steps the loss is {:.4g}, but should be below 0.01", loss);
}

TEST("backward through a chain of 100,000 ops") {
  on_small_stack([] {
    const Value x = 1;
    // It is never destroyed, so that only `backward` can overflow the stack here.
    static Value& sum = *new Value(x);
    for (int i = 0; i < 100'000; ++i) sum = sum + x;
    backward(sum);
    expect_close("the gradient of x + x + ... + x", x.grad(), 100'001, 0);
  });
}

TEST("derivatives of derivatives") {
  const Value x = 2;
  const Value first = derivative(x * x * x, x);
  expect_close("the first derivative of x * x * x at 2", first.number(), 12);
  const Value second = derivative(first, x);
  expect_close("the second", second.number(), 12);
  expect_close("the third", derivative(second, x).number(), 6);
  expect_close("x.grad(), which `derivative` leaves alone,", x.grad(), 0);
}
