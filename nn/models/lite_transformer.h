#pragma once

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
};

/// Embedding, positions, blocks and a last norm: from token ids to a vector for each token.
class LiteBody : public Module {
 public:
  int64_t max_length() const { return max_length_; }

  /// [layers, heads, queries, keys]: where the tokens of one text's `ids` [length] look.
  Tensor attention_maps(const Tensor& ids);

 protected:
  LiteBody(const LiteTransformerOptions& options, bool causal);

  /// [tokens, width]. With a cache for each block, `ids` continues the text in them.
  Tensor features(const Sequences& ids, std::vector<KeyValueCache>* caches = nullptr);

  /// [vocab_size, width]
  const Tensor& token_vectors() const;

  /// ids [batch, length] as sequences.
  static Sequences pack_ids(const Tensor& ids);

 private:
  Tensor embed(const Sequences& ids, int64_t first_position);

  int64_t max_length_;
  Child& embedding_;
  Child& position_;
  Child& dropout_;
  std::vector<LiteEncoderBlock*> blocks_;
  Child& norm_;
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

/// i64 token ids [tokens] or [batch, length], to the logits [..., vocab_size] of the token after
/// each. It has no head of its own: a token's logit is the dot product with that token's embedding.
class LiteLanguageModel : public LiteBody {
 public:
  explicit LiteLanguageModel(LiteTransformerOptions options = {});
  Tensor forward(const Tensor& ids) override;
  Tensor forward_packed(const Sequences& ids) override;

  /// The logits [vocab_size] of what follows `ids` [length]. Those continue the text in `caches`,
  /// which starts empty, and join it.
  Tensor next_logits(const Tensor& ids, std::vector<KeyValueCache>& caches);
};

}  // namespace wick::nn
