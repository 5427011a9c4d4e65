#include "checks.h"

using namespace wick;
using namespace wick::assignment;

namespace {

using Doubles = std::vector<double>;

/// The same elements with an offset, gaps of NaN, and the first and last axes swapped in memory.
Tensor scattered(const Tensor& x) {
  if (x.rank() == 0) return x;
  const Shape swapped = transpose(x, 0, -1).shape();
  const Tensor room = full(swapped.with(0, 2 * swapped[0] + 1), NAN);
  Tensor view = transpose(slice(room, 0, 1, kEnd, 2), 0, -1);
  assign(view, x);
  return view;
}

struct Reference {
  Shape shape;
  Doubles result;
  std::vector<Doubles> gradients;
};

void expect_as(const Reference& wanted, const Op& op, const Tensors& inputs,
               const Tensor& arriving) {
  const Tensor result = op(inputs);
  expect_shape("the result", result, wanted.shape);
  expect_close("the result", result, wanted.result);

  const Doubles first_input = inputs[0].to_vector<double>();
  const Doubles arrived = arriving.to_vector<double>();
  const Tensors gradients = gradients_of(op, inputs, arriving);
  for (size_t i = 0; i < inputs.size(); ++i)
    expect_close(fmt::format("the gradient of input {}", i), gradients[i], wanted.gradients[i]);
  expect_close("the input afterwards", inputs[0], first_input, 0);
  expect_close("the arriving gradient afterwards", arriving, arrived, 0);
}

/// For each element of the shape `large`, the element of `small` that broadcasting puts there.
std::vector<int64_t> sources(const Shape& small, const Shape& large) {
  return expand(reshape(arange(small.numel()), small), large).to_vector<int64_t>();
}

void check_huber(const Tensor& prediction, const Tensor& target, double delta) {
  const Given given("for {} against {}, with delta {}", prediction.shape(), target.shape(), delta);
  const Shape shape = broadcast_shapes("huber", prediction.shape(), target.shape());
  const Tensor arriving = scattered(randn(shape));
  const Doubles p = prediction.to_vector<double>();
  const Doubles t = target.to_vector<double>();
  const Doubles grad = arriving.to_vector<double>();
  const std::vector<int64_t> in_p = sources(prediction.shape(), shape);
  const std::vector<int64_t> in_t = sources(target.shape(), shape);

  Reference wanted{shape, {}, {Doubles(p.size()), Doubles(t.size())}};
  for (size_t i = 0; i < grad.size(); ++i) {
    const double e = p[in_p[i]] - t[in_t[i]];
    const bool is_near = std::abs(e) <= delta;
    wanted.result.push_back(is_near ? e * e / 2 : delta * (std::abs(e) - delta / 2));
    const double slope = is_near ? e : std::copysign(delta, e);
    wanted.gradients[0][in_p[i]] += grad[i] * slope;
    wanted.gradients[1][in_t[i]] -= grad[i] * slope;
  }
  expect_as(
      wanted, [&](const Tensors& in) { return huber(in[0], in[1], delta); }, {prediction, target},
      arriving);
}

void check_logsumexp(const Tensor& x, const Axes& axes, bool keepdim) {
  const Shape kept = axes.reduce("logsumexp", x.shape(), true);
  const Given given("from {} to {}, with keepdim {}", x.shape(), kept, keepdim);
  const Tensor arriving = scattered(randn(axes.reduce("logsumexp", x.shape(), keepdim)));
  const Doubles values = x.to_vector<double>();
  const Doubles grad = arriving.to_vector<double>();
  const std::vector<int64_t> sum_of = sources(kept, x.shape());

  Doubles totals(kept.numel());
  for (size_t i = 0; i < values.size(); ++i) totals[sum_of[i]] += std::exp(values[i]);
  Reference wanted{arriving.shape(), {}, {{}}};
  for (const double total : totals) wanted.result.push_back(std::log(total));
  for (size_t i = 0; i < values.size(); ++i)
    wanted.gradients[0].push_back(grad[sum_of[i]] * std::exp(values[i]) / totals[sum_of[i]]);
  expect_as(
      wanted, [&](const Tensors& in) { return logsumexp(in[0], axes, keepdim); }, {x}, arriving);
}

/// By the definition: the slope of a product for one factor is the product of the others.
void check_cumprod(const Tensor& x, int axis, const Tensor& arriving) {
  const Given given("along axis {} of {}, with the strides {}", axis, x.shape(), x.strides());
  const Doubles values = x.to_vector<double>();
  const Doubles grad = arriving.to_vector<double>();
  const int64_t stride = contiguous_strides(x.shape())[resolve_axis("cumprod", axis, x.shape())];

  Reference wanted{x.shape(), {}, {Doubles(values.size())}};
  for (int64_t last = 0; last < x.numel(); ++last) {
    const int64_t first = last - last / stride % x.size(axis) * stride;
    const auto product_without = [&](int64_t left_out) {
      double product = 1;
      for (int64_t i = first; i <= last; i += stride) product *= i == left_out ? 1 : values[i];
      return product;
    };
    wanted.result.push_back(product_without(-1));
    for (int64_t i = first; i <= last; i += stride)
      wanted.gradients[0][i] += grad[last] * product_without(i);
  }
  expect_as(
      wanted, [&](const Tensors& in) { return cumprod(in[0], axis); }, {x}, arriving);
}

/// Halves from -1.5 to 1.5, of which one in seven is 0.
Tensor with_zeros(const Shape& shape) {
  std::vector<float> values;
  for (const int64_t i : permutation(shape.numel())) values.push_back((i % 7 - 3) / 2.0);
  return tensor(values, shape);
}

void check_graph_only_when_needed(const Op& op, const Tensor& x) {
  expect(!op({x}).requires_grad(), "the result needs a gradient, though no input does");
  const Tensor leaf = with_grad(x);
  const NoGrad no_grad;
  expect(!op({leaf}).requires_grad(), "the result needs a gradient in a NoGrad scope");
}

void check_overwriting(const Op& op, const Tensor& x, bool of_result) {
  const Tensor arriving = ones_like(op({x}));
  const Doubles wanted = gradients_of(op, {x}, arriving)[0].to_vector<double>();
  const Tensor leaf = with_grad(clone(x));
  const Tensor result = op({leaf});
  assign((of_result ? result : leaf).detach(), 7);
  try {
    backward(result, arriving);
  } catch (const Error&) {
    return;
  }
  expect_close(
      fmt::format("the gradient after the {} was overwritten", of_result ? "result" : "input"),
      grad_of(leaf), wanted);
}

}  // namespace

