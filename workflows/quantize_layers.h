#pragma once

#include "nn/quant/narrow_linear.h"
#include "workflows/model.h"

namespace wick {

struct LayerQuantizing {
  nn::quant::WeightFormat format = {};
  std::vector<std::string> skip = {};  ///< layers or blocks that stay as they are
  std::vector<std::string> fp16 = {};  ///< and those that only get f16 weights
};

/// Gives a published model's linear layers narrow weights, one after another, and hands each to
/// `done`. A sparse layer stays sparse, unless it gets 4 bits or zero points.
void quantize_layers(Model& model, const LayerQuantizing& options, const LayerDone& done = {});

}  // namespace wick
