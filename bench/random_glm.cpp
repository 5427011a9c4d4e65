#include "bench/random_glm.h"

#include "autograd/ops.h"
#include "data/bpe.h"
#include "nn/without_weights.h"
#include "report/progress.h"
#include "tensor/checkpoint_writers.h"
#include "workflows/json_fields.h"
#include "workflows/model_folder.h"
#include "workflows/published/weights.h"

namespace wick::bench {
namespace {

constexpr int64_t kShardBytes = 1'700'000'000;  // which makes seven, as the real one has

json::Json config_of(const nn::DecoderOptions& glm) {
  return {{"model_type", "chatglm"},
          {"architectures", {"ChatGLMModel"}},
          {"num_layers", glm.layers},
          {"hidden_size", glm.width},
          {"num_attention_heads", glm.heads},
          {"kv_channels", glm.head_size},
          {"multi_query_attention", true},
          {"multi_query_group_num", glm.kv_heads},
          {"ffn_hidden_size", glm.ffn_width},
          {"padded_vocab_size", glm.vocab_size},
          {"seq_length", glm.max_length},
          {"layernorm_epsilon", glm.epsilon},
          {"add_qkv_bias", true},
          {"torch_dtype", "float16"}};
}

Tensor random_f16(const Shape& shape, double mean) {
  Tensor x = Tensor::empty(shape, {DType::f16});
  for (const Tensor& piece : split(flatten(x), 1 << 18))
    assign(piece, raw::map(Formula::add_scaled, mean, randn(piece.shape()), 0.02));
  return x;
}

}  // namespace

void write_random_glm(const Path& folder, int64_t layers) {
  check_can_save(folder, IfExists::refuse);
  const nn::DecoderOptions options{.layers = layers};
  const nn::WithoutWeights without_weights;
  nn::Decoder model(options);
  const published::Weights names({published::Family::chatglm, options}, {});
  const auto all = published::layers_with_tensors(model);

  remove_abandoned_writes_beside(folder);
  write_atomically(folder, [&](const Path& temporary) {
    ShardWriter shards(temporary, kShardBytes);
    report::Progress progress("writing random weights", std::ssize(all));
    for (const auto& [layer, child] : all) {
      const double mean = layer.find("norm") != std::string::npos ? 1 : 0;
      for (const auto& [name, x] : child->module->state_dict())
        shards.add(names.stored_name(layer) + '.' + name, random_f16(x.shape(), mean));
      progress.advance();
    }
    shards.finish();
    data::Bpe::train({}, {.size = data::Bpe::kBytes}).save(temporary / "tokenizer.json");
    write_file(temporary / kConfigFile, json::text_of(config_of(options)));
    progress.finish(folder.string());
  });
}

}  // namespace wick::bench
