#include "workflows/published/config.h"

#include "workflows/json_fields.h"

namespace wick::published {
namespace {

using json::field;
using json::field_or;
using json::Json;

const std::string kMark = "wick_";

std::string plain_type(const Json& config) {
  const auto type = field<std::string>(config, "model_type");
  return type.starts_with(kMark) ? type.substr(kMark.size()) : type;
}

/// Throws unless the setting is absent, which the published code takes as the first of `values`, or
/// is one of those.
void allow(const Json& config, const std::string& name, const std::vector<Json>& values) {
  if (!json::is_set(config, name) || std::ranges::count(values, config[name]) > 0) return;
  fail("'{}' is {:.80}, and wick only implements {}", name, config[name].dump(), values[0].dump());
}

Architecture chatglm(const Json& config) {
  allow(config, "rmsnorm", {true});
  allow(config, "post_layer_norm", {true});
  allow(config, "apply_residual_connection_post_layernorm", {false});
  allow(config, "tie_word_embeddings", {false});
  allow(config, "quantization_bit", {0});
  allow(config, "pre_seq_len", {nullptr});
  allow(config, "rope_ratio", {1});  // what another ratio means differs between releases
  check(field_or(config, "multi_query_attention", false),
        "'multi_query_attention' is false, and wick only implements true");
  const bool all_biases = field_or(config, "add_bias_linear", false);
  return nn::DecoderOptions{.vocab_size = field<int64_t>(config, "padded_vocab_size"),
                            .width = field<int64_t>(config, "hidden_size"),
                            .layers = field<int64_t>(config, "num_layers"),
                            .heads = field<int64_t>(config, "num_attention_heads"),
                            .kv_heads = field<int64_t>(config, "multi_query_group_num"),
                            .head_size = field<int64_t>(config, "kv_channels"),
                            .ffn_width = field<int64_t>(config, "ffn_hidden_size"),
                            .max_length = field<int64_t>(config, "seq_length"),
                            .epsilon = field_or(config, "layernorm_epsilon", 1e-5),
                            .qkv_bias = all_biases || field_or(config, "add_qkv_bias", false),
                            .output_bias = all_biases,
                            .ffn_bias = all_biases};
}

// transformers 4 writes "rope_theta" and "rope_scaling", and 5 puts both into "rope_parameters".
double rotary_base_of_llama(const Json& config) {
  allow(config, "rope_scaling", {nullptr});
  allow(config, "rope_interleaved", {false});
  allow(config, "partial_rotary_factor", {1});
  const Json rope = field_or(config, "rope_parameters", Json::object());
  allow(rope, "rope_type", {"default"});
  allow(rope, "type", {"default"});
  allow(rope, "partial_rotary_factor", {1});
  return field_or(rope, "rope_theta", field_or(config, "rope_theta", 10'000.0));
}

Architecture llama(const Json& config) {
  allow(config, "hidden_act", {"silu"});
  allow(config, "sliding_window", {nullptr});
  const auto width = field<int64_t>(config, "hidden_size");
  const auto heads = field<int64_t>(config, "num_attention_heads");
  check(heads > 0, "'num_attention_heads' must be positive");
  const bool attention_bias = field_or(config, "attention_bias", false);
  return nn::DecoderOptions{
      .vocab_size = field<int64_t>(config, "vocab_size"),
      .width = width,
      .layers = field<int64_t>(config, "num_hidden_layers"),
      .heads = heads,
      .kv_heads = field_or(config, "num_key_value_heads", heads),
      .head_size = field_or(config, "head_dim", width / heads),
      .ffn_width = field<int64_t>(config, "intermediate_size"),
      .max_length = field_or<int64_t>(config, "max_position_embeddings", 2048),
      .turns_whole_head = true,
      .rotary_base = rotary_base_of_llama(config),
      .epsilon = field_or(config, "rms_norm_eps", 1e-6),
      .fused = false,
      .qkv_bias = attention_bias,
      .output_bias = attention_bias,
      .ffn_bias = field_or(config, "mlp_bias", false),
      .tied = field_or(config, "tie_word_embeddings", false)};
}

Architecture gpt2(const Json& config) {
  allow(config, "activation_function", {"gelu_new", "gelu_pytorch_tanh", "gelu"});
  allow(config, "layer_norm_epsilon", {1e-5});
  allow(config, "scale_attn_weights", {true});
  allow(config, "scale_attn_by_inverse_layer_idx", {false});
  allow(config, "add_cross_attention", {false});
  allow(config, "tie_word_embeddings", {true});
  const auto width = field<int64_t>(config, "n_embd");
  const auto inner = field_or<int64_t>(config, "n_inner", 0);
  check(width > 0 && inner % width == 0, "'n_inner' is {}, which is no multiple of 'n_embd', {}",
        inner, width);
  const bool is_exact = field_or<std::string>(config, "activation_function", "") == "gelu";
  return nn::LiteTransformerOptions{.vocab_size = field<int64_t>(config, "vocab_size"),
                                    .width = width,
                                    .layers = field<int64_t>(config, "n_layer"),
                                    .heads = field<int64_t>(config, "n_head"),
                                    .classes = 0,
                                    .max_length = field_or<int64_t>(config, "n_positions", 1024),
                                    .ffn_factor = inner == 0 ? 4 : inner / width,
                                    .gelu = is_exact ? nn::Gelu::exact : nn::Gelu::tanh};
}

std::vector<int64_t> stop_ids_in(const Json& config) {
  if (!json::is_set(config, "eos_token_id")) return {};
  if (config["eos_token_id"].is_array()) return field<std::vector<int64_t>>(config, "eos_token_id");
  return {field<int64_t>(config, "eos_token_id")};
}

Config parse(const Json& json) {
  const std::string type = plain_type(json);
  check(type == "chatglm" || type == "llama" || type == "gpt2",
        "it is not one of wick's models, and its model_type '{:.60}' is none of chatglm, llama and "
        "gpt2",
        type);
  allow(json, "quantization_config", {nullptr});
  Config config = type == "chatglm" ? Config{Family::chatglm, chatglm(json)}
                  : type == "llama" ? Config{Family::llama, llama(json)}
                                    : Config{Family::gpt2, gpt2(json)};
  check_config({config.architecture});
  const auto* decoder = std::get_if<nn::DecoderOptions>(&config.architecture);
  config.tied = decoder == nullptr || decoder->tied;
  config.stop_ids = stop_ids_in(json);
  return config;
}

}  // namespace

bool is_published(const Path& folder) {
  return std::filesystem::is_regular_file(folder / kConfigFile) &&
         json::read(folder / kConfigFile, [](const Json& config) {
           return !config.contains("wick_format") && config.contains("model_type");
         });
}

Config read_config(const Path& folder) {
  Config config = json::read(folder / kConfigFile, parse);
  if (const Path file = folder / "generation_config.json"; std::filesystem::exists(file)) {
    for (const int64_t id : json::read(file, stop_ids_in)) config.stop_ids.push_back(id);
  }
  return config;
}

std::string config_for_copy(const Path& folder, bool only_for_wick) {
  return json::read(folder / kConfigFile, [&](Json config) {
    const std::string type = (only_for_wick ? kMark : "") + plain_type(config);
    if (config["model_type"] == type) return read_file(folder / kConfigFile, INT64_MAX);
    config["model_type"] = type;
    // ChatGLM3 names its own code here, which transformers would run whatever the type.
    const std::string from = only_for_wick ? "auto_map" : kMark + "auto_map";
    if (config.contains(from)) {
      const Json code = config[from];
      config.erase(from);
      config[only_for_wick ? kMark + "auto_map" : "auto_map"] = code;
    }
    return json::text_of(config);
  });
}

}  // namespace wick::published
