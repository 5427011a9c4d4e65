#include "nn/models/lite_blocks.h"

#include <cmath>

#include "autograd/ops.h"
#include "nn/layers.h"
#include "nn/linear.h"
#include "nn/sequential.h"

namespace wick::nn {
namespace {

Sequential make_ffn(int64_t width, int64_t hidden, Gelu gelu) {
  Sequential net;
  net.add(Linear(width, hidden));
  gelu == Gelu::exact ? net.add(GELU()) : net.add(TanhGELU());
  net.add(Linear(hidden, width));
  return net;
}

}  // namespace

LiteAttention::LiteAttention(int64_t width, int64_t heads, bool causal)
    : options_{.heads = heads, .causal = causal},
      qkv_proj_(add_module("qkv_proj", Linear(width, 3 * width))),
      output_(add_module("output", Linear(width, width))) {
  check(heads > 0 && width % heads == 0,
        "LiteAttention: a width of {} does not divide into {} heads", width, heads);
}

Tensor LiteAttention::attend(const Sequences& x, KeyValueCache* cache) {
  const Sequences qkv = x.with(qkv_proj_(x));
  return output_(cache == nullptr ? attention(qkv, options_) : attention(qkv, options_, *cache));
}

LiteFFN::LiteFFN(int64_t width, int64_t factor, Gelu gelu)
    : net_(add_module("net", make_ffn(width, factor * width, gelu))) {}

Tensor PositionEmbedding::add_from(int64_t first, const Sequences& x) {
  const Tensor vectors = table(x.values().device());
  check(first + x.longest() <= vectors.size(0),
        "a sequence has {} tokens, and the model has positions for {}", first + x.longest(),
        vectors.size(0));
  return x.values() + embedding(x.positions(first), vectors);
}

LearnablePositionEmbedding::LearnablePositionEmbedding(int64_t max_length, int64_t width)
    : pos_embed_(add_parameter("pos_embed", zeros({1, max_length, width}))) {}

Tensor LearnablePositionEmbedding::table(Device /*device*/) { return squeeze(pos_embed_, 0); }

SinusoidalPositionEmbedding::SinusoidalPositionEmbedding(int64_t max_length, int64_t width,
                                                         double amplitude)
    : table_(Tensor::empty({max_length, width})) {
  for (int64_t feature = 0; feature < width; ++feature) {
    const auto pair = static_cast<double>(feature - feature % 2);
    const double speed = std::pow(10'000, -pair / static_cast<double>(width));
    float* column = table_.mutable_data<float>() + feature;
    for (int64_t place = 0; place < max_length; ++place) {
      const double angle = static_cast<double>(place) * speed;
      column[place * width] =
          static_cast<float>(amplitude * (feature % 2 == 0 ? std::sin(angle) : std::cos(angle)));
    }
  }
}

// The formula gives the table again, so it is no buffer and is not saved.
Tensor SinusoidalPositionEmbedding::table(Device device) {
  return table_ = wick::to(table_, device);
}

LiteEncoderBlock::LiteEncoderBlock(int64_t width, int64_t heads, int64_t ffn_factor,
                                   BlockOptions options)
    : norm1_(add_module("norm1", LayerNorm(width))),
      attention_(add_module("attention", LiteAttention(width, heads, options.causal))),
      norm2_(add_module("norm2", LayerNorm(width))),
      ffn_(add_module("ffn", LiteFFN(width, ffn_factor, options.gelu))),
      dropout_(add_module("dropout", Dropout(options.dropout))) {}

Tensor LiteEncoderBlock::run(const Sequences& x, KeyValueCache* cache) {
  const Tensor attended = x.values() + dropout_(attention().attend(x.with(norm1_(x)), cache));
  return attended + dropout_(ffn_(norm2_(attended)));
}

}  // namespace wick::nn
