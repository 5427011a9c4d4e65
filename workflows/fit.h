#pragma once

#include <functional>

#include "workflows/training.h"

namespace wick {

struct Epoch {
  double loss;  ///< the mean over its steps, while the model changed
  std::optional<Evaluation> validation;
  int64_t last_step;
};

struct FitResult {
  std::vector<Epoch> epochs;
  int64_t steps;
  double seconds;
  size_t kept_epoch;                          ///< whose weights the model has: an index of `epochs`
  std::vector<float> losses, learning_rates;  ///< of each step
};

/// How a run survives its end. With `save`, Ctrl-C makes `fit` call it and then throw.
struct Checkpoints {
  std::function<void(const NamedTensors&)> save = {};
  std::optional<int64_t> every_steps = {};  ///< by default, every 20 seconds
  /// What `save` got in an earlier run with the same model, data and options. This run then ends
  /// with the same bits as that one would have.
  NamedTensors resume_from = {};
};

/// Trains `model` on its device. After each epoch it evaluates `validation`, if there is any. Once
/// the loss is not finite it throws, and names the step and the op where that began.
FitResult fit(nn::Module& model, const data::Dataset& train,
              const std::optional<data::Dataset>& validation = {}, FitOptions options = {},
              const Checkpoints& checkpoints = {});

}  // namespace wick
