#pragma once

#include "nn/quant/quantize.h"
#include "workflows/training.h"

namespace wick {

struct QuantizeOptions {
  int64_t samples = 500;
  std::vector<std::string> skip = {};  ///< layers that stay float
  std::vector<std::string> fp16 = {};  ///< layers that only get f16 weights
  nn::quant::Config config = {};       ///< for all the others
  /// If given, the model trains on with the rounding simulated, before it is converted.
  std::optional<FitOptions> training = {};

  bool needs_data() const { return config.mode == nn::quant::Mode::int8 || training.has_value(); }
};

/// Quantizes the Linear layers of `model`, with ranges observed on a sample of `train`. That must
/// be training data: calibrating on the test set would leak it into the model.
void quantize(nn::Module& model, const data::Dataset& train, const QuantizeOptions& options = {});

/// All of that but the converting, after which the layers' observers can be read.
void calibrate(nn::Module& model, const data::Dataset& train, const QuantizeOptions& options = {});

/// An SVG plot of what each layer's observer has seen, and of the range that it has chosen.
std::string plot_of_ranges(nn::Module& calibrated);

}  // namespace wick
