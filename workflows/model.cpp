#include "workflows/model.h"

#include <algorithm>

#include "data/vocabulary.h"
#include "kernels/runtime/cuda/driver.h"
#include "nn/layers.h"
#include "nn/prune/prune.h"
#include "nn/state.h"
#include "report/units.h"

namespace wick {

nn::LanguageModel& Model::language_model() const {
  check(config.writes_text(), "this is no language model: 'wick train lm' makes one");
  return dynamic_cast<nn::LanguageModel&>(*network);
}

const data::Tokenizer& Model::tokens() const {
  check(tokenizer != nullptr, "the model's folder has no tokenizer, so it cannot read text");
  return *tokenizer;
}

int64_t Model::given_tokens() const {
  return tokenizer ? std::max<int64_t>(std::ssize(tokenizer->start_ids()), 1) : 1;
}

std::unique_ptr<nn::Module> new_network(const Architecture& architecture) {
  if (const auto* mlp = std::get_if<nn::MLPOptions>(&architecture))
    return std::make_unique<nn::MLP>(*mlp);
  if (const auto* cnn = std::get_if<nn::CNNOptions>(&architecture))
    return std::make_unique<nn::CNN>(*cnn);
  if (const auto* decoder = std::get_if<nn::DecoderOptions>(&architecture))
    return std::make_unique<nn::Decoder>(*decoder);
  const auto& lite = std::get<nn::LiteTransformerOptions>(architecture);
  if (lite.classes == 0) return std::make_unique<nn::LiteLanguageModel>(lite);
  return std::make_unique<nn::LiteTransformer>(lite);
}

Model new_model(ModelConfig config, std::shared_ptr<const data::Tokenizer> tokenizer) {
  check_config(config);
  if (config.reads_text()) {
    const int64_t pieces = tokenizer ? tokenizer->size() : 0;
    check(pieces == config.vocab_size(), "the vocabulary has {} entries, and the model {}", pieces,
          config.vocab_size());
    const bool has_words = dynamic_cast<const data::Vocabulary*>(tokenizer.get()) != nullptr;
    config.tokenizer = has_words ? TokenizerKind::basic_english : TokenizerKind::bpe;
  }
  std::unique_ptr<nn::Module> network = new_network(config.architecture);
  return {std::move(config), std::move(network), std::move(tokenizer)};
}

int64_t bytes_on_gpu(const Model& model) {
  int64_t bytes = 0;
  for (const auto& [name, x] : model.network->state_dict()) bytes += kernels::size_class(x.bytes());
  if (!model.config.writes_text()) return bytes;

  const Architecture& architecture = model.config.architecture;
  const auto* decoder = std::get_if<nn::DecoderOptions>(&architecture);
  const int64_t keys = decoder != nullptr ? decoder->kv_heads * decoder->head_size
                                          : model.config.text_options().width;
  // Some contexts are far longer than any chat, and must not keep a small model off the card.
  const int64_t tokens = std::min<int64_t>(model.config.max_length(), 8192);
  return bytes +
         std::ssize(model.language_model().blocks()) * tokens * 2 * keys * size_of(DType::f32);
}

void move_to(const Model& model, Device device) {
  if (device == Device::cuda && model.network->device() != device) {
    constexpr int64_t kWorkingRoom = 512 << 20;  // for activations, widened weights and cuBLAS
    const int64_t needed = bytes_on_gpu(model) + (model.origin ? kWorkingRoom : 0);
    const int64_t free =
        kernels::cuda::free_bytes() + kernels::memory_statistics(device).bytes_cached;
    check(
        needed <= free,
        "the model needs {} of the GPU's memory, and {} is free: use --device cpu, or quantize it",
        report::bytes(needed), report::bytes(free));
  }
  model.network->to(device);
}

bool is_quantized(const Model& model) {
  return !model.config.quantized.empty() ||
         std::ranges::any_of(model.network->state_dict(), [](const auto& named) {
           return nn::is_scale_or_zero_point(named.first);
         });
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
  check(std::holds_alternative<nn::LiteTransformerOptions>(model.config.architecture),
        "only the Lite blocks have dropout");
  for (const auto& [name, child] : model.network->named_modules()) {
    if (child->as<nn::Dropout>() != nullptr)
      child->module = std::make_unique<nn::Dropout>(probability);
  }
  model.network->train(model.network->is_training());  // the new layers take on its mode
  std::get<nn::LiteTransformerOptions>(model.config.architecture).dropout = probability;
}

}  // namespace wick
