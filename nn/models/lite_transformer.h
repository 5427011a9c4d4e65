#pragma once

#include "nn/layers.h"
#include "nn/models/lite_blocks.h"

// The Tiny Transformer: one body, which classifies texts or continues them.
namespace wick::nn {

enum class Positions { learned, sinusoidal };

struct LiteTransformerOptions {
  int64_t vocab_size = 10'000;
  int64_t width = 256;
  int64_t layers = 4;
  int64_t heads = 4;
  int64_t classes = 2;  ///< a language model has none
  int64_t max_length = 512;
  int64_t ffn_factor = 2;
  Positions positions = Positions::learned;
  double dropout = 0;  ///< on the embeddings, and inside each block
  Gelu gelu = Gelu::exact;
};

/// Embedding, positions, blocks and a last norm: from token ids to a vector for each token.
class LiteBody : public virtual Transformer {
 public:
  int64_t max_length() const override { return max_length_; }
  Tensor embed(const Sequences& ids, int64_t first_position) override;

  /// [layers, heads, queries, keys]: where the tokens of one text's `ids` [length] look.
  Tensor attention_maps(const Tensor& ids);

 protected:
  LiteBody(const LiteTransformerOptions& options, bool causal);

  const Embedding& token_vectors() const { return *embedding_.as<Embedding>(); }

 private:
  int64_t max_length_;
  Child& embedding_;
  Child& position_;
  Child& dropout_;
};

/// i64 token ids, packed or [batch, length], to logits [batch, classes].
class LiteTransformer : public LiteBody {
 public:
  explicit LiteTransformer(LiteTransformerOptions options = {});
  Tensor forward(const Tensor& ids) override { return forward_packed(pack_ids(ids)); }
  Tensor forward_packed(const Sequences& ids) override;

 private:
  Child& head_;
};

/// The blocks are causal, as GPT-2's are. It has no head of its own: a token's logit is the dot
/// product with that token's embedding.
class LiteLanguageModel : public LiteBody, public LanguageModel {
 public:
  explicit LiteLanguageModel(LiteTransformerOptions options = {});
  Tensor logits(const Tensor& features) override;
};

}  // namespace wick::nn
