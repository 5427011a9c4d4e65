#pragma once

#include "autograd/ops/rotary.h"
#include "nn/models/transformer.h"

// The decoder of ChatGLM3 and of Llama.
namespace wick::nn {

/// The defaults are ChatGLM3-6B's. As f32, its weights take 25 GB.
struct DecoderOptions {
  int64_t vocab_size = 65'024;
  int64_t width = 4096;
  int64_t layers = 28;
  int64_t heads = 32;
  int64_t kv_heads = 2;  ///< each key and value head serves a group of query heads
  int64_t head_size = 128;
  int64_t ffn_width = 13'696;
  int64_t max_length = 8192;

  /// Whether all of a head turns with its position, and with its halves paired, as in Llama. In GLM
  /// the first half does, in adjacent pairs.
  bool turns_whole_head = false;
  double rotary_base = 10'000;
  double epsilon = 1e-5;

  /// One Linear for q, k and v and one for gate and up, or as in Llama, one for each.
  bool fused = true;
  bool qkv_bias = true, output_bias = false, ffn_bias = false;
  bool tied = false;  ///< whether the embedding serves as the head too

  RotaryOptions rotary() const {
    return {heads + kv_heads, head_size, turns_whole_head ? head_size : head_size / 2,
            !turns_whole_head, rotary_base};
  }
};

/// Causal attention with grouped key-value heads and rotary positions.
class DecoderAttention : public SequenceLayer {
 public:
  explicit DecoderAttention(const DecoderOptions& options);
  Tensor forward_packed(const Sequences& x) override { return attend(x, nullptr); }
  Tensor attend(const Sequences& x, KeyValueCache* cache);

 private:
  AttentionOptions heads_;
  RotaryOptions rotary_;
  std::vector<Child*> qkv_;  // "qkv_proj", or "q_proj", "k_proj" and "v_proj"
  Child* output_;
};

/// down(silu(gate(x)) * up(x)) on each token.
class SwiGLU : public Module {
 public:
  explicit SwiGLU(const DecoderOptions& options);
  Tensor forward(const Tensor& x) override;

 private:
  std::vector<Child*> gate_up_;  // "gate_up", or "gate" and "up"
  Child* down_;
};

/// One GLM layer: x += attention(norm1(x)), then x += ffn(norm2(x)).
class DecoderBlock : public Block {
 public:
  explicit DecoderBlock(const DecoderOptions& options);
  Tensor run(const Sequences& x, KeyValueCache* cache) override;

 private:
  Child& norm1_;
  Child& attention_;
  Child& norm2_;
  Child& ffn_;
};

class Decoder : public LanguageModel {
 public:
  explicit Decoder(const DecoderOptions& options);

  int64_t max_length() const override { return max_length_; }
  Tensor embed(const Sequences& ids, int64_t first_position) override;
  Tensor logits(const Tensor& features) override;

 private:
  int64_t max_length_;
  Child& embedding_;
  Child* head_ = nullptr;  // unless it is tied
};

}  // namespace wick::nn
