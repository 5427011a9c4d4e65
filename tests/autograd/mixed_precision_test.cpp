// bf16 against the double-precision references. The inputs are rounded to bf16 beforehand, so what
// is left is the rounding of results: 2^-9 of each.
#include "autograd/graph.h"
#include "nn/nn.h"
#include "tests/autograd/reference.h"
#include "tests/support.h"

namespace wick::test {
namespace {

namespace ref = reference;

constexpr double kRounding = 0x1p-8;

Tensor random_bf16(const Shape& shape, Device device) {
  return to(to(2 * rand(shape) - 1, DType::bf16), device);
}

ref::Array array_of(const Tensor& x) { return {x.shape(), x.to_vector<double>()}; }

/// Like `on_every_device`, and on the GPU with and without tensor cores.
void on_every_kind_of_core(const std::function<void(Device)>& body) {
  on_every_device([&](Device device) {
    body(device);
    if (device == Device::cpu) return;
    set_tensor_cores(device, !uses_tensor_cores(device));
    INFO("tensor cores: " << uses_tensor_cores(device));
    body(device);
    set_tensor_cores(device, !uses_tensor_cores(device));
  });
}

TEST_CASE("bf16 products of any layout have f32 sums", "[autograd][devices][sanitize]") {
  on_every_kind_of_core([](Device device) {
    std::vector<Shape> sizes = {{1, 1, 1}, {7, 19, 33}, {50, 136, 72}};
    if (device != Device::sim)
      sizes.insert(sizes.end(), {{53, 1701, 65}, {200, 256, 136}, {136, 2056, 72}});
    for (const Shape& size : sizes) {
      for (const int layout : {0, 1, 2, 3}) {
        CAPTURE(size, layout);
        const auto make = [&](int64_t rows, int64_t columns, bool transposed) {
          return transposed ? transpose(random_bf16({columns, rows}, device))
                            : random_bf16({rows, columns}, device);
        };
        const Tensor a = make(size[0], size[1], layout % 2 == 1);
        const Tensor b = make(size[1], size[2], layout >= 2);
        const Tensor product = matmul(a, b);
        CHECK(product.dtype() == DType::bf16);
        CHECK_CLOSE(product.to_vector<double>(), ref::matmul(array_of(a), array_of(b)).values,
                    kRounding);
      }
    }
  });
}

TEST_CASE("tall sums, which have a GPU kernel of their own", "[autograd][devices][sanitize]") {
  on_every_device([](Device device) {
    const Tensor x = random_bf16({2, 300, 32}, device);
    const Tensor expected = sum(transpose(to(to(x, Device::cpu), DType::f32)), 2);
    CHECK_CLOSE(sum(x, 1), expected, kRounding);
    CHECK_CLOSE(sum(to(x, DType::f32), 1), expected);
  });
}

// On cuda this is enough work for cuBLAS, which rounds before the bias is added.
TEST_CASE("a larger bf16 layer agrees with f32", "[autograd][devices]") {
  const Device device = gpu == Device::cuda ? gpu : Device::cpu;
  const Tensor x = random_bf16({70, 64}, device);
  const Tensor weight = random_bf16({1031, 64}, device) / 4;
  const Tensor bias = randn({1031}, device);
  const auto wide = [](const Tensor& any) { return to(to(any, Device::cpu), DType::f32); };
  CHECK_CLOSE(linear(x, weight, bias, Activation::gelu),
              linear(wide(x), wide(weight), wide(bias), Activation::gelu), 3 * kRounding);
}

TEST_CASE("under Autocast, linear gives bf16, and its weights get f32 gradients",
          "[autograd][devices][sanitize]") {
  on_every_kind_of_core([](Device device) {
    const Tensor x = with_grad(random_bf16({67, 40}, device));
    const Tensor weight = with_grad(to(random_bf16({35, 40}, device), DType::f32));
    const Tensor bias = with_grad(randn({35}, device));
    const Tensor grad = random_bf16({67, 35}, device);
    CHECK_FAILS(linear(x, weight, bias), "use an Autocast scope");

    const Autocast autocast(DType::bf16);
    const ref::Array products = ref::matmul(array_of(x), ref::transposed(array_of(weight)));
    const auto activate = [](double product, double b, double) { return ref::gelu(product + b); };
    const Tensor out = linear(x, weight, bias, Activation::gelu);
    CHECK(out.dtype() == DType::bf16);
    CHECK_CLOSE(out.to_vector<double>(),
                ref::elementwise({products, array_of(bias)}, activate).values, kRounding);

    backward(linear(x, weight, bias), grad);
    CHECK(grad_of(weight).dtype() == DType::f32);
    CHECK_CLOSE(grad_of(weight).to_vector<double>(),
                ref::matmul(ref::transposed(array_of(grad)), array_of(x)).values, 1e-5);
    CHECK_CLOSE(grad_of(bias), sum(to(grad, DType::f32), 0));
    CHECK_CLOSE(grad_of(x).to_vector<double>(),
                ref::matmul(array_of(grad), array_of(weight)).values, kRounding);
  });
}

// The f32 gradients are checked against finite differences in the table of ops.
TEST_CASE("bf16 attention agrees with the reference, and its gradient with that of f32",
          "[autograd][devices][sanitize]") {
  struct Setting {
    std::vector<int64_t> lengths;
    AttentionOptions options;
    int64_t head_size;
  };
  on_every_kind_of_core([](Device device) {
    std::vector<Setting> settings = {
        {{3, 0, 9}, {4, 2, false}, 5}, {{67}, {1, 1, true}, 16}, {{35}, {1, 1, false}, 72}};
    if (device != Device::sim)
      settings.insert(settings.end(), {{{131, 64}, {2, 1, false}, 64}, {{150}, {2, 2, true}, 128}});
    for (const Setting& s : settings) {
      const auto [heads, kv_heads, causal] = s.options;
      CAPTURE(s.lengths, heads, s.head_size, causal);
      const int64_t tokens = sum(tensor(s.lengths)).item<int64_t>();
      const Tensor qkv =
          with_grad(2 * random_bf16({tokens, (heads + 2 * *kv_heads) * s.head_size}, device));
      const Tensor out = attention({qkv, s.lengths}, s.options);
      CHECK(out.dtype() == DType::bf16);
      CHECK_CLOSE(out.to_vector<double>(),
                  ref::attention(array_of(qkv), s.lengths, heads, *kv_heads, causal).values,
                  2 * kRounding);

      const Tensor grad = random_bf16(out.shape(), device);
      const Tensor wide = with_grad(to(to(qkv.detach(), Device::cpu), DType::f32));
      backward(out, grad);
      backward(attention({wide, s.lengths}, s.options), to(grad, Device::cpu));
      CHECK_CLOSE(grad_of(qkv), grad_of(wide), 4 * kRounding);
    }
  });
}

TEST_CASE("the other fused ops read and write bf16 as if it had been converted",
          "[autograd][devices][sanitize]") {
  using Op = std::function<Tensor(const Tensor&)>;
  on_every_device([](Device device) {
    const Tensor weight = randn({37}, device);
    const Tensor labels = arange(5, {DType::i64, device});
    const std::vector<Op> ops = {
        [&](const Tensor& x) { return layer_norm(x, weight, weight); },
        [&](const Tensor& x) { return cross_entropy(x, labels, {0.1}) * 100; },
        [&](const Tensor& x) {
          return mean_over_tokens({x, {2, 3}});
        },
        [&](const Tensor& x) { return sum(x, 0); },
        [&](const Tensor& x) { return gelu(x) + to(x, DType::f32); },
        [&](const Tensor& x) { return manual_seed(2), dropout(x, 0.5); }};
    for (const Op& op : ops) {
      CAPTURE(&op - ops.data());
      const Tensor narrow = with_grad(random_bf16({5, 37}, device));
      const Tensor wide = with_grad(to(narrow.detach(), DType::f32));
      const Tensor expected = op(wide);
      const Tensor actual = op(narrow);
      const Tensor grad = random_bf16(expected.shape(), device);
      CHECK_CLOSE(actual, expected, kRounding);
      backward(actual, grad);
      backward(expected, grad);
      CHECK_CLOSE(grad_of(narrow), grad_of(wide), 2 * kRounding);
    }
  });
}

TEST_CASE("in mixed precision, a Transformer's gradients stay near those of f32",
          "[autograd][devices]") {
  on_every_kind_of_core([](Device device) {
    nn::LiteTransformer model(
        {.vocab_size = 9, .width = 16, .layers = 1, .heads = 2, .max_length = 7});
    model.to(device);
    const Sequences ids(arange(9, {DType::i64, device}), {2, 7});
    const auto gradients_in = [&](DType dtype) {
      const Autocast autocast(dtype);
      backward(cross_entropy(model(ids), ones({2}, {DType::i64, device})));
      NamedTensors gradients;
      for (const auto& [name, parameter] : model.named_parameters()) {
        gradients[name] = to(grad_of(parameter), Device::cpu);
        set_grad(parameter, {});
      }
      return gradients;
    };
    const NamedTensors exact = gradients_in(DType::f32);
    for (const auto& [name, gradient] : gradients_in(DType::bf16)) {
      INFO(name);
      const double error = amax(abs(gradient - exact.at(name))).item();
      CHECK(gradient.dtype() == DType::f32);
      CHECK(error > 0);
      CHECK(error < 0.05 * amax(abs(exact.at(name))).item());
    }
  });
}

}  // namespace
}  // namespace wick::test
