// The decoder's parts, and weights that stay as a file has them.
#include <numeric>

#include "nn/nn.h"
#include "nn/packing.h"
#include "nn/prune/threshold.h"
#include "nn/prune/wanda.h"
#include "nn/quant/narrow_linear.h"
#include "nn/stored_linear.h"
#include "nn/without_weights.h"
#include "tests/support.h"

namespace wick::test {
namespace {

std::vector<double> product_in_double(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  const auto xs = x.to_vector<double>();
  const auto weights = weight.to_vector<double>();
  const auto biases = bias.to_vector<double>();
  const int64_t inputs = weight.size(1);
  std::vector<double> out;
  for (int64_t row = 0; row < x.size(0); ++row) {
    for (int64_t o = 0; o < weight.size(0); ++o) {
      out.push_back(std::inner_product(&weights[o * inputs], &weights[o * inputs] + inputs,
                                       &xs[row * inputs], biases[o]));
    }
  }
  return out;
}

TEST_CASE("stored weights of every dtype, dense or sparse, multiply as their values do",
          "[nn][devices][sanitize]") {
  on_every_device([](Device device) {
    for (const DType dtype : {DType::f16, DType::bf16, DType::f32, DType::i8}) {
      for (const int64_t inputs : {8, 37, 72, 96}) {
        for (const bool sparse : {false, true}) {
          CAPTURE(dtype, inputs, sparse);
          // The first row is empty and the last is full, up to the very end of the values.
          const Tensor kept = rand({5, inputs}) < unsqueeze(linspace(0, 1, 5), 1);
          const Tensor weight = to(randn({5, inputs}) * 20 * kept, dtype);
          const Tensor bias = randn({5});
          NamedTensors stored =
              sparse ? nn::to_sparse_tensors("weight", weight) : NamedTensors{{"weight", weight}};
          stored["bias"] = bias;
          const Tensor scale = dtype == DType::i8 ? rand({5, 1}) : ones({5, 1});
          if (dtype == DType::i8) stored["weight_scale"] = scale;

          const auto layer = nn::linear_from(stored);
          layer->to(device);
          for (const int64_t rows : {1, 6}) {
            const Tensor x = randn({rows, inputs}) / 20;
            CHECK_CLOSE((*layer)(to(x, device)).to_vector<double>(),
                        product_in_double(x, to(weight, DType::f32) * scale, bias), 1e-5);
          }
        }
      }
    }
  });
}

TEST_CASE("codes in groups multiply as their values do in wide rows too",
          "[nn][devices][sanitize]") {
  on_every_device([](Device device) {
    for (const nn::quant::WeightFormat format :
         {nn::quant::WeightFormat{8, 32, false}, {4, 32}, {4, 64, false}}) {
      nn::Linear dense(1120, 3);
      dense.to(device);
      nn::quant::NarrowLinear layer(dense, format);
      const Tensor x = randn({2, 1120}, device);
      CHECK_CLOSE(layer(x).to_vector<double>(), product_in_double(x, layer.weight(), layer.bias()),
                  1e-5);
    }
  });
}

TEST_CASE("a weight that is widened in several parts gives one result", "[nn]") {
  const Tensor weight = to(randn({700, 4096}) / 64, DType::bf16);
  const Tensor bias = randn({700});
  const Tensor x = randn({5, 4096});
  CHECK_CLOSE((*nn::linear_from({{"weight", weight}, {"bias", bias}}))(x).to_vector<double>(),
              product_in_double(x, weight, bias), 1e-4);
  const nn::quant::NarrowLinear codes(nn::quant::narrowed(weight, {8}));
  CHECK_CLOSE(codes.weight(), to(weight, DType::f32), 5e-4);
}

TEST_CASE("stored tensors that do not fit together are refused", "[nn]") {
  const Tensor codes = ones({2, 64}, {DType::i8});
  CHECK_FAILS(nn::linear_from({{"weight", codes}}), "need scales");
  CHECK_FAILS(nn::linear_from({{"weight", codes}, {"weight_scale", ones({2, 4})}}), "weight_scale");
  CHECK_FAILS(nn::linear_from({{"weight", codes}, {"weight_scale", ones({1, 1})}}), "weight_scale");
  CHECK_FAILS(nn::linear_from({{"weight", ones({2, 8})}, {"lora", ones({1})}}), "lora");
  NamedTensors sparse = nn::to_sparse_tensors("weight", ones({2, 8}, {DType::f16}));
  sparse["weight_values"] = slice(sparse["weight_values"], 0, 1);
  CHECK_FAILS(nn::linear_from(sparse), "asks for 16 values");
}

TEST_CASE("a threshold zeroes exactly what sorting would", "[nn]") {
  manual_seed(3);
  for (const DType dtype : {DType::f16, DType::bf16, DType::f32}) {
    // Rounding makes ties, and there are zeros already.
    const std::vector<Tensor> weights = {to(round(randn({40, 30}) * 9) / 7, dtype),
                                         transpose(to(randn({7, 50}), dtype))};
    const auto all = cat({flatten(weights[0]), flatten(weights[1])}).to_vector<double>();
    std::vector<size_t> order(all.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t i) { return std::abs(all[i]); });

    for (const int64_t count : {0, 1, 200, 775, 1549, 1550}) {
      CAPTURE(dtype, count);
      std::vector<double> expected = all;
      for (int64_t i = 0; i < count; ++i) expected[order[i]] = 0;
      nn::prune::Threshold threshold = nn::prune::find_threshold(weights, count);
      const Tensor first = without_smallest(weights[0], threshold);
      const Tensor second = without_smallest(weights[1], threshold);
      CHECK(first.dtype() == dtype);
      CHECK(cat({flatten(first), flatten(second)}).to_vector<double>() == expected);
    }
    CHECK_FAILS(nn::prune::find_threshold({to(tensor({1, NAN}), dtype)}, 1), "not finite");
  }
}

TEST_CASE("ties are shared out exactly over a matrix of several pieces", "[nn]") {
  const Tensor weight = ones({9, 1 << 20}, {DType::f16});
  nn::prune::Threshold threshold = nn::prune::find_threshold({weight}, 5'000'001);
  const Tensor pruned = flatten(without_smallest(weight, threshold));
  CHECK(nn::count_parameters(slice(pruned, 0, 0, 5'000'001)).nonzero == 0);
  CHECK(nn::count_parameters(pruned).nonzero == weight.numel() - 5'000'001);
}

TEST_CASE("Wanda keeps a small weight on a large input, row by row", "[nn]") {
  const Tensor weight = tensor({4, -3, 2, 1, 40, 30, -20, 10}, {2, 4});
  CHECK_CLOSE(nn::prune::keep_most_used(weight, {}, 4, 2),
              tensor({4, -3, 0, 0, 40, 30, 0, 0}, {2, 4}), 0);
  CHECK_CLOSE(nn::prune::keep_most_used(weight, tensor({1, 1, 1, 100}), 4, 2),
              tensor({4, 0, 0, 1, 40, 0, 0, 10}, {2, 4}), 0);
}

const nn::DecoderOptions kSmall{.vocab_size = 20,
                                .width = 16,
                                .layers = 2,
                                .heads = 4,
                                .kv_heads = 2,
                                .head_size = 8,
                                .ffn_width = 24,
                                .max_length = 12};

TEST_CASE("calibration finds the norms of a layer's inputs", "[nn]") {
  nn::Decoder model(kSmall);
  const Sequences ids(tensor<int64_t>({1, 2, 3, 4, 5, 6, 7}), {3, 4});
  const auto norms = nn::prune::Calibration(model, ids).input_norms(1);
  const auto parts = model.blocks()[1]->named_modules();
  const std::map<std::string, nn::Child*> named(parts.begin(), parts.end());
  const Tensor x = (*named.at("norm1"))((*model.blocks()[0])(ids.with(model.embed(ids, 0))));
  CHECK(norms.size() == 4);
  CHECK_CLOSE(norms.at(named.at("attention.qkv_proj")), sqrt(sum(square(x), 0)));
  CHECK(named.at("attention.qkv_proj")->as<nn::Linear>() != nullptr);
}

TEST_CASE("a decoder's sequences do not see each other, and cannot outgrow it", "[nn]") {
  nn::Decoder model(kSmall);
  const Tensor both = model(Sequences(tensor<int64_t>({1, 2, 3, 4, 5}), {3, 0, 2}));
  CHECK_CLOSE(slice(both, 0, 3), model(Sequences(tensor<int64_t>({4, 5}), {2})));
  CHECK_FAILS(model(zeros({1, 13}, {DType::i64})), "positions for 12");
}

TEST_CASE("ChatGLM3-6B has 6,243,584,000 parameters, and can be laid out without them", "[nn]") {
  const int64_t before = kernels::memory_statistics(Device::cpu).bytes_in_use;
  const nn::WithoutWeights without_weights;
  const nn::Decoder model({});
  int64_t count = 0;
  for (const Tensor& x : model.parameters()) count += x.numel();
  CHECK(count == 6'243'584'000);
  CHECK(kernels::memory_statistics(Device::cpu).bytes_in_use - before < 10 << 20);
}

}  // namespace
}  // namespace wick::test
