#pragma once

#include "nn/models/transformer.h"

// The parts of the Tiny Transformer.
namespace wick::nn {

/// Self-attention across the tokens of each sequence, with one projection for q, k and v.
class LiteAttention : public SequenceLayer {
 public:
  LiteAttention(int64_t width, int64_t heads, bool causal = false);
  Tensor forward_packed(const Sequences& x) override { return attend(x, nullptr); }

  /// With a cache, `x` is one sequence that continues the text in it.
  Tensor attend(const Sequences& x, KeyValueCache* cache);

  /// [heads, queries, keys]: where the tokens of one sequence [length, width] look.
  Tensor weights(const Tensor& x) { return attention_weights(qkv_proj_(x), options_); }

 private:
  AttentionOptions options_;
  Child& qkv_proj_;
  Child& output_;
};

/// GPT-2 has the approximation with tanh.
enum class Gelu { exact, tanh };

/// Linear, GELU, Linear on each token, through `factor` times the width.
class LiteFFN : public Module {
 public:
  explicit LiteFFN(int64_t width, int64_t factor = 2, Gelu gelu = Gelu::exact);
  Tensor forward(const Tensor& x) override { return net_(x); }

 private:
  Child& net_;
};

/// Adds a vector for each token's place in its sequence.
class PositionEmbedding : public SequenceLayer {
 public:
  Tensor forward_packed(const Sequences& x) override { return add_from(0, x); }

  /// The same where the sequences start at the place `first`.
  Tensor add_from(int64_t first, const Sequences& x);

 private:
  /// [max_length, width], on `device`.
  virtual Tensor table(Device device) = 0;
};

/// The vectors are learned. They start at zero.
class LearnablePositionEmbedding : public PositionEmbedding {
 public:
  LearnablePositionEmbedding(int64_t max_length, int64_t width);

 private:
  Tensor table(Device device) override;
  Tensor pos_embed_;  // [1, max_length, width]
};

/// The vectors are fixed: the features 2i and 2i + 1 of place p are `amplitude` times the sine and
/// the cosine of p / 10000^(2i / width).
class SinusoidalPositionEmbedding : public PositionEmbedding {
 public:
  SinusoidalPositionEmbedding(int64_t max_length, int64_t width, double amplitude = 1);

 private:
  Tensor table(Device device) override;
  Tensor table_;
};

struct BlockOptions {
  bool causal = false;
  double dropout = 0;  ///< on what each half of the block adds
  Gelu gelu = Gelu::exact;
};

/// x += attention(norm1(x)), then x += ffn(norm2(x)).
class LiteEncoderBlock : public Block {
 public:
  LiteEncoderBlock(int64_t width, int64_t heads, int64_t ffn_factor = 2, BlockOptions options = {});
  Tensor run(const Sequences& x, KeyValueCache* cache) override;
  Tensor attention_weights(const Tensor& x) { return attention().weights(norm1_(x)); }

 private:
  LiteAttention& attention() const { return *attention_.as<LiteAttention>(); }

  Child& norm1_;
  Child& attention_;
  Child& norm2_;
  Child& ffn_;
  Child& dropout_;
};

}  // namespace wick::nn
