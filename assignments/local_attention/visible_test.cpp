#include "checks.h"

using namespace wick;
using namespace wick::assignment;

namespace {

void check_example(Attend attend) {
  const Tensor q = tensor({2, 0, 0, 2, 0, 0}, {1, 3, 2});
  const Tensor k = tensor({0, 1, 1, 0, 1, 1}, {1, 3, 2});
  const Tensor v = tensor({10, 0, 0, 10, 5, 5}, {1, 3, 2});
  const Tensor out = attend(q, k, v, tensor({0.5}), 2);
  expect_shape("the example", out, {1, 3, 2});
  expect_close("the example", out, {10, 0, 7.13862, 2.86138, 3.11230, 6.88770});
}

void check_forms_agree(Sizes sizes) {
  const Problem problem(sizes);
  const Tensor out = problem.run(blocked_attention);
  expect_shape("blocked_attention", out, problem.shape);
  expect_close("blocked_attention, against your masked_attention", out,
               problem.run(masked_attention).to_vector<double>(), 1e-4);
}

}  // namespace

TEST("the slopes") {
  expect_shape("4 heads", alibi_slopes(4), {4});
  expect_close("4 heads", alibi_slopes(4), {1. / 4, 1. / 16, 1. / 64, 1. / 256});
  expect_close("6 heads", alibi_slopes(6), {1. / 4, 1. / 16, 1. / 64, 1. / 256, 1. / 2, 1. / 8});
}

TEST("the bias") {
  const double x = -INFINITY;
  const Tensor bias = local_bias(tensor({0.5, 2}), 3, 2);
  expect_shape("the bias", bias, {2, 3, 3});
  expect_close("head 0", select(bias, 0, 0), {0, x, x, -0.5, 0, x, x, -0.5, 0});
  expect_close("head 1", select(bias, 0, 1), {0, x, x, -2, 0, x, x, -2, 0});
}

TEST("masked: the example") { check_example(masked_attention); }

TEST("masked: each head keeps to its own columns") {
  const Problem problem({.batch = 2, .length = 5, .heads = 3, .size = 4, .window = 3});
  const Tensor out = problem.run(masked_attention);
  expect_shape("the result", out, problem.shape);
  for (int head = 0; head < 3; ++head) {
    const Given given("head {}, against a call with only its columns and its slope", head);
    const auto own = [&](const Tensor& x) { return slice(x, 2, 4 * head, 4 * head + 4); };
    const Tensor alone = masked_attention(own(problem.q), own(problem.k), own(problem.v),
                                          slice(problem.slopes, 0, head, head + 1), 3);
    expect_close("its columns (check the transposes, and what is under the root)", own(out),
                 alone.to_vector<double>(), 1e-4);
  }
}

TEST("masked: a token sees its window and nothing else") { check_reach(masked_attention, 7, 3); }

TEST("blocked: a length that the window divides") {
  check_forms_agree({.length = 12, .window = 4});
  check_forms_agree({.batch = 2, .length = 15, .heads = 3, .window = 3});
}

TEST("blocked: a length that the window does not divide") {
  check_example(blocked_attention);
  check_forms_agree({.length = 8, .window = 3});
  check_reach(blocked_attention, 8, 3);
}

TEST("blocked: memory") { check_memory({.length = 1024, .size = 8, .window = 16}); }
