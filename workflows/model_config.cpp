#include "workflows/model_config.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "data/labelled_texts.h"

namespace wick {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;
constexpr int64_t kLongestFile = 16 << 20;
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
  auto& lite = std::get<nn::LiteTransformerOptions>(architecture);
  return {{"vocab_size", &lite.vocab_size}, {"width", &lite.width},
          {"layers", &lite.layers},         {"heads", &lite.heads},
          {"classes", &lite.classes},       {"max_length", &lite.max_length},
          {"ffn_factor", &lite.ffn_factor}};
}

template <class T>
T field(const Json& object, const std::string& name) {
  check(object.contains(name), "'{}' is missing", name);
  const Json& value = object[name];
  check(!std::is_same_v<T, int64_t> || value.is_number_integer(), "'{}' must be a whole number",
        name);
  try {
    return value.get<T>();
  } catch (const Json::exception&) {
    fail("'{}' has a value of the wrong type", name);
  }
}

/// Whether the field is the second of its two possible values.
bool is_second(const Json& object, const std::string& name, const char* first, const char* second) {
  const auto value = field<std::string>(object, name);
  check(value == first || value == second, "the {} '{}' is unknown: it must be {} or {}", name,
        value, first, second);
  return value == second;
}

nn::LiteTransformerOptions parse_transformer(const Json& json) {
  nn::LiteTransformerOptions options;
  if (json.contains("positions") && is_second(json, "positions", "learned", "sinusoidal"))
    options.positions = nn::Positions::sinusoidal;
  if (json.contains("dropout")) options.dropout = field<double>(json, "dropout");

  return options;
}

ModelConfig parse_config(const std::string& text) {
  const Json json =
      Json::parse(text, [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
        check(depth <= 16, "it is nested too deeply");
        return true;
      });
  check(json.contains("wick_format"), "it has no 'wick_format', so it is not one of wick's models");
  const auto format = field<int64_t>(json, "wick_format");
  check(format == kFormat, "it has format {}, and this wick reads format {}: update wick", format,
        kFormat);

  ModelConfig config;
  const auto type = field<std::string>(json, "model_type");
  if (type == "mlp" || type == "cnn") {
    if (type == "cnn") config.architecture = nn::CNNOptions();
    if (json.contains("pictures") && is_second(json, "pictures", "digit", "whole"))
      config.framing = data::Framing::whole;
    config.normalisation = {field<double>(json, "input_mean"), field<double>(json, "input_std")};
  } else {
    check(type == "lite_transformer" || type == "lite_language_model",
          "the model_type '{}' is none of mlp, cnn, lite_transformer and lite_language_model",
          type);
    if (is_second(json, "tokenizer", "bpe", "basic_english"))
      config.tokenizer = TokenizerKind::basic_english;
    config.architecture = parse_transformer(json);
  }
  for (const auto& [name, size] : sizes_of(config.architecture)) *size = field<int64_t>(json, name);

  check(config.writes_text() == (type == "lite_language_model"),
        "a lite_language_model has 0 classes, and any other model at least 1");

  using Names = std::vector<std::string>;
  const auto list = [&](const char* name) {
    return json.contains(name) ? field<Names>(json, name) : Names();
  };
  config.labels = field<Names>(json, "labels");
  config.pruned = list("pruned");
  config.quantized = list("quantized");
  config.sparse = list("sparse");
  for (const auto& [layer, units] : json.contains("shrunk")
                                        ? field<std::map<std::string, Json>>(json, "shrunk")
                                        : std::map<std::string, Json>())
    config.shrunk[layer] = field<int64_t>(json["shrunk"], layer);
  config.trained_on = list("trained_on");
  check_config(config);
  return config;
}

}  // namespace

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
  } else {
    units["fc1"] = std::get<nn::CNNOptions>(architecture).width;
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
  check(data::LabelledTexts{{}, config.labels}.classes().size() == config.labels.size(),
        "two labels name the same class");
  if (config.reads_text()) {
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
  const auto& lite = std::get<nn::LiteTransformerOptions>(architecture);
  const int64_t positions = lite.positions == nn::Positions::learned ? lite.max_length : 0;
  return product(lite.width, lite.vocab_size + positions + lite.classes) +
         product(lite.layers, lite.width, lite.width, 4 + 2 * lite.ffn_factor);
}

ModelConfig read_config(const Path& path) {
  const std::string text = read_file(path, kLongestFile);
  try {
    return parse_config(text);
  } catch (const Json::exception& error) {
    fail("cannot read {}: it is not valid JSON in UTF-8: {}", path.string(), error.what());
  } catch (const Error& error) {
    fail("cannot read {}: {}", path.string(), error.what());
  }
}

std::string config_text(const ModelConfig& config) {
  check_config(config);
  Json json = {{"wick_format", kFormat},
               {"model_type", config.writes_text()  ? "lite_language_model"
                              : config.reads_text() ? "lite_transformer"
                                                    : config.kind()}};
  Architecture architecture = config.architecture;
  for (const auto& [name, size] : sizes_of(architecture)) json[name] = *size;
  if (config.reads_text()) {
    const nn::LiteTransformerOptions& lite = config.text_options();
    json["positions"] = lite.positions == nn::Positions::learned ? "learned" : "sinusoidal";
    json["dropout"] = lite.dropout;

    json["tokenizer"] = config.tokenizer == TokenizerKind::bpe ? "bpe" : "basic_english";
  } else {
    json["input_mean"] = config.normalisation.mean;
    json["input_std"] = config.normalisation.deviation;
    json["pictures"] = config.framing == data::Framing::digit ? "digit" : "whole";
  }
  json["labels"] = config.labels;
  json["pruned"] = config.pruned;
  json["quantized"] = config.quantized;
  if (!config.sparse.empty()) json["sparse"] = config.sparse;
  if (!config.shrunk.empty()) json["shrunk"] = config.shrunk;
  json["trained_on"] = config.trained_on;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace wick
