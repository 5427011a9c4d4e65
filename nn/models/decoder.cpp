#include "nn/models/decoder.h"

#include "autograd/ops.h"
#include "nn/layers.h"
#include "nn/linear.h"

namespace wick::nn {
namespace {

constexpr double kEmbeddingDeviation = 0.02;

/// The outputs of several layers, as if they were one.
Tensor side_by_side(const std::vector<Child*>& layers, const Tensor& x) {
  std::vector<Tensor> parts;
  parts.reserve(layers.size());
  for (const Child* layer : layers) parts.push_back((*layer)(x));
  return parts.size() == 1 ? parts[0] : cat(parts, -1);
}

RMSNorm make_norm(const DecoderOptions& options) {
  return RMSNorm(options.width, static_cast<float>(options.epsilon));
}

}  // namespace

DecoderAttention::DecoderAttention(const DecoderOptions& options)
    : heads_{options.heads, options.kv_heads, /*causal=*/true}, rotary_(options.rotary()) {
  check(options.kv_heads > 0 && options.heads % options.kv_heads == 0,
        "{} heads do not divide into {} groups", options.heads, options.kv_heads);
  check(options.head_size % (options.turns_whole_head ? 2 : 4) == 0,
        "a head of {} features cannot turn {} of them in pairs", options.head_size,
        options.turns_whole_head ? "all" : "half");
  const int64_t queries = options.heads * options.head_size;
  const int64_t keys = options.kv_heads * options.head_size;
  const auto add = [&](const char* name, int64_t outputs) {
    return &add_module(name, Linear(options.width, outputs, options.qkv_bias));
  };
  qkv_ = options.fused
             ? std::vector{add("qkv_proj", queries + 2 * keys)}
             : std::vector{add("q_proj", queries), add("k_proj", keys), add("v_proj", keys)};
  output_ = &add_module("output", Linear(queries, options.width, options.output_bias));
}

// The queries and the keys turn. The values come after them in a row, and do not.
Tensor DecoderAttention::attend(const Sequences& x, KeyValueCache* cache) {
  const Tensor positions = x.positions(cache == nullptr ? 0 : cache->length);
  const Sequences qkv = x.with(rotary(side_by_side(qkv_, x.values()), positions, rotary_));
  return (*output_)(cache == nullptr ? attention(qkv, heads_) : attention(qkv, heads_, *cache));
}

SwiGLU::SwiGLU(const DecoderOptions& options) {
  const int64_t hidden = options.ffn_width;
  const auto add = [&](const char* name, int64_t outputs) {
    return &add_module(name, Linear(options.width, outputs, options.ffn_bias));
  };
  gate_up_ = options.fused ? std::vector{add("gate_up", 2 * hidden)}
                           : std::vector{add("gate", hidden), add("up", hidden)};
  down_ = &add_module("down", Linear(hidden, options.width, options.ffn_bias));
}

Tensor SwiGLU::forward(const Tensor& x) {
  const Tensor first = (*gate_up_[0])(x);
  const std::vector<Tensor> halves = gate_up_.size() == 1 ? split(first, first.size(-1) / 2, -1)
                                                          : std::vector{first, (*gate_up_[1])(x)};
  return (*down_)(swiglu(halves[0], halves[1]));
}

DecoderBlock::DecoderBlock(const DecoderOptions& options)
    : norm1_(add_module("norm1", make_norm(options))),
      attention_(add_module("attention", DecoderAttention(options))),
      norm2_(add_module("norm2", make_norm(options))),
      ffn_(add_module("ffn", SwiGLU(options))) {}

Tensor DecoderBlock::run(const Sequences& x, KeyValueCache* cache) {
  auto& attention = *attention_.as<DecoderAttention>();
  const Tensor attended = x.values() + attention.attend(x.with(norm1_(x)), cache);
  return attended + ffn_(norm2_(attended));
}

Decoder::Decoder(const DecoderOptions& options)
    : max_length_(options.max_length),
      embedding_(add_module("embedding",
                            Embedding(options.vocab_size, options.width, kEmbeddingDeviation))) {
  check(options.layers > 0, "Decoder: needs at least one layer");
  add_blocks(
      options.layers, [&] { return std::make_unique<DecoderBlock>(options); },
      std::make_unique<RMSNorm>(make_norm(options)));
  if (!options.tied)
    head_ = &add_module("head", Linear(options.width, options.vocab_size, /*with_bias=*/false));
}

Tensor Decoder::embed(const Sequences& ids, int64_t first_position) {
  check(first_position + ids.longest() <= max_length_,
        "a sequence has {} tokens, and the model has positions for {}",
        first_position + ids.longest(), max_length_);
  return wick::to(embedding_(ids), DType::f32);
}

Tensor Decoder::logits(const Tensor& features) {
  return head_ != nullptr ? (*head_)(features) : embedding_.as<Embedding>()->logits(features);
}

}  // namespace wick::nn
