#include "autograd/graph.h"
#include "nn/nn.h"
#include "tests/support.h"

namespace wick::test {
namespace {

constexpr nn::LiteTransformerOptions kTiny{
    .vocab_size = 11, .width = 8, .layers = 2, .heads = 2, .max_length = 12};

/// Zeros and ones, as positions and norms start, would hide mistakes.
void disturb(const nn::Module& model) {
  const NoGrad no_grad;
  for (const Tensor& parameter : model.parameters()) parameter += 0.3 * randn(parameter.shape());
}

TEST_CASE("decoding with a cache gives the logits of the whole text", "[nn][devices][sanitize]") {
  on_every_device([](Device device) {
    for (const nn::Positions positions : {nn::Positions::learned, nn::Positions::sinusoidal}) {
      nn::LiteTransformerOptions options = kTiny;
      options.positions = positions;
      nn::LiteLanguageModel model(options);
      disturb(model);
      model.to(device);
      const Tensor ids = to(to(rand({12}) * 11, DType::i64), device);
      const Tensor whole = model(unsqueeze(ids, 0)).detach();

      std::vector<KeyValueCache> caches;
      int64_t read = 0;
      for (const int64_t count : {2, 1, 1, 7, 1}) {
        const Tensor logits = model.next_logits(slice(ids, 0, read, read + count), caches);
        read += count;
        CHECK_CLOSE(logits, select(select(whole, 0, 0), 0, read - 1));
      }
      CHECK_FAILS(model.next_logits(slice(ids, 0, 0, 1), caches), "positions for 12");
    }
  });
}

TEST_CASE("a cache serves grouped heads past the length of a tile", "[nn][devices][sanitize]") {
  on_every_device([](Device device) {
    const AttentionOptions options{.heads = 2, .kv_heads = 1, .causal = true};
    const Tensor qkv = randn({75, 4 * 6}, device);
    KeyValueCache cache;
    std::vector<Tensor> parts;
    for (const Tensor& part : split(qkv, 37))
      parts.push_back(attention({part, {part.size(0)}}, options, cache));
    CHECK_CLOSE(cat(parts), attention({qkv, {75}}, options));
    CHECK_FAILS(attention({with_grad(qkv), {75}}, options, cache), "no gradient");
    CHECK_FAILS(attention({qkv, {70, 5}}, options, cache), "one sequence");
  });
}

TEST_CASE("attention's weights are the ones that the kernel mixes the values with", "[nn]") {
  for (const bool causal : {false, true}) {
    const AttentionOptions options{.heads = 4, .kv_heads = 2, .causal = causal};
    const Tensor qkv = randn({5, 8 * 3});
    const Tensor weights = attention_weights(qkv, options);
    const Tensor out = attention({qkv, {5}}, options);
    for (int64_t head = 0; head < 4; ++head) {
      const Tensor values = slice(qkv, 1, 18 + head / 2 * 3, 21 + head / 2 * 3);
      CHECK_CLOSE(matmul(select(weights, 0, head), values), slice(out, 1, 3 * head, 3 * head + 3));
    }
  }
}

TEST_CASE("every parameter of a language model gets a gradient, and dropout only trains", "[nn]") {
  nn::LiteTransformerOptions options = kTiny;
  options.dropout = 0.3;
  nn::LiteLanguageModel model(options);
  const Tensor ids = reshape(arange(10), {2, 5});
  backward(cross_entropy(model(ids), ids + 1));
  for (const auto& [name, parameter] : model.named_parameters()) {
    INFO(name);
    CHECK(amax(abs(grad_of(parameter))).item() > 0);
  }
  CHECK(difference(model(ids), model(ids)) != kNoDifference);
  model.eval();
  CHECK_CLOSE(model(ids), model(ids), 0);
}

TEST_CASE("the memory of a training step grows with the length, and not with its square",
          "[nn][devices]") {
  const Device device = gpu == Device::cuda ? gpu : Device::cpu;
  const auto peak_for = [&](int64_t length) {
    nn::LiteTransformer model(
        {.vocab_size = 2, .width = 16, .layers = 1, .heads = 1, .max_length = length});
    model.to(device);
    kernels::reset_memory_peak(device);
    const int64_t before = kernels::memory_statistics(device).bytes_in_use;
    backward(sum(model(zeros({1, length}, {DType::i64, device}))));
    return kernels::memory_statistics(device).peak_bytes_in_use - before;
  };
  // One matrix of scores alone would take 32 KiB per token.
  CHECK(peak_for(8192) / 8192 < 6000);
}

}  // namespace
}  // namespace wick::test
