#include <cfloat>
#include <cmath>

#include "tests/support.h"

namespace wick::test {
namespace {

TEST_CASE("functions treat huge, tiny and non-finite numbers as the C library does",
          "[autograd][devices]") {
  const std::vector<float> values = {0,     -0.0f,   1e-40f,   1e-20f,   -1e-4f,    0.12f, -1,
                                     88.5f, 89,      -87,      -104,     200,       -200,  5e4f,
                                     3e9f,  FLT_MAX, -FLT_MAX, INFINITY, -INFINITY, NAN};
  using Pair = std::pair<Tensor (*)(const Tensor&), float (*)(float)>;
  on_every_device([&](Device device) {
    int function = 0;
    for (const auto& [op, formula] :
         std::vector<Pair>{{exp, expf},
                           {log, logf},
                           {sqrt, sqrtf},
                           {sin, sinf},
                           {cos, cosf},
                           {tanh, tanhf},
                           {erf, erff},
                           {round, rintf},
                           {floor, floorf},
                           {abs, fabsf},
                           {sigmoid, [](float x) { return 1 / (1 + expf(-x)); }}}) {
      CAPTURE(function++);
      std::vector<float> expected = values;
      std::ranges::transform(values, expected.begin(), formula);
      CHECK_CLOSE(op(to(tensor(values), device)), tensor(expected), 1e-6);
    }
  });
}

TEST_CASE("pow agrees with the C library, also for negative bases", "[autograd][devices]") {
  const std::vector<float> values = {0,    1e-40f, 1e-20f, 0.5f, 1,  1.0001f, 2,        3,  37,
                                     3e9f, -0.5f,  -1,     -2,   -3, -80,     INFINITY, NAN};
  on_every_device([&](Device device) {
    for (const float base : values) {
      // Whole vectors of one pair, so that no unusual neighbour sends them the slow way.
      const Tensor exponents = expand(unsqueeze(to(tensor(values), device), 1), {17, 16});
      const std::vector<float> found = select(pow(base, exponents), 1, 0).to_vector();
      for (size_t i = 0; i < values.size(); ++i) {
        const float expected = powf(base, values[i]);
        const float unit = std::isnormal(expected) ? expected : 1;
        CAPTURE(base, values[i]);
        CHECK_CLOSE(std::vector<double>{found[i] / unit}, {expected / unit}, 1e-6);
      }
    }
  });
}

TEST_CASE("log and pow keep their digits over the whole range of floats", "[autograd][devices]") {
  on_every_device([](Device device) {
    // Bases near 1 take large exponents, which magnify any error in the logarithm.
    const Tensor logs = cat({rand({1000}) * 188 - 100, randn({1000}) * 0.2});
    const Tensor x = exp(logs);
    const Tensor y = (rand({2000}) * 160 - 80) / logs;
    const std::vector<double> xs = x.to_vector<double>();
    const std::vector<double> ys = y.to_vector<double>();
    std::vector<double> logarithms = log(to(x, device)).to_vector<double>();
    std::vector<double> powers = pow(to(x, device), to(y, device)).to_vector<double>();
    for (size_t i = 0; i < xs.size(); ++i) {
      logarithms[i] /= std::log(xs[i]);
      powers[i] /= std::pow(xs[i], ys[i]);
    }
    CHECK_CLOSE(logarithms, std::vector<double>(xs.size(), 1), 2e-7);
    CHECK_CLOSE(powers, std::vector<double>(xs.size(), 1), 3e-7);
  });
}

TEST_CASE("whole powers of whole numbers are exact on the CPU", "[autograd][devices]") {
  on_every_device([](Device device) {
    if (device != Device::cpu) return;
    const Tensor x = arange(128) + 1;
    CHECK_CLOSE(pow(x, 2), x * x, 0);
    CHECK_CLOSE(pow(-x, 3), -x * x * x, 0);
    CHECK_CLOSE(pow(x * x, 0.5), x, 0);
    CHECK(pow(2, x - 1).to_vector()[127] == 0x1p127f);
  });
}

TEST_CASE("a float that no integer can hold becomes 0", "[autograd][devices]") {
  on_every_device([](Device device) {
    const Tensor x = tensor({-2.9, 2.9, 0x1p62, 0x1p63, -INFINITY, NAN, -0x1p40}, {7}, device);
    CHECK(to(x, DType::i64).to_vector<int64_t>() ==
          std::vector<int64_t>{-2, 2, int64_t{1} << 62, 0, 0, 0, -(int64_t{1} << 40)});
  });
}

TEST_CASE("a result is permuted as its operands are", "[autograd][devices]") {
  on_every_device([](Device device) {
    const Tensor x = permute(randn({3, 40, 50}, device), {2, 0, 1});
    const Tensor dense = contiguous(x);
    CHECK((x * x + ones({40}, x.options())).strides() == x.strides());
    CHECK(to(x, DType::bf16).strides() == x.strides());
    CHECK((x + dense).is_contiguous());
    CHECK_CLOSE(x * x, dense * dense, 0);
    CHECK_CLOSE(x + dense, dense * 2, 0);
    CHECK_CLOSE(sum(x, {0, 1}), sum(dense, {0, 1}), 1e-5);
    for (const int axis : {0, 1, 2}) CHECK_CLOSE(argmax(x, axis), argmax(dense, axis), 0);
  });
}

TEST_CASE("NaN is never hidden", "[autograd][devices]") {
  on_every_device([](Device device) {
    const Tensor x = ones({100}, {.device = device});
    assign(select(x, 0, 41), NAN);
    for (const Tensor& result :
         {amax(x), amin(x), sum(relu(x)), sum(maximum(2, x)), sum(minimum(x, 2)),
          amax(slice(x, 0, 40, 43)), sum(clamp(x, 0, 1)), select(softmax(x), 0, 0),
          sum(linear(x, ones({2, 100}, x.options()), {}, Activation::relu))}) {
      CHECK(std::isnan(result.item()));
    }
    CHECK(argmax(x).item<int>() == 41);
    CHECK(amax(where(x == x, INFINITY, -INFINITY)).item() == INFINITY);
    CHECK(sum(x != x).item<int>() == 1);
  });
}

TEST_CASE("softmax and cross-entropy survive large and masked logits", "[autograd][devices]") {
  on_every_device([](Device device) {
    const Tensor logits = with_grad(tensor({1e4, 1e4, -INFINITY}, {1, 3}, device));
    CHECK_CLOSE(softmax(logits), tensor({0.5, 0.5, 0}, {1, 3}));
    const Tensor loss = cross_entropy(logits, zeros({1}, {DType::i64, device}));
    CHECK_CLOSE(loss, full({}, std::log(2)));
    backward(loss);
    CHECK_CLOSE(grad_of(logits), tensor({-0.5, 0.5, 0}, {1, 3}));
  });
}

TEST_CASE("attention passes over keys that score minus infinity", "[autograd][devices]") {
  on_every_device([](Device device) {
    const Tensor qkv = ones({40, 3}, {.device = device});
    assign(slice(select(qkv, 1, 1), 0, 0, 32), -INFINITY);
    CHECK_CLOSE(attention({qkv, {40}}, {}), ones({40, 1}));
  });
}

// With equal keys, each result is the mean of the values, and so each value's gradient is 1.
TEST_CASE("attention over several tiles averages equal keys", "[autograd][devices][sanitize]") {
  on_every_device([](Device device) {
    const Tensor values = with_grad(reshape(arange(70, {.device = device}), {70, 1}));
    const Tensor out = attention({cat({ones({70, 2}, values.options()), values}, 1), {70}}, {});
    backward(sum(out));
    CHECK_CLOSE(out, full({70, 1}, 34.5));
    CHECK_CLOSE(grad_of(values), ones({70, 1}));
  });
}

TEST_CASE("comparisons and steps lose no digits to another dtype", "[autograd]") {
  CHECK((full({1}, 0.1, {DType::f16}) == 0.1).item<int>() == 1);
  CHECK((full({1}, 0.1, {DType::bf16}) <= 0.1).item<int>() == 1);
  CHECK(ceil(round(floor(tensor<int64_t>({16'777'217})))).item<int>() == 16'777'217);
}

TEST_CASE("with every label ignored the loss is NaN and the gradient zero", "[autograd][devices]") {
  on_every_device([](Device device) {
    const Tensor logits = with_grad(randn({2, 3}, device));
    const Tensor loss = cross_entropy(logits, full({2}, -100, {DType::i64, device}));
    CHECK(std::isnan(loss.item()));
    backward(loss);
    CHECK_CLOSE(grad_of(logits), zeros({2, 3}), 0);
  });
}

TEST_CASE("ties share a gradient, and powers of zero have one", "[autograd]") {
  const Tensor x = with_grad(tensor({2, 2, 0}));
  backward(amax(x) + sum(maximum(x, 2)) + sum(pow(x, 0)) + sum(pow(x, 2)));
  CHECK_CLOSE(grad_of(x), tensor({5, 5, 0}));
}

TEST_CASE("a long sum and a norm with a large mean keep their digits", "[autograd]") {
  CHECK_CLOSE(mean(full({1 << 25}, 0.1)), full({}, 0.1), 1e-6);
  CHECK_CLOSE(layer_norm(tensor({1e4 - 1, 1e4 + 1}), ones({2}), zeros({2})), tensor({-1, 1}));
  CHECK(mean(full({1000}, 1000, {DType::f16})).item() == 1000);
}

}  // namespace
}  // namespace wick::test
