#pragma once

#include "workflows/model.h"
#include "workflows/published/weights.h"

// ChatGLM3, Llama and GPT-2 folders, as they are published.
namespace wick::published {

/// Where a Model came from.
struct Origin {
  Path folder;
  Config config;
  Weights weights;
};

/// The layers work on the mapped files in their own dtype, so little is read until it runs. A
/// folder without a tokenizer gives a model without one. `weights` may replace the folder's.
Model load(const Path& folder, const Path& weights = {});

/// Null if there is none.
std::shared_ptr<const data::Tokenizer> load_tokenizer(const Path& folder);

/// Makes all weights f32 parameters, with masks on the layers that were pruned.
void make_trainable(const Model& model);

}  // namespace wick::published
