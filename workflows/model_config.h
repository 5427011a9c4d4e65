#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "data/images.h"
#include "data/pictures.h"
#include "nn/models/cnn.h"
#include "nn/models/decoder.h"
#include "nn/models/lite_transformer.h"
#include "nn/models/mlp.h"
#include "tensor/stored_tensor.h"

namespace wick {

constexpr const char* kConfigFile = "config.json";

/// The version of the files that wick writes.
constexpr int64_t kFormat = 1;
void check_format(int64_t format);

using Architecture =
    std::variant<nn::MLPOptions, nn::LiteTransformerOptions, nn::CNNOptions, nn::DecoderOptions>;

enum class TokenizerKind { bpe, basic_english };

/// What config.json holds. docs/model-folder.md describes the file.
struct ModelConfig {
  Architecture architecture;
  std::vector<std::string> labels;      ///< the name of each class
  data::Normalisation normalisation;    ///< for a model of images
  std::vector<std::string> pruned;      ///< layers whose zeros stay zero in fine-tuning
  std::vector<std::string> quantized;   ///< layers with weights of 16 bits or fewer
  std::vector<std::string> trained_on;  ///< fingerprints of data sets

  TokenizerKind tokenizer = TokenizerKind::bpe;  ///< `new_model` sets it
  std::vector<std::string> sparse = {};          ///< layers that are stored without their zeros
  std::map<std::string, int64_t> shrunk = {};    ///< hidden layers with fewer units than usual
  data::Framing framing = data::Framing::digit;  ///< how a picture becomes an image

  /// Unless 0, a language model gets its texts in windows of this many tokens, and not of all that
  /// it can read. It is not saved.
  int64_t window = 0;

  bool is_decoder() const { return std::holds_alternative<nn::DecoderOptions>(architecture); }
  bool reads_text() const {
    return is_decoder() || std::holds_alternative<nn::LiteTransformerOptions>(architecture);
  }
  bool writes_text() const { return is_decoder() || (reads_text() && text_options().classes == 0); }

  /// For a model of Lite blocks.
  const nn::LiteTransformerOptions& text_options() const {
    return std::get<nn::LiteTransformerOptions>(architecture);
  }

  /// For any model of texts.
  int64_t max_length() const;
  int64_t vocab_size() const;

  /// As `wick train` calls it.
  std::string kind() const;

  /// One example of a model of images: [pixels], or for a CNN [1, height, width].
  Shape image_shape() const;
};

/// Throws for a size outside the limits of the format, or a label too many or too few.
void check_config(const ModelConfig& config);

/// The layers that can shrink, with their units before they do.
std::map<std::string, int64_t> hidden_units(const Architecture& architecture);

/// Throws if the architecture needs far more weights than these. A small mismatch gets a precise
/// message when they are loaded, but a huge one must not be allocated first.
void check_weights_suffice(const Architecture& architecture, const StoredTensors& tensors);

ModelConfig read_config(const Path& path);
std::string config_text(const ModelConfig& config);

}  // namespace wick
