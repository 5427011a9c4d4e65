#include "nn/nn.h"
#include "tests/support.h"

namespace wick::test {
namespace {

template <class Layer>
void check_layer(const std::string& name, Layer layer, Device device) {
  CAPTURE(name);
  const NamedTensors expected = fixture("layers", name + '.', device);
  layer.load_state_dict(fixture("layers", name + ".state."));
  layer.to(device);
  const Tensor x =
      expected.contains("input_grad") ? with_grad(expected.at("input")) : expected.at("input");
  const Tensor y = layer(x);
  CHECK_CLOSE(y, expected.at("output"));
  backward(y, expected.at("output_grad"));
  if (x.requires_grad()) CHECK_CLOSE(grad_of(x), expected.at("input_grad"));
  for (const auto& [part, parameter] : layer.named_parameters())
    CHECK_CLOSE(grad_of(parameter), expected.at("grad." + part));
}

TEST_CASE("layers give PyTorch's outputs and gradients", "[nn][devices]") {
  on_every_device([](Device device) {
    check_layer("linear", nn::Linear(12, 7), device);
    check_layer("embedding", nn::Embedding(6, 4), device);
    check_layer("layer_norm", nn::LayerNorm(12), device);
    check_layer("relu", nn::ReLU(), device);
    check_layer("gelu", nn::GELU(), device);
    check_layer("attention", nn::LiteAttention(12, 3), device);
    check_layer("ffn", nn::LiteFFN(12), device);
    check_layer("position", nn::LearnablePositionEmbedding(8, 12), device);
    check_layer("block", nn::LiteEncoderBlock(12, 3), device);
  });
}

TEST_CASE("losses give PyTorch's values and gradients", "[nn][devices]") {
  on_every_device([](Device device) {
    const NamedTensors expected = fixture("layers", "", device);
    const Tensor logits = with_grad(expected.at("loss.logits"));
    const Tensor& labels = expected.at("loss.labels");
    for (const auto& [name, loss] :
         NamedTensors{{"mse", mse_loss(logits, expected.at("loss.target"))},
                      {"cross_entropy", cross_entropy(logits, labels)},
                      {"smoothed", cross_entropy(logits, labels, {.label_smoothing = 0.2})}}) {
      set_grad(logits, {});
      backward(loss);
      CHECK_CLOSE(loss, expected.at(name + ".loss"));
      CHECK_CLOSE(grad_of(logits), expected.at(name + ".grad"));
    }
    set_grad(logits, {});
    backward(mse_loss(expected.at("loss.target"), logits));
    CHECK_CLOSE(grad_of(logits), expected.at("mse.grad"));
  });
  CHECK_FAILS(mse_loss(zeros({3, 1}), zeros({3})), "the shapes [3, 1] and [3] differ");
}

TEST_CASE("layers start as PyTorch's do, and the models have the known sizes", "[nn]") {
  const Tensor weight = nn::Linear(400, 300).weight();
  CHECK_CLOSE(stack({amin(weight), amax(weight), mean(weight)}), tensor({-0.05, 0.05, 0}), 5e-4);
  CHECK_CLOSE(var(nn::Embedding(400, 300).parameters()[0]), ones({}), 0.01);

  const NamedTensors transformer = nn::LiteTransformer().state_dict();
  CHECK_CLOSE(sqrt(var(transformer.at("embedding.weight"))), full({}, 0.02), 1e-4);
  CHECK(nn::count_parameters(transformer).parameters == 4'800'514);
  CHECK(nn::count_parameters(nn::MLP().state_dict()).parameters == 89'610);
}

TEST_CASE("an empty sequence changes no other, and leaves all gradients finite", "[nn][devices]") {
  on_every_device([](Device device) {
    nn::LiteTransformer model({.vocab_size = 9, .width = 8, .layers = 1, .heads = 2});
    model.to(device);
    const Tensor ids = arange(3, {DType::i64, device});
    const Tensor logits = model(Sequences(ids, {3, 0}));
    CHECK_CLOSE(slice(logits, 0, 0, 1), model(unsqueeze(ids, 0)));
    backward(cross_entropy(logits, arange(2, ids.options())));
    for (const Tensor& parameter : model.parameters())
      CHECK(std::isfinite(sum(grad_of(parameter)).item()));
    CHECK(model(Sequences(slice(ids, 0, 0, 0), {0})).shape() == Shape{1, 2});
  });
}

TEST_CASE("sizes that cannot work are named", "[nn]") {
  CHECK_FAILS(nn::LiteAttention(10, 4), "a width of 10 does not divide into 4 heads");
  CHECK_FAILS(nn::LearnablePositionEmbedding(4, 2)(zeros({1, 5, 2})), "has positions for 4");
  CHECK_FAILS(nn::LiteAttention(4, 2)(zeros({5, 4})), "[batch, length, width]");
  CHECK_FAILS(nn::Linear(0, 3), "positive sizes");
}

}  // namespace
}  // namespace wick::test
