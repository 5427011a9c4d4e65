#pragma once

#include "workflows/fit.h"
#include "workflows/model_folder.h"

// Training into a model folder. While the run lasts, a subfolder holds the model so far and a
// checkpoint, and any older model stays as it is. At its end, the finished model and its plots
// replace both. Each change is one step, so a run can be killed at any moment.
namespace wick {

struct RunFolder {
  Path path;
  IfExists if_exists = IfExists::refuse;
  /// Go on from the folder's checkpoint. Without one, start from the beginning, or if the run is
  /// finished, do nothing.
  bool resume = false;
  std::optional<int64_t> checkpoint_every = {};  ///< in steps
};

/// Throws if `train_into` would refuse the folder, so that it can fail before the data is read.
void check_can_train_into(const RunFolder& folder);

struct RunSummary {
  int64_t steps;
  double seconds;      ///< since the run was last started or resumed
  int64_t kept_epoch;  ///< counted from 1
  int64_t epochs;
  double loss;                           ///< of that epoch
  std::optional<Evaluation> validation;  ///< after it
  bool was_finished_before = false;      ///< so that resuming has done nothing
};

RunSummary train_into(const RunFolder& folder, const Task& task, const FitOptions& options);

}  // namespace wick
