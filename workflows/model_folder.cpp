#include "workflows/model_folder.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "data/bpe.h"
#include "data/vocabulary.h"
#include "nn/stored_linear.h"
#include "tensor/safetensors.h"
#include "workflows/interrupt.h"
#include "workflows/published/load.h"
#include "workflows/stored_layers.h"

namespace wick {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWeightsFile = "model.safetensors";
constexpr const char* kBpeFile = "tokenizer.json";
constexpr const char* kVocabularyFile = "vocab.txt";

ModelConfig config_in(const Path& folder) {
  check(fs::exists(folder), "there is no model folder {}", folder.string());
  check(fs::is_directory(folder), "{} is a file: give the model's folder", folder.string());
  return read_config(model_in(folder) / kConfigFile);
}

Path tokenizer_path(const Path& folder, const ModelConfig& config) {
  return model_in(folder) / (config.tokenizer == TokenizerKind::bpe ? kBpeFile : kVocabularyFile);
}

void save_published(const Model& model, const Path& folder, published::Form form,
                    const std::function<void(const Path&)>& add_files,
                    const published::Change& change) {
  remove_abandoned_writes_beside(folder);  // each may be as large as the model
  write_atomically(folder, [&](const Path& temporary) {
    published::write_copy(model, temporary, form, change);
    if (add_files) add_files(temporary);
    published::write_record(model, temporary);
  });
}

}  // namespace

Path model_in(const Path& folder) {
  const bool has_only_checkpoint =
      !fs::exists(folder / kConfigFile) && fs::exists(folder / kCheckpointFolder / kCheckpointFile);
  return has_only_checkpoint ? folder / kCheckpointFolder : folder;
}

Path weights_path(const Path& folder) { return model_in(folder) / kWeightsFile; }

std::vector<Path> files_of_a_run(const Path& folder) {
  return {folder / kTrainingFile, folder / kCheckpointFile, folder / "loss.svg",
          folder / "accuracy.svg", folder / "learning_rate.svg"};
}

std::vector<Path> model_files(const Path& folder) {
  std::vector<Path> files = published::recorded_files(folder);
  if (!files.empty()) return files;
  files = files_of_a_run(folder);
  for (const char* name : {kConfigFile, kWeightsFile, kBpeFile, kVocabularyFile})
    files.push_back(folder / name);
  return files;
}

std::shared_ptr<const data::Tokenizer> load_tokenizer(const Path& folder) {
  if (published::is_published(model_in(folder))) {
    auto tokenizer = published::load_tokenizer(model_in(folder));
    check(tokenizer != nullptr, "{} has no tokenizer", folder.string());
    return tokenizer;
  }
  const ModelConfig config = config_in(folder);
  check(config.reads_text(), "{} is a model of images, and has no tokenizer", folder.string());
  const Path file = tokenizer_path(folder, config);
  if (config.tokenizer == TokenizerKind::bpe)
    return std::make_shared<data::Bpe>(data::Bpe::load(file));
  return std::make_shared<data::Vocabulary>(data::Vocabulary::load(file));
}

Model load_model(const Path& folder, const Path& weights) {
  if (published::is_published(model_in(folder))) return published::load(model_in(folder), weights);
  ModelConfig config = config_in(folder);
  const Checkpoint checkpoint = open_checkpoint(weights.empty() ? weights_path(folder) : weights);
  const auto tokenizer = config.reads_text() ? load_tokenizer(folder) : nullptr;

  try {
    check_weights_suffice(config.architecture, checkpoint.tensors);
    Model model = new_model(std::move(config), tokenizer);
    restore_layers(model, read_all(checkpoint.tensors));
    model.network->eval();
    return model;
  } catch (const Error& error) {
    fail("cannot load {}: {}", folder.string(), error.what());
  }
}

void check_can_save(const Path& folder, IfExists if_exists) {
  check(!folder.empty(), "the output folder has no name");
  Path parent = fs::weakly_canonical(fs::absolute(folder)).parent_path();
  while (!fs::exists(parent)) parent = parent.parent_path();
  check(fs::is_directory(parent), "cannot write {}: {} is a file", folder.string(),
        parent.string());
  if (access(parent.c_str(), W_OK) != 0)
    fail("cannot write {}: {}", folder.string(), std::strerror(errno));

  if (!fs::exists(fs::symlink_status(folder))) return;
  check(fs::is_directory(folder), "{} exists and is not a folder", folder.string());
  // The folder is exchanged for a new one, and a shell that stood in it would be left nowhere.
  check(!fs::equivalent(folder, fs::current_path()),
        "cannot save into the current folder: name a new one");
  std::vector<Path> entries;
  for (const Path& entry : fs::directory_iterator(folder)) {
    if (!is_abandoned_write(entry)) entries.push_back(entry);
  }
  if (entries.empty()) return;
  check(if_exists == IfExists::replace,
        "{} exists already: choose another name, or replace it with --force", folder.string());
  check(!published::is_published(folder) || !published::recorded_files(folder).empty(),
        "will not replace {}: it is a published model, and not a copy that wick has made",
        folder.string());
  if (std::erase(entries, folder / kCheckpointFolder) > 0)
    check_can_save(folder / kCheckpointFolder, if_exists);
  for (const Path& entry : entries) {
    check(fs::is_regular_file(entry) && (std::ranges::count(model_files(folder), entry) > 0 ||
                                         entry.filename() == ".DS_Store"),
          "will not replace {}: it holds '{}', which is no part of a wick model and would be lost",
          folder.string(), entry.filename().string());
  }
  try {
    if (published::recorded_files(model_in(folder)).empty()) config_in(folder);
  } catch (const Error& error) {
    fail("will not replace {}, which is not a wick model: {}", folder.string(), error.what());
  }
}

void save_model(const Model& model, const Path& folder, IfExists if_exists,
                const std::function<void(const Path&)>& add_files) {
  check_can_save(folder, if_exists);
  if (model.origin) {
    const auto form =
        model.config.sparse.empty() ? published::Form::as_it_is : published::Form::sparse;
    return save_published(model, folder, form, add_files, [&](const LayerDone& done) {
      for (const auto& [name, layer] : published::layers_with_tensors(*model.network))
        done(name, *layer);
    });
  }
  ModelConfig config = model.config;
  const NamedTensors tensors = store_layers(*model.network, config);
  write_atomically(folder, [&](const Path& temporary) {
    fs::create_directory(temporary);
    write_file(temporary / kConfigFile, config_text(config));
    save_safetensors(weights_path(temporary), tensors);
    if (model.tokenizer) model.tokenizer->save(tokenizer_path(temporary, config));
    if (add_files) add_files(temporary);
  });
}

void save_changed(const Model& model, const Path& folder, IfExists if_exists, published::Form form,
                  const published::Change& change) {
  check(model.origin != nullptr, "save_changed is for published models: use save_model");
  check_can_save(folder, if_exists);
  const InterruptScope interrupts;  // so that Ctrl-C removes what was written
  save_published(model, folder, form, {}, [&](const LayerDone& write) {
    change([&](const std::string& name, nn::Child& layer) {
      check(!InterruptScope::was_interrupted(), "interrupted: nothing was saved");
      write(name, layer);
      nn::release(layer);
    });
  });
}

}  // namespace wick