TEST("huber: any shapes, and errors of any size") {
  check_huber(scattered(randn({2, 3, 4})), scattered(randn({3, 1})), 0.5);
  check_huber(randn({4}), randn({4, 4}), 1.5);
  check_huber(randn({}), randn({5}), 1);
  check_huber(tensor({0, 2, -2, 1e30, -1e30}), zeros({}), 2);

  const Op same_twice = [](const Tensors& in) { return huber(in[0], in[0]); };
  expect_close("the gradient of huber(x, x)", gradients_of(same_twice, {ones({2})}, ones({2}))[0],
               {0, 0});
  const Op of_target = [](const Tensors& in) { return huber(tensor({0.5, 3}), in[0]); };
  expect_close("the gradient when only the target needs one",
               gradients_of(of_target, {zeros({2})}, ones({2}))[0], {-0.5, -1});
}

TEST("logsumexp: any axes and strides") {
  for (const bool keepdim : {false, true}) {
    for (const Axes& axes : {Axes(), Axes(0), Axes(-2), Axes(2), Axes{0, 2}, Axes{-1, 1}}) {
      check_logsumexp(scattered(randn({3, 3, 3})), axes, keepdim);
      check_logsumexp(randn({2, 1, 37}), axes, keepdim);
    }
    check_logsumexp(expand(randn({3}), {2, 3}), 0, keepdim);
    check_logsumexp(randn({}), {}, keepdim);
  }
}

