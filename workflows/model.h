#pragma once

#include <memory>

#include "data/labelled_texts.h"
#include "data/tokenizer.h"
#include "workflows/model_config.h"

namespace wick {

/// A network with all that it takes to use it on a user's files.
struct Model {
  ModelConfig config;
  std::unique_ptr<nn::Module> network;
  std::shared_ptr<const data::Tokenizer> tokenizer;  ///< for a model of texts
};

/// A model with new random weights, on the CPU.
Model new_model(ModelConfig config, std::shared_ptr<const data::Tokenizer> tokenizer = nullptr);

/// Whether its pruned layers will be saved without their zeros.
void store_sparse(Model& model, bool sparse);

/// Gives a Transformer another dropout probability for its further training.
void set_dropout(Model& model, double probability);

}  // namespace wick
