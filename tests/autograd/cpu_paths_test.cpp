// Inputs that are large enough for the CPU to cut them into strips, tiles and threads.
#include <numeric>

#include "tests/support.h"

namespace wick::test {
namespace {

TEST_CASE("a transposed copy has every element in its place", "[autograd]") {
  for (const DType dtype : {DType::f32, DType::i64, DType::i32}) {
    for (const Shape& shape : {Shape{1, 32, 16}, {3, 37, 53}, {2, 300, 17}, {5, 3, 700}}) {
      CAPTURE(dtype, shape);
      const Tensor x = transpose(reshape(arange(shape.numel(), {dtype}), shape));
      std::vector<int64_t> expected;
      for (int64_t i = 0, area = shape[1] * shape[2]; i < shape.numel(); ++i)
        expected.push_back(i / area * area + i % shape[1] * shape[2] + i % area / shape[1]);
      CHECK(contiguous(x).to_vector<int64_t>() == expected);
      CHECK(abs(x + zeros(x.shape(), {dtype})).to_vector<int64_t>() == expected);
    }
  }
}

TEST_CASE("operands whose rows have different lengths stay in step", "[autograd]") {
  for (const Shape& shape : {Shape{3, 23, 32}, {2, 5, 257}, {2, 3, 2500}, {40, 300, 3}}) {
    CAPTURE(shape);
    const Tensor across = transpose(randn(shape.with(1, shape[2]).with(2, shape[1])));
    const Tensor sliced = slice(randn(shape.with(1, shape[1] + 1)), 1, 1);
    for (const int axis : {0, 1, 2}) {
      const Tensor repeated = randn(shape.with(axis, 1));
      const Tensor out = slice(zeros(shape.with(2, shape[2] + 1)), 2, 1);
      raw::map_into(out, Formula::add_scaled, across, sliced, repeated);
      const auto element = [&](const Tensor& x, int64_t i) {
        const Shape strides = expand(x, shape).strides();
        return static_cast<const float*>(
            x.address())[i / shape[2] / shape[1] * strides[0] +
                         i / shape[2] % shape[1] * strides[1] + i % shape[2] * strides[2]];
      };
      std::vector<double> found;
      std::vector<double> expected;
      for (int64_t i = 0; i < out.numel(); ++i) {
        found.push_back(element(out, i));
        expected.push_back(element(across, i) + element(repeated, i) * element(sliced, i));
      }
      CHECK_CLOSE(found, expected, 1e-6);
    }
  }
}

TEST_CASE("a wide layer on a small batch agrees with plain loops", "[autograd]") {
  constexpr int64_t kDepth = 259, kOutputs = 401;
  const Tensor weight = randn({kOutputs, kDepth});
  const Tensor bias = randn({kOutputs});
  const std::vector<double> w = weight.to_vector<double>();
  const std::vector<double> b = bias.to_vector<double>();
  for (const int64_t rows : {1, 4, 37, 128}) {
    const Tensor x = randn({rows, kDepth}) / 16;
    const std::vector<double> in = x.to_vector<double>();
    std::vector<double> sums;
    for (int64_t r = 0; r < rows; ++r) {
      for (int64_t c = 0; c < kOutputs; ++c)
        sums.push_back(std::inner_product(&in[r * kDepth], in.data() + (r + 1) * kDepth,
                                          &w[c * kDepth], b[c]));
    }
    CHECK_CLOSE(linear(x, weight, bias).to_vector<double>(), sums, 1e-5);
    for (double& sum : sums) sum = std::max(sum, 0.0);
    CHECK_CLOSE(linear(x, weight, bias, Activation::relu).to_vector<double>(), sums, 1e-5);
  }
}

TEST_CASE("the number of threads does not change a single bit", "[autograd]") {
  const auto compute = [](int threads) {
    const int before = thread_count();
    set_thread_count(threads);
    manual_seed(3);
    const Tensor w = with_grad(randn({96, 130}));
    const Tensor hidden = linear(dropout(randn({500, 130}), 0.1), w, {}, Activation::gelu);
    const Tensor mixed = attention({hidden, {200, 300}}, {.heads = 2});
    backward(mean(square(layer_norm(mixed, ones({32}), zeros({32})) - 1)) + sum(sin(mixed)));
    set_thread_count(before);
    return grad_of(w);
  };
  CHECK_CLOSE(compute(1), compute(5), 0);
}

}  // namespace
}  // namespace wick::test
