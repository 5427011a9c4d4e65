#include <algorithm>

#include "checks.h"

using namespace wick;
using namespace wick::assignment;

namespace {

/// The formula in plain loops, one token and one head at a time.
std::vector<double> reference(const Problem& problem) {
  const auto [batch, length, heads, size, window] = problem.sizes;
  const std::vector<double> q = problem.q.to_vector<double>();
  const std::vector<double> k = problem.k.to_vector<double>();
  const std::vector<double> v = problem.v.to_vector<double>();
  const std::vector<double> slopes = problem.slopes.to_vector<double>();
  const int64_t width = heads * size;

  std::vector<double> out(q.size());
  for (int64_t own = 0; own < std::ssize(q); own += size) {
    std::vector<double> scores(std::min(own / width % length + 1, window));  // by distance
    for (int64_t back = 0; back < std::ssize(scores); ++back) {
      for (int64_t d = 0; d < size; ++d) scores[back] += q[own + d] * k[own - back * width + d];
      scores[back] = scores[back] / std::sqrt(size) - slopes[own / size % heads] * back;
    }
    const double largest = std::ranges::max(scores);
    double total = 0;
    for (const double score : scores) total += std::exp(score - largest);
    for (int64_t back = 0; back < std::ssize(scores); ++back) {
      const double weight = std::exp(scores[back] - largest) / total;
      for (int64_t d = 0; d < size; ++d) out[own + d] += weight * v[own - back * width + d];
    }
  }
  return out;
}

void check_result(Attend attend, const Problem& problem) {
  const Tensor out = problem.run(attend);
  expect_shape("the result", out, problem.shape);
  expect_close("the result", out, reference(problem), 1e-4);
}

void check_awkward_inputs(Attend attend) {
  for (const int64_t length : {1, 2, 7, 33, 131}) {
    for (const int64_t window : {1, 2, 6, 7, 8, 32, 1'000'000'000})
      check_result(attend, Problem({.batch = 2, .length = length, .heads = 3, .window = window}));
  }
  {
    Problem problem({.batch = 2, .length = 9, .window = 4});
    const Given given("with slopes of 0, and values that are not contiguous");
    problem.slopes = zeros({2});
    problem.v = transpose(randn({2, 6, 9}));
    check_result(attend, problem);
  }
  Problem problem({.length = 11, .window = 3});
  const Given given("with scores of about 1e30");
  problem.q = problem.q * 1e15;
  problem.k = problem.k * 1e15;
  check_result(attend, problem);
}

void check_refusals(Attend attend) {
  const Tensor x = randn({2, 4, 6});
  const Tensor slopes = ones({2});
  const Tensor matrix = randn({4, 6});
  expect_refusal("a window of 0", [&] { attend(x, x, x, slopes, 0); });
  expect_refusal("a window of -1", [&] { attend(x, x, x, slopes, -1); });
  expect_refusal("4 heads in a width of 6", [&] { attend(x, x, x, ones({4}), 2); });
  expect_refusal("slopes of shape [2, 1]", [&] { attend(x, x, x, ones({2, 1}), 2); });
  expect_refusal("inputs with two axes", [&] { attend(matrix, matrix, matrix, slopes, 2); });
  expect_refusal("keys of another batch", [&] { attend(x, randn({1, 4, 6}), x, slopes, 2); });
  expect_refusal("values of another length", [&] { attend(x, x, randn({2, 5, 6}), slopes, 2); });
}

void check_on_sim(Attend attend) {
  Problem problem({.length = 3, .window = 2});
  const Given given("on sim");
  for (Tensor* x : {&problem.q, &problem.k, &problem.v, &problem.slopes}) *x = to(*x, Device::sim);
  const Tensor out = problem.run(attend);
  expect(out.device() == Device::sim, "the result is on {}", out.device());
  expect_close("the result", out, reference(problem), 1e-4);
}

}  // namespace

TEST("slopes and bias at other sizes") {
  const auto check_exponents = [](std::vector<double> exponents) {
    const Given given("with {} heads", exponents.size());
    for (double& exponent : exponents) exponent = -exponent;
    expect_close("log2 of the slopes", log(alibi_slopes(std::ssize(exponents))) / std::log(2),
                 exponents);
  };
  check_exponents({8});
  check_exponents({4, 8, 2});
  check_exponents({2, 4, 6, 8, 1, 3, 5});
  check_exponents({1, 2, 3, 4, 5, 6, 7, 8, 0.5, 1.5, 2.5, 3.5});
  check_exponents({0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8, 0.25});

  const double x = -INFINITY;
  expect_close("the bias of one token", local_bias(tensor({1, 2}), 1, 5), {0, 0});
  expect_close("the bias for a window of 1", local_bias(ones({1}), 2, 1), {0, x, x, 0});
  expect_close("the bias for a slope of 0", local_bias(zeros({1}), 2, 2), {0, x, 0, 0});
  expect_close("the bias for a long window", local_bias(ones({1}), 3, 100),
               {0, x, x, -1, 0, x, -2, -1, 0});
}

TEST("masked: awkward inputs, and gradients") {
  check_awkward_inputs(masked_attention);
  check_gradients(masked_attention, {.batch = 2, .length = 4, .size = 2, .window = 3});
}

TEST("blocked: awkward inputs") { check_awkward_inputs(blocked_attention); }

TEST("blocked: gradients") {
  check_gradients(blocked_attention, {.length = 7, .size = 2, .window = 3});
  check_gradients(blocked_attention, {.batch = 2, .length = 2, .size = 2, .window = 5});
  check_reach(blocked_attention, 11, 5);
}

TEST("blocked: memory at an odd length") {
  check_memory({.length = 3001, .size = 4, .window = 23});
  check_memory({.batch = 2, .length = 1001, .heads = 1, .size = 8, .window = 7});
}

TEST("refusals, and another device") {
  expect_refusal("alibi_slopes(0)", [] { alibi_slopes(0); });
  expect_refusal("a bias of length 0", [] { local_bias(ones({2}), 0, 2); });
  expect_refusal("a bias with a window of 0", [] { local_bias(ones({2}), 3, 0); });
  expect_refusal("a bias for slopes of shape [2, 1]", [] { local_bias(ones({2, 1}), 3, 2); });
  for (const Attend attend : {masked_attention, blocked_attention}) {
    const Given given("in {}_attention", attend == masked_attention ? "masked" : "blocked");
    check_refusals(attend);
    check_on_sim(attend);
  }
}
