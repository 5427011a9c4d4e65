#include "nn/models/lite_transformer.h"

#include "autograd/ops.h"
#include "nn/linear.h"

namespace wick::nn {
namespace {

// With PyTorch's deviation of 1, a short run cannot move a word far from its random start.
constexpr double kEmbeddingDeviation = 0.02;

std::unique_ptr<Module> make_positions(const LiteTransformerOptions& options) {
  if (options.positions == Positions::learned)
    return std::make_unique<LearnablePositionEmbedding>(options.max_length, options.width);
  // At their full height, the waves would drown out the words.
  return std::make_unique<SinusoidalPositionEmbedding>(options.max_length, options.width,
                                                       kEmbeddingDeviation);
}

}  // namespace

LiteBody::LiteBody(const LiteTransformerOptions& options, bool causal)
    : max_length_(options.max_length),
      embedding_(add_module("embedding",
                            Embedding(options.vocab_size, options.width, kEmbeddingDeviation))),
      position_(add_module("position", make_positions(options))),
      dropout_(add_module("dropout", Dropout(options.dropout))) {
  const auto make_block = [&] {
    return std::make_unique<LiteEncoderBlock>(options.width, options.heads, options.ffn_factor,
                                              BlockOptions{causal, options.dropout, options.gelu});
  };
  add_blocks(options.layers, make_block, std::make_unique<LayerNorm>(options.width));
}

Tensor LiteBody::embed(const Sequences& ids, int64_t first_position) {
  const Sequences words = ids.with(wick::to(embedding_(ids), DType::f32));
  return dropout_(position_.as<PositionEmbedding>()->add_from(first_position, words));
}

Tensor LiteBody::attention_maps(const Tensor& ids) {
  check(ids.rank() == 1 && !blocks().empty(),
        "attention_maps: takes one text's ids [length], and a model with layers");
  const NoGrad no_grad;
  const Sequences text(ids, {ids.size(0)});
  Tensor x = embed(text, 0);
  std::vector<Tensor> maps;
  for (Block* block : blocks()) {
    maps.push_back(dynamic_cast<LiteEncoderBlock&>(*block).attention_weights(x));
    x = (*block)(text.with(x));
  }
  return stack(maps);
}

LiteTransformer::LiteTransformer(LiteTransformerOptions options)
    : LiteBody(options, /*causal=*/false),
      head_(add_module("head", Linear(options.width, options.classes))) {}

Tensor LiteTransformer::forward_packed(const Sequences& ids) {
  return head_(mean_over_tokens(ids.with(features(ids))));
}

LiteLanguageModel::LiteLanguageModel(LiteTransformerOptions options)
    : LiteBody(options, /*causal=*/true) {
  check(options.layers > 0, "LiteLanguageModel: needs at least one layer");
}

Tensor LiteLanguageModel::logits(const Tensor& features) {
  return token_vectors().logits(features);
}

}  // namespace wick::nn