TEST("logsumexp: huge elements") {
  const Op op = [](const Tensors& in) { return logsumexp(in[0], 1); };
  const Tensor x = tensor({1e8, 1e8, -1e30, -1e30, 3e38, -3e38, 50'000, 50'001, 0, -200}, {5, 2});
  expect_as({{5},
             {1e8, -1e30, 3e38, 50'001.313, 0},
             {{0.5, 0.5, 0.5, 0.5, 1, 0, 0.2689414, 0.7310586, 1, 0}}},
            op, {x}, ones({5}));
}

TEST("logsumexp: infinite elements") {
  const Op op = [](const Tensors& in) { return logsumexp(in[0], 1); };
  const Tensor x = tensor(
      {2, -INFINITY, 2, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -500, -INFINITY}, {3, 3});
  expect_as({{3}, {2 + std::log(2), -INFINITY, -500}, {{1, 0, 1, 0, 0, 0, 0, 4, 0}}}, op, {x},
            tensor({2, 3, 4}));
  expect_close("sums with +infinity", op({tensor({1, INFINITY, INFINITY, -INFINITY}, {2, 2})}),
               {INFINITY, INFINITY});
}

TEST("cumprod: any axis and strides, with zeros") {
  for (const int axis : {0, 1, 2, -1, -3}) {
    check_cumprod(with_zeros({3, 5, 4}), axis, scattered(with_zeros({3, 5, 4})));
    check_cumprod(scattered(with_zeros({4, 1, 6})), axis, expand(ones({}), {4, 1, 6}));
    check_cumprod(zeros({2, 0, 3}), axis, zeros({2, 0, 3}));
  }
  check_cumprod(tensor({0, 2, 3, 4, 2, 0, 3, 0, 0, 0, 5, 1, 1, 2, 3, 0}, {4, 4}), 1, ones({4, 4}));
  check_cumprod(expand(tensor({2, -1}), {3, 2}), 0, ones({3, 2}));
}

TEST("cumprod: a length of 200,000") {
  constexpr int kLength = 200'000;
  constexpr int kZeroAt = 150'001;
  std::vector<float> values(kLength, 1);
  values[kZeroAt] = 0;
  // Before the zero, an element is in each product up to the zero. The zero is in all that follow.
  Doubles wanted(kLength, 0);
  for (int i = 0; i < kZeroAt; ++i) wanted[i] = kZeroAt - i;
  wanted[kZeroAt] = kLength - kZeroAt;
  const Op op = [](const Tensors& in) { return cumprod(in[0], 0); };
  expect_close("the gradient", gradients_of(op, {tensor(values)}, ones({kLength}))[0], wanted);
}

TEST("what holds for all three") {
  const Tensor x = tensor({0.5, -0.25, 2, 3, 1, 0.75}, {2, 3});
  const std::map<std::string, Op> ops = {
      {"huber's prediction", [](const Tensors& in) { return huber(in[0], zeros({3})); }},
      {"huber's target", [](const Tensors& in) { return huber(zeros({3}), in[0]); }},
      {"logsumexp", [](const Tensors& in) { return logsumexp(in[0], 1); }},
      {"cumprod", [](const Tensors& in) { return cumprod(in[0], 1); }}};
  for (const auto& entry : ops) {
    const Given given("for {}", entry.first);
    const Op& op = entry.second;
    check_graph_only_when_needed(op, x);
    for (const bool of_result : {false, true}) check_overwriting(op, x, of_result);
    for (const DType dtype : {DType::i64, DType::bf16})
      expect_refusal(fmt::format("the dtype {}", dtype), [&] { op({to(x, dtype)}); });
  }

  expect_refusal("huber of [2, 3] and [2]", [&] { huber(x, zeros({2})); });
  for (const double delta : {0, -1})
    expect_refusal(fmt::format("a delta of {}", delta), [&] { huber(x, x, delta); });
  expect_refusal("logsumexp over axis 2 of a table", [&] { logsumexp(x, 2); });
  expect_refusal("logsumexp over the axes 1 and -1 of a table", [&] { logsumexp(x, {1, -1}); });
  expect_refusal("cumprod along axis -3 of a table", [&] { cumprod(x, -3); });
  expect_refusal("cumprod of a tensor with no axes", [&] { cumprod(ones({}), 0); });
}
