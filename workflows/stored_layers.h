#pragma once

#include "workflows/model.h"

// Between a network's compressed layers and the tensors and config entries that stand for them.
namespace wick {

/// What goes into the tensor file: masks are applied, and the weights in `config.sparse` packed.
/// Notes in `config` which layers are pruned, shrunk, quantized and sparse.
NamedTensors store_layers(nn::Module& network, ModelConfig& config);

/// Gives the new float network of `model` the layers that its config lists, and loads `stored`.
void restore_layers(Model& model, const NamedTensors& stored);

}  // namespace wick
