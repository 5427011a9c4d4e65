#include "workflows/model.h"

#include <algorithm>

#include "data/vocabulary.h"
#include "nn/layers.h"
#include "nn/prune/prune.h"

namespace wick {

Model new_model(ModelConfig config, std::shared_ptr<const data::Tokenizer> tokenizer) {
  check_config(config);
  Model model{std::move(config), nullptr, std::move(tokenizer)};
  if (const auto* mlp = std::get_if<nn::MLPOptions>(&model.config.architecture)) {
    model.network = std::make_unique<nn::MLP>(*mlp);
    return model;
  }
  if (const auto* cnn = std::get_if<nn::CNNOptions>(&model.config.architecture)) {
    model.network = std::make_unique<nn::CNN>(*cnn);
    return model;
  }
  const nn::LiteTransformerOptions& options = model.config.text_options();
  const int64_t pieces = model.tokenizer ? model.tokenizer->size() : 0;
  check(pieces == options.vocab_size, "the vocabulary has {} entries, and the model {}", pieces,
        options.vocab_size);
  const bool has_words = dynamic_cast<const data::Vocabulary*>(model.tokenizer.get()) != nullptr;
  model.config.tokenizer = has_words ? TokenizerKind::basic_english : TokenizerKind::bpe;
  if (model.config.writes_text()) {
    model.network = std::make_unique<nn::LiteLanguageModel>(options);
  } else {
    model.network = std::make_unique<nn::LiteTransformer>(options);
  }
  return model;
}

void store_sparse(Model& model, bool sparse) {
  model.config.sparse.clear();
  if (!sparse) return;
  for (const auto& [name, child] : model.network->named_modules()) {
    if (child->as<nn::prune::MaskedLinear>() != nullptr ||
        std::ranges::count(model.config.pruned, name) > 0)
      model.config.sparse.push_back(name);
  }
}

void set_dropout(Model& model, double probability) {
  for (const auto& [name, child] : model.network->named_modules()) {
    if (child->as<nn::Dropout>() != nullptr)
      child->module = std::make_unique<nn::Dropout>(probability);
  }
  model.network->train(model.network->is_training());  // the new layers take on its mode
  std::get<nn::LiteTransformerOptions>(model.config.architecture).dropout = probability;
}

}  // namespace wick
