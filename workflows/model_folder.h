#pragma once

#include "workflows/published/copy.h"
#include "workflows/task.h"

// A model on disk: config.json, model.safetensors and, for texts, the tokenizer's file.
namespace wick {

/// What `train_into` adds: the run's settings and result, and while it lasts, a subfolder with the
/// model so far and its checkpoint.
constexpr const char* kTrainingFile = "training.json";
constexpr const char* kCheckpointFolder = "checkpoint";
constexpr const char* kCheckpointFile = "checkpoint.safetensors";

/// `folder`, or if that has only the checkpoint of an unfinished run, the subfolder.
Path model_in(const Path& folder);

/// The tensor file of a model folder.
Path weights_path(const Path& folder);

/// What training adds to a model's folder.
std::vector<Path> files_of_a_run(const Path& folder);

/// All files that wick may have written into a model's folder.
std::vector<Path> model_files(const Path& folder);

/// Loads onto the CPU, in eval mode. `weights`, if given, replaces the folder's tensor file. The
/// folder is one of wick's, or one of ChatGLM3, Llama or GPT-2 as published.
Model load_model(const Path& folder, const Path& weights = {});

/// The tokenizer alone. Throws for a model of images.
std::shared_ptr<const data::Tokenizer> load_tokenizer(const Path& folder);

enum class IfExists { refuse, replace };

/// Writes the folder atomically. Pruned layers are stored as plain weights with their zeros, which
/// PyTorch loads, and are listed in the config. Only a folder that holds nothing but a wick model
/// is ever replaced. `add_files` gets the new folder before that takes its place.
void save_model(const Model& model, const Path& folder, IfExists if_exists = IfExists::refuse,
                const std::function<void(const Path&)>& add_files = {});

/// Changes a published model while it saves it, so that only a few layers are in memory at a time.
/// Those that `change` hands over are released, so the model is of no further use.
void save_changed(const Model& model, const Path& folder, IfExists if_exists, published::Form form,
                  const published::Change& change);

/// Throws if `save_model` would, so that a long run can fail before it starts.
void check_can_save(const Path& folder, IfExists if_exists);

}  // namespace wick
