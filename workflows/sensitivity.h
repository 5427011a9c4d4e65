#pragma once

#include "workflows/calibrate.h"

// Which layers bear compression, and which need protecting. Each Linear is compressed by itself,
// measured on validation data, and put back, so the model is left as it was.
namespace wick {

struct QuantizationDamage {
  std::string layer;
  Evaluation evaluation;
  /// The power of the logits over that of their change, in decibels. Each bit is worth about 6.
  double signal_to_noise;
};

/// The most sensitive layer first.
std::vector<QuantizationDamage> quantization_sensitivity(nn::Module& model,
                                                         const data::Dataset& train,
                                                         const data::Dataset& validation,
                                                         const QuantizeOptions& options = {});

struct PruningDamage {
  std::string layer;
  std::vector<Evaluation> evaluations;  ///< for each of the amounts
};

/// In the model's order, with L1 pruning.
std::vector<PruningDamage> pruning_sensitivity(nn::Module& model, const data::Dataset& validation,
                                               const std::vector<double>& amounts);

}  // namespace wick
