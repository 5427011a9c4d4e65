#pragma once

#include "bench/peer.h"

// ChatGLM3's sizes, with random weights. Each writes its checkpoint into the user's cache folder,
// and removes it again.
namespace wick::bench {

/// One token after another from four layers, dense, quantized and sparse, beside llama.cpp.
void time_decoding(Device device, const std::vector<Python>& pythons, int turns);

/// Half of one layer's weights, beside PyTorch.
void time_pruning(const std::vector<Python>& pythons, int turns);

/// The speed and the memory of all 28 layers.
void time_full_size(Device device, int turns);

}  // namespace wick::bench
