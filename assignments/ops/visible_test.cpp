#include "checks.h"

using namespace wick;
using namespace wick::assignment;

TEST("huber: results") {
  const Tensor prediction = tensor({1.5, 0, 4, -9});
  expect_close("with delta 1", huber(prediction, ones({4})), {0.125, 0.5, 2.5, 9.5});
  expect_close("with delta 2", huber(prediction, ones({4}), 2), {0.125, 0.5, 4, 18});

  const Tensor table = huber(tensor({0, 3}, {2, 1}), tensor({0, 1, 2}));
  expect_shape("a column against a row", table, {2, 3});
  expect_close("a column against a row", table, {0, 0.5, 1.5, 2.5, 1.5, 0.5});
}

TEST("huber: gradients") {
  const Op op = [](const Tensors& in) { return huber(in[0], in[1], 2); };
  check_gradients(op, {tensor({1.5, 0, 4, -9}), ones({4})});
  const Given given("for a column against a row");
  check_gradients(op, {tensor({0.5, 3.5}, {2, 1}), tensor({0, 1, 3})});
}

TEST("logsumexp: results") {
  const Tensor x = tensor({1, 2, 3, 0, 0, 0}, {2, 3});
  expect_close("over all axes", logsumexp(x), {3.502335});
  expect_close("over axis 0", logsumexp(x, 0), {1.313262, 2.126928, 3.048587});
  expect_close("over axis -1", logsumexp(x, -1), {3.407606, 1.098612});
  expect_shape("over all axes", logsumexp(x), {});
  expect_shape("over axis -1", logsumexp(x, -1), {2});
  expect_shape("over axis -1, with keepdim", logsumexp(x, -1, true), {2, 1});

  const Tensor far = tensor({1001, 1002, 1003, -1000, -1000, -1000}, {2, 3});
  expect_close("for a row near 1000 and a row of -1000", logsumexp(far, 1), {1003.4076, -998.9014});
}

TEST("logsumexp: gradients") {
  // In a square table, a gradient that is spread along the wrong axis still has the right shape.
  const Tensor x = randn({3, 3});
  for (const int axis : {0, 1}) {
    for (const bool keepdim : {true, false}) {
      const Given given("over axis {} of [3, 3], with keepdim {}", axis, keepdim);
      check_gradients([&](const Tensors& in) { return logsumexp(in[0], axis, keepdim); }, {x});
    }
  }
}

TEST("cumprod: results") {
  const Tensor x = tensor({1, 2, 3, 4, 5, 6}, {2, 3});
  expect_shape("along axis 0", cumprod(x, 0), {2, 3});
  expect_close("along axis 0", cumprod(x, 0), {1, 2, 3, 4, 10, 18});
  expect_close("along axis -1", cumprod(x, -1), {1, 2, 6, 4, 20, 120});
  expect_close("along axis 1 of the transpose", cumprod(transpose(x), 1), {1, 4, 2, 10, 3, 18});
}

TEST("cumprod: gradients without zeros") {
  const Tensor x = tensor({1.5, -0.5, 2, 0.7, 1.2, -1}, {2, 3});
  for (const int axis : {0, 1}) {
    const Given given("along axis {} of [2, 3]", axis);
    check_gradients([&](const Tensors& in) { return cumprod(in[0], axis); }, {x});
  }
}

TEST("cumprod: the gradient with a zero") {
  const Op op = [](const Tensors& in) { return cumprod(in[0], 0); };
  expect_close("the gradient for 2 3 0 4", gradients_of(op, {tensor({2, 3, 0, 4})}, ones({4}))[0],
               {4, 2, 30, 0});
}
