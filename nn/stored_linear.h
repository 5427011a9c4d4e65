#pragma once

#include "nn/linear.h"

// Between a linear layer and its tensors, for weights that stay in the form that a file has them
// in.
namespace wick::nn {

/// A Linear for a dense f32 "weight", and otherwise a NarrowLinear. Neither copies its weight, if
/// that is contiguous.
std::unique_ptr<LinearLayer> linear_from(const NamedTensors& stored);

/// The dense "weight" of a float layer, in its own dtype, and its "bias" if it has one. Throws for
/// a layer with integer weights.
NamedTensors float_tensors_of(const Module& layer);

/// Gives back the memory of a layer that is not needed again.
void release(Child& layer);

}  // namespace wick::nn
