#pragma once

#include "bench/peer.h"

namespace wick::bench {

/// Times the MLP in f32, int8 and sparse at three batch sizes, beside ONNX Runtime and PyTorch, and
/// the Tiny Transformer in int8 beside f32.
void time_inference(Device device, const std::vector<Python>& pythons, int turns);

}  // namespace wick::bench
