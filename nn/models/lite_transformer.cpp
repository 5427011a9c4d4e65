#include "nn/models/lite_transformer.h"

#include "autograd/ops.h"
#include "nn/layers.h"
#include "nn/linear.h"
#include "nn/sequential.h"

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

Sequential make_blocks(const LiteTransformerOptions& options, bool causal) {
  check(options.layers >= 0, "LiteTransformer: cannot have {} layers", options.layers);
  Sequential blocks;
  for (int64_t i = 0; i < options.layers; ++i) {
    blocks.add(LiteEncoderBlock(options.width, options.heads, options.ffn_factor,
                                {causal, options.dropout}));
  }
  return blocks;
}

std::vector<LiteEncoderBlock*> blocks_in(const Child& sequential) {
  std::vector<LiteEncoderBlock*> blocks;
  for (const auto& [name, child] : sequential.module->named_modules()) {
    if (auto* block = child->as<LiteEncoderBlock>()) blocks.push_back(block);
  }
  return blocks;
}

}  // namespace

LiteBody::LiteBody(const LiteTransformerOptions& options, bool causal)
    : max_length_(options.max_length),
      embedding_(add_module("embedding",
                            Embedding(options.vocab_size, options.width, kEmbeddingDeviation))),
      position_(add_module("position", make_positions(options))),
      dropout_(add_module("dropout", Dropout(options.dropout))),
      blocks_(blocks_in(add_module("blocks", make_blocks(options, causal)))),
      norm_(add_module("norm", LayerNorm(options.width))) {}

Tensor LiteBody::embed(const Sequences& ids, int64_t first_position) {
  const Sequences words = ids.with(embedding_(ids));
  return dropout_(position_.as<PositionEmbedding>()->add_from(first_position, words));
}

Tensor LiteBody::features(const Sequences& ids, std::vector<KeyValueCache>* caches) {
  if (caches != nullptr) caches->resize(blocks_.size());
  Tensor x = embed(ids, caches == nullptr ? 0 : caches->front().length);
  for (size_t i = 0; i < blocks_.size(); ++i)
    x = blocks_[i]->run(ids.with(x), caches == nullptr ? nullptr : &(*caches)[i]);
  return norm_(x);
}

Tensor LiteBody::attention_maps(const Tensor& ids) {
  check(ids.rank() == 1 && !blocks_.empty(),
        "attention_maps: takes one text's ids [length], and a model with layers");
  const NoGrad no_grad;
  const Sequences text(ids, {ids.size(0)});
  Tensor x = embed(text, 0);
  std::vector<Tensor> maps;
  for (LiteEncoderBlock* block : blocks_) {
    maps.push_back(block->attention_weights(x));
    x = (*block)(text.with(x));
  }
  return stack(maps);
}

const Tensor& LiteBody::token_vectors() const { return embedding_.as<Embedding>()->weight(); }

Sequences LiteBody::pack_ids(const Tensor& ids) {
  check(ids.rank() == 2, "LiteTransformer: takes Sequences or ids of shape [batch, length], not {}",
        ids.shape());
  return pack(ids);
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

Tensor LiteLanguageModel::forward(const Tensor& ids) {
  const Tensor logits = forward_packed(pack_ids(ids));
  return reshape(logits, {ids.size(0), ids.size(1), logits.size(1)});
}

Tensor LiteLanguageModel::forward_packed(const Sequences& ids) {
  return linear(features(ids), token_vectors());
}

Tensor LiteLanguageModel::next_logits(const Tensor& ids, std::vector<KeyValueCache>& caches) {
  check(ids.rank() == 1 && ids.numel() > 0, "next_logits: takes ids of shape [length], not {}",
        ids.shape());
  const NoGrad no_grad;
  return linear(select(features({ids, {ids.size(0)}}, &caches), 0, -1), token_vectors());
}

}  // namespace wick::nn
