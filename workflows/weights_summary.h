#pragma once

#include "nn/state.h"
#include "tensor/files.h"

namespace wick {

struct TensorSummary {
  std::string name;
  std::string stored_as;  ///< its dtype, "i4", or "sparse" and a dtype
  Shape shape;
  nn::ParameterCount count;
};

struct WeightsSummary {
  nn::ParameterCount total;
  int64_t bytes;
  std::vector<TensorSummary> tensors;  ///< with a packed weight as one
};

/// For a model's folder or a tensor file, or with `weights` in the place of the folder's. It holds
/// one layer at a time.
WeightsSummary summarise_weights(const Path& file_or_folder, const Path& weights = {});

}  // namespace wick
