#pragma once

#include "nn/sequential.h"
#include "workflows/model.h"

namespace wick {

/// The bytes of an ONNX file for `network`, whose examples have the shape `example`. Its input is
/// "input" and its output "logits", for a batch of any size.
///
/// An int8 layer stays int8, between QuantizeLinear and DequantizeLinear nodes, which runtimes turn
/// into integer kernels. Sparse and narrow weights become the floats that they stand for.
std::string to_onnx(nn::Sequential& network, const Shape& example,
                    const std::map<std::string, std::string>& metadata = {});

/// The same for a model of images, with its labels and normalisation as metadata. An MLP takes
/// [batch, pixels], and a CNN [batch, 1, height, width].
std::string to_onnx(const Model& model);

}  // namespace wick
