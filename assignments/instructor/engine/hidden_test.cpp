#include <malloc.h>

#include "checks.h"

using namespace wick::assignment;

namespace {

/// Forty steps, each on two earlier values that the seed picks. The numbers stay near 1.
Value tangle(const Value& a, const Value& b, uint32_t seed) {
  const auto below = [&](size_t count) {
    seed = seed * 1'664'525 + 1'013'904'223;
    return (seed >> 16) % count;
  };
  std::vector<Value> values = {a, b};
  for (int step = 0; step < 40; ++step) {
    const Value x = values[values.size() - 1 - below(2)];
    const Value y = values[below(values.size())];
    switch (below(5)) {
      case 0: values.push_back((x + y) / 2); break;
      case 1: values.push_back(tanh(y - x) + 0.5); break;
      case 2: values.push_back(x * exp(-(y * y)) + 0.5); break;
      case 3: values.push_back(y / (1 + pow(x, 2))); break;
      default: values.push_back(log(1 + x * x + relu(y + 10) / 10));
    }
  }
  return values[41] + values[40] * values[20];
}

void expect_slope(const std::string& what, const std::function<Value(const Value&)>& function,
                  double at, double number, double slope) {
  const Given given("for {} at {}", what, at);
  const Value x = at;
  const Value result = function(x);
  expect_close("the number", result.number(), number);
  backward(result);
  expect_close("the gradient", x.grad(), slope);
}

void expect_derivatives(const std::string& what, const std::function<Value(const Value&)>& function,
                        double at, const std::vector<double>& derivatives) {
  const Given given("for {} at {}", what, at);
  const Value x = at;
  Value result = function(x);
  for (size_t i = 0; i < derivatives.size(); ++i) {
    result = derivative(result, x);
    expect_close(fmt::format("derivative number {}", i + 1), result.number(), derivatives[i]);
  }
}

/// The same number, by twice as many paths at each level, of unequal lengths.
Value diamonds(Value x, int levels) {
  const Value half = 0.5;
  for (int level = 0; level < levels; ++level) x = (x + relu(x)) * half;
  return x;
}

int64_t bytes_in_use() {
  const auto heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

/// The first calls may fill a pool or a cache. The later ones must give back what they take.
void expect_no_leak(const std::string& what, const std::function<void()>& call) {
  for (int i = 0; i < 10; ++i) call();
  const int64_t before = bytes_in_use();
  for (int i = 0; i < 300; ++i) call();
  const int64_t growth = bytes_in_use() - before;
  expect(growth < 16'000, "{} 300 times left {} more bytes in use", what, growth);
}

Value every_op(const Value& a, const Value& b) {
  return exp(-a) * tanh(a - b) + log(b) / pow(relu(b), 2);
}

}  // namespace

TEST("tangled graphs") {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const auto function = [&](const Value& a, const Value& b) { return tangle(a, b, seed); };
    check_gradients(fmt::format("graph {}", seed), function, 0.8, -0.6);
  }
  const Value x = 3;
  backward(diamonds(x, 100));
  expect_close("the gradient through 100 diamonds", x.grad(), 1);
}

TEST("slopes at awkward places") {
  expect_slope(
      "relu(x)", [](auto& x) { return relu(x); }, 0, 0, 0);
  expect_slope(
      "tanh(x)", [](auto& x) { return tanh(x); }, 1000, 1, 0);
  expect_slope(
      "tanh(x)", [](auto& x) { return tanh(x); }, -1000, -1, 0);
  expect_slope(
      "pow(x, 0)", [](auto& x) { return pow(x, 0); }, 0, 1, 0);
  expect_slope(
      "pow(x, 1)", [](auto& x) { return pow(x, 1); }, 0, 0, 1);
  expect_slope(
      "pow(x, 2)", [](auto& x) { return pow(x, 2); }, 0, 0, 0);
  expect_slope(
      "pow(x, -2)", [](auto& x) { return pow(x, -2); }, -2, 0.25, 0.25);
  expect_slope(
      "x * 5", [](auto& x) { return x * 5; }, 0, 0, 5);
  expect_slope(
      "x / 4", [](auto& x) { return x / 4; }, 0, 0, 0.25);
  expect_slope(
      "x - x", [](auto& x) { return x - x; }, 3, 0, 0);
  expect_slope(
      "x / x", [](auto& x) { return x / x; }, 3, 1, 0);
  expect_slope(
      "x itself", [](auto& x) { return x; }, 3, 3, 1);
}

TEST("graphs that are walked again or share nodes") {
  const Value w = 2;
  const Value x = 3;
  const Value h = w * x;
  const Value loss = h + h * h;
  const Value unused = exp(h) * loss;
  backward(loss);
  backward(loss);
  expect_close("the gradient after two walks of one graph", w.grad(), 78);

  w.clear_grad();
  backward(h);
  expect_close("the gradient from a value inside a graph that was walked", w.grad(), 3);
  expect_close("the gradient of a leaf that was not cleared", x.grad(), 54);

  w.clear_grad();
  backward(loss * h);
  expect_close("the gradient of a graph that is built on a walked one", w.grad(), 360);
  backward(w);
  expect_close("the gradient after backward of the leaf itself", w.grad(), 361);
}

TEST("deep graphs are destroyed") {
  on_small_stack([] {
    const Value x = 1;
    const Value kept = x * x * x;
    const std::vector<std::function<Value(const Value&)>> steps = {
        [&](const Value& last) { return last + x; }, [&](const Value& last) { return x * last; },
        [](const Value& last) { return last * last; }, [](const Value& last) { return tanh(last); },
        [](const Value& last) { return diamonds(last, 1); }};
    for (const auto& step : steps) {
      Value chain = kept;
      for (int i = 0; i < 10'000; ++i) chain = step(chain);
    }
    backward(kept);
    expect_close("the gradient of a value that the destroyed graphs used", x.grad(), 3);
  });
}

TEST("no memory is leaked") {
  const Value a = 0.5;
  const Value b = 2;
  expect_no_leak("making a graph", [&] { every_op(a, b); });
  expect_no_leak("making and walking a graph", [&] { backward(every_op(a, b)); });
}

TEST("higher derivatives of every op") {
  expect_derivatives("1 - x * x", [](auto& x) { return 1 - x * x; }, 3, {-6, -2, 0, 0});
  expect_derivatives("x / (x + 1)", [](auto& x) { return x / (x + 1); }, 1, {0.25, -0.25, 0.375});
  expect_derivatives("exp(-x * 2)", [](auto& x) { return exp(-x * 2); }, 0, {-2, 4, -8});
  expect_derivatives("log(x)", [](auto& x) { return log(x); }, 2, {0.5, -0.25, 0.25});
  expect_derivatives("tanh(x)", [](auto& x) { return tanh(x); }, 0, {1, 0, -2});
  expect_derivatives("relu(x * x - 1)", [](auto& x) { return relu(x * x - 1); }, 2, {4, 2, 0});
  expect_derivatives("relu(x * x - 1)", [](auto& x) { return relu(x * x - 1); }, 0.5, {0, 0});
  expect_derivatives("pow(x, 0.5)", [](auto& x) { return pow(x, 0.5); }, 4, {0.25, -0.03125});
  expect_derivatives("pow(x, 2)", [](auto& x) { return pow(x, 2); }, 0, {0, 2, 0, 0});

  const auto slope_in_a = [](const Value& a, const Value& b) {
    return derivative(every_op(a, b), a);
  };
  check_gradients("a derivative by a", slope_in_a, 0.5, 2);
}

TEST("derivative by any value, in any graph") {
  const Value x = 3;
  const Value other = 4;
  const Value h = 2 * x;
  backward(h * other);
  expect_close("the derivative of h * h + x by h, at 6,", derivative(h * h + x, h).number(), 12);
  expect_close("the derivative of h by itself", derivative(h, h).number(), 1);
  expect_close("the derivative by a leaf that is not used", derivative(h * h, other).number(), 0);
  expect_close("the derivative of x by h = 2 * x", derivative(x, h).number(), 0);
  expect_close("the gradient that x had before", x.grad(), 8);

  expect_no_leak("taking a derivative", [&] { derivative(exp(x) / tanh(other * x), x); });
  on_small_stack([&] {
    expect_close("the derivative through 3,000 diamonds", derivative(diamonds(x, 3000), x).number(),
                 1);
  });
}
