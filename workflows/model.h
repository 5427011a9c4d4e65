#pragma once

#include <memory>

#include "data/tokenizer.h"
#include "workflows/model_config.h"

namespace wick {

namespace published {
struct Origin;
}

/// A network with all that it takes to use it on a user's files.
struct Model {
  ModelConfig config;
  std::unique_ptr<nn::Module> network;
  std::shared_ptr<const data::Tokenizer> tokenizer;      ///< for a model of texts
  std::shared_ptr<const published::Origin> origin = {};  ///< unless it is one of wick's own

  /// These throw for a model that is none, or has none.
  nn::LanguageModel& language_model() const;
  const data::Tokenizer& tokens() const;

  /// How many tokens at the start of a window of text are not predicted.
  int64_t given_tokens() const;
};

/// Gets a layer that a change to a large model is finished with, to save and release it.
using LayerDone = std::function<void(const std::string& name, nn::Child& layer)>;

std::unique_ptr<nn::Module> new_network(const Architecture& architecture);

/// A model with new random weights, on the CPU.
Model new_model(ModelConfig config, std::shared_ptr<const data::Tokenizer> tokenizer = nullptr);

/// The bytes that its tensors, and a language model's cache for a full context, take on a GPU.
int64_t bytes_on_gpu(const Model& model);

/// Throws, before anything is moved, if it would not fit.
void move_to(const Model& model, Device device);

/// Whether it has integer weights, or is one of wick's own with f16 ones.
bool is_quantized(const Model& model);

/// Whether its pruned layers will be saved without their zeros.
void store_sparse(Model& model, bool sparse);

/// Gives a Transformer another dropout probability for its further training.
void set_dropout(Model& model, double probability);

}  // namespace wick
