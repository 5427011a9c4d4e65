#include "workflows/model_config.h"

#include <cmath>

#include "data/labels.h"
#include "kernels/attention/attention.h"
#include "workflows/json_fields.h"

namespace wick {
namespace {

using json::field;
using json::field_or;
using json::is_set;
using json::Json;

constexpr int64_t kMostLayers = 1000;
constexpr int64_t kLargestSize = 1 << 24;
constexpr int64_t kMostPositionValues = 1 << 30;

/// The sizes of an architecture under their names in the file, for reading, writing and checking.
std::vector<std::pair<std::string, int64_t*>> sizes_of(Architecture& architecture) {
  if (auto* mlp = std::get_if<nn::MLPOptions>(&architecture)) {
    return {{"inputs", &mlp->inputs},
            {"width", &mlp->width},
            {"layers", &mlp->layers},
            {"classes", &mlp->classes}};
  }
  if (auto* cnn = std::get_if<nn::CNNOptions>(&architecture)) {
    return {{"image_height", &cnn->image_height},
            {"image_width", &cnn->image_width},
            {"channels", &cnn->channels},
            {"width", &cnn->width},
            {"classes", &cnn->classes}};
  }
  if (auto* decoder = std::get_if<nn::DecoderOptions>(&architecture)) {
    return {{"vocab_size", &decoder->vocab_size}, {"width", &decoder->width},
            {"layers", &decoder->layers},         {"heads", &decoder->heads},
            {"kv_heads", &decoder->kv_heads},     {"head_size", &decoder->head_size},
            {"ffn_width", &decoder->ffn_width},   {"max_length", &decoder->max_length}};
  }
  auto& lite = std::get<nn::LiteTransformerOptions>(architecture);
  return {{"vocab_size", &lite.vocab_size}, {"width", &lite.width},
          {"layers", &lite.layers},         {"heads", &lite.heads},
          {"classes", &lite.classes},       {"max_length", &lite.max_length},
          {"ffn_factor", &lite.ffn_factor}};
}

/// Calls `visit(name, setting)` for what a decoder has beside its sizes.
template <class Visit>
void for_settings(nn::DecoderOptions& options, const Visit& visit) {
  visit("turns_whole_head", options.turns_whole_head);
  visit("rotary_base", options.rotary_base);
  visit("epsilon", options.epsilon);
  visit("fused", options.fused);
  visit("qkv_bias", options.qkv_bias);
  visit("output_bias", options.output_bias);
  visit("ffn_bias", options.ffn_bias);
  visit("tied", options.tied);
}

/// Whether the field is the second of its two possible values.
bool is_second(const Json& object, const std::string& name, const char* first, const char* second) {
  const auto value = field<std::string>(object, name);
  check(value == first || value == second, "the {} '{}' is unknown: it must be {} or {}", name,
        value, first, second);
  return value == second;
}

nn::DecoderOptions parse_decoder(const Json& json) {
  nn::DecoderOptions options;
  for_settings(options,
               [&]<class T>(const char* name, T& setting) { setting = field<T>(json, name); });
  return options;
}

nn::LiteTransformerOptions parse_transformer(const Json& json) {
  nn::LiteTransformerOptions options;
  if (is_set(json, "positions") && is_second(json, "positions", "learned", "sinusoidal"))
    options.positions = nn::Positions::sinusoidal;
  if (is_set(json, "gelu") && is_second(json, "gelu", "exact", "tanh"))
    options.gelu = nn::Gelu::tanh;
  options.dropout = field_or(json, "dropout", options.dropout);
  return options;
}

ModelConfig parse_config(const Json& json) {
  check(json.contains("wick_format"), "it has no 'wick_format', so it is not one of wick's models");
  check_format(field<int64_t>(json, "wick_format"));

  ModelConfig config;
  const auto type = field<std::string>(json, "model_type");
  if (type == "mlp" || type == "cnn") {
    if (type == "cnn") config.architecture = nn::CNNOptions();
    if (is_set(json, "pictures") && is_second(json, "pictures", "digit", "whole"))
      config.framing = data::Framing::whole;
    config.normalisation = {field<double>(json, "input_mean"), field<double>(json, "input_std")};
  } else {
    check(type == "lite_transformer" || type == "lite_language_model" || type == "decoder",
          "the model_type '{}' is none of mlp, cnn, lite_transformer, lite_language_model and "
          "decoder",
          type);
    if (is_second(json, "tokenizer", "bpe", "basic_english"))
      config.tokenizer = TokenizerKind::basic_english;
    config.architecture =
        type == "decoder" ? Architecture(parse_decoder(json)) : parse_transformer(json);
  }
  for (const auto& [name, size] : sizes_of(config.architecture)) *size = field<int64_t>(json, name);

  check(config.writes_text() == (type == "lite_language_model" || type == "decoder"),
        "a lite_language_model has 0 classes, and any other model at least 1");

  using Names = std::vector<std::string>;
  config.labels = field<Names>(json, "labels");
  config.pruned = field_or(json, "pruned", Names());
  config.quantized = field_or(json, "quantized", Names());
  config.sparse = field_or(json, "sparse", Names());
  for (const auto& [layer, units] : field_or(json, "shrunk", Json::object_t()))
    config.shrunk[layer] = field<int64_t>(json["shrunk"], layer);
  config.trained_on = field_or(json, "trained_on", Names());
  check_config(config);
  return config;
}

/// Roughly, and as a double, since a damaged config may ask for more than an integer holds.
double estimate_weights(const Architecture& architecture) {
  const auto product = [](auto... sizes) { return (static_cast<double>(sizes) * ...); };
  if (const auto* mlp = std::get_if<nn::MLPOptions>(&architecture)) {
    if (mlp->layers == 0) return product(mlp->inputs, mlp->classes);
    return product(mlp->width, mlp->inputs + (mlp->layers - 1) * mlp->width + mlp->classes);
  }
  if (const auto* cnn = std::get_if<nn::CNNOptions>(&architecture)) {
    return product(cnn->channels, cnn->channels, 50) + product(cnn->width, cnn->classes) +
           product(cnn->width, cnn->channels, cnn->image_height, cnn->image_width) / 32;
  }
  if (const auto* decoder = std::get_if<nn::DecoderOptions>(&architecture)) {
    const int64_t attention = 2 * (decoder->heads + decoder->kv_heads) * decoder->head_size;
    return product(decoder->width, decoder->vocab_size, decoder->tied ? 1 : 2) +
           product(decoder->layers, decoder->width, attention + 3 * decoder->ffn_width);
  }
  const auto& lite = std::get<nn::LiteTransformerOptions>(architecture);
  const int64_t positions = lite.positions == nn::Positions::learned ? lite.max_length : 0;
  return product(lite.width, lite.vocab_size + positions + lite.classes) +
         product(lite.layers, lite.width, lite.width, 4 + 2 * lite.ffn_factor);
}

}  // namespace

void check_format(int64_t format) {
  check(format == kFormat, "it has format {}, and this wick reads format {}: update wick", format,
        kFormat);
}

int64_t ModelConfig::max_length() const {
  return is_decoder() ? std::get<nn::DecoderOptions>(architecture).max_length
                      : text_options().max_length;
}

int64_t ModelConfig::vocab_size() const {
  return is_decoder() ? std::get<nn::DecoderOptions>(architecture).vocab_size
                      : text_options().vocab_size;
}

std::string ModelConfig::kind() const {
  if (reads_text()) return writes_text() ? "lm" : "classifier";
  return std::holds_alternative<nn::CNNOptions>(architecture) ? "cnn" : "mlp";
}

Shape ModelConfig::image_shape() const {
  if (const auto* cnn = std::get_if<nn::CNNOptions>(&architecture))
    return {1, cnn->image_height, cnn->image_width};
  return {std::get<nn::MLPOptions>(architecture).inputs};
}

std::map<std::string, int64_t> hidden_units(const Architecture& architecture) {
  std::map<std::string, int64_t> units;
  if (const auto* mlp = std::get_if<nn::MLPOptions>(&architecture)) {
    for (int64_t i = 1; i <= mlp->layers; ++i) units[fmt::format("fc{}", i)] = mlp->width;
  } else if (const auto* lite = std::get_if<nn::LiteTransformerOptions>(&architecture)) {
    for (int64_t i = 0; i < lite->layers; ++i)
      units[fmt::format("blocks.{}.ffn.net.0", i)] = lite->ffn_factor * lite->width;
  } else if (const auto* cnn = std::get_if<nn::CNNOptions>(&architecture)) {
    units["fc1"] = cnn->width;
  }
  return units;
}

void check_config(const ModelConfig& config) {
  Architecture architecture = config.architecture;
  for (const auto& [name, size] : sizes_of(architecture)) {
    const int64_t least = name == "layers" || (name == "classes" && config.reads_text()) ? 0 : 1;
    const int64_t most = name == "layers" ? kMostLayers : kLargestSize;
    check(*size >= least && *size <= most, "'{}' must be {} to {}, not {}", name, least, most,
          *size);
    check(name != "classes" || *size == std::ssize(config.labels),
          "there are {} classes but {} labels", *size, config.labels.size());
  }
  check(data::classes_in(config.labels).size() == config.labels.size(),
        "two labels name the same class");
  if (const auto* decoder = std::get_if<nn::DecoderOptions>(&architecture)) {
    check(decoder->head_size <= kernels::kMaxHeadSize, "the head size is {}, and the limit is {}",
          decoder->head_size, kernels::kMaxHeadSize);
    check(decoder->rotary_base > 0 && decoder->epsilon >= 0,
          "the rotary base must be positive, and the norms' epsilon cannot be negative");
  } else if (config.reads_text()) {
    const nn::LiteTransformerOptions& lite = config.text_options();
    check(lite.dropout >= 0 && lite.dropout < 1, "'dropout' must be at least 0 and under 1, not {}",
          lite.dropout);
    check(lite.max_length * lite.width <= kMostPositionValues,
          "'max_length' times 'width' must be at most {}", kMostPositionValues);
  }
  const auto [mean, deviation] = config.normalisation;
  check(std::isfinite(mean) && std::isfinite(deviation) && deviation > 0,
        "cannot normalise inputs with a mean of {} and a deviation of {}", mean, deviation);
}

void check_weights_suffice(const Architecture& architecture, const StoredTensors& tensors) {
  double stored = 0;
  for (const auto& [name, x] : tensors) {
    const int weights_per_element = x.dtype == DType::u8 ? 8 : 1;  // it may be a bitmap
    stored += static_cast<double>(x.shape.numel() * weights_per_element);
  }
  const double needed = estimate_weights(architecture);
  check(needed <= 2 * stored + 1e7, "its config needs about {:.0f} weights, and there are {:.0f}",
        needed, stored);
}

ModelConfig read_config(const Path& path) { return json::read(path, parse_config); }

std::string config_text(const ModelConfig& config) {
  check_config(config);
  nlohmann::ordered_json json = {{"wick_format", kFormat},
                                 {"model_type", config.is_decoder()    ? "decoder"
                                                : config.writes_text() ? "lite_language_model"
                                                : config.reads_text()  ? "lite_transformer"
                                                                       : config.kind()}};
  Architecture architecture = config.architecture;
  for (const auto& [name, size] : sizes_of(architecture)) json[name] = *size;
  if (auto* decoder = std::get_if<nn::DecoderOptions>(&architecture)) {
    for_settings(*decoder, [&](const char* name, const auto& setting) { json[name] = setting; });
  } else if (config.reads_text()) {
    const nn::LiteTransformerOptions& lite = config.text_options();
    if (lite.gelu == nn::Gelu::tanh) json["gelu"] = "tanh";
    json["positions"] = lite.positions == nn::Positions::learned ? "learned" : "sinusoidal";
    json["dropout"] = lite.dropout;
  } else {
    json["input_mean"] = config.normalisation.mean;
    json["input_std"] = config.normalisation.deviation;
    json["pictures"] = to_string(config.framing);
  }
  if (config.reads_text())
    json["tokenizer"] = config.tokenizer == TokenizerKind::bpe ? "bpe" : "basic_english";
  json["labels"] = config.labels;
  json["pruned"] = config.pruned;
  json["quantized"] = config.quantized;
  if (!config.sparse.empty()) json["sparse"] = config.sparse;
  if (!config.shrunk.empty()) json["shrunk"] = config.shrunk;
  json["trained_on"] = config.trained_on;
  return json::text_of(json);
}

}  // namespace wick
