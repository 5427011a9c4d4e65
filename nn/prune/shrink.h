#pragma once

#include <map>

#include "nn/prune/masks.h"

// A hidden unit is a row of one weight and a column of the next. Once either is all zero, both can
// be cut out, and the ordinary dense kernels have less to do. The layers that are cut get new
// parameters, so make the optimizer afterwards.
namespace wick::nn::prune {

/// The Linear layers with a matrix as weight that, in a Sequential, feed an activation, perhaps
/// Dropout, and then another such layer.
Layers hidden_layers(Module& model);

/// Removes the units of hidden layers that have no inputs or no outputs left, but keeps one at
/// least. In `eval` mode the model computes what it did before, and the remaining weights keep
/// their masks. Returns the new number of units of each layer that lost some.
///
/// A unit without inputs gives a constant, which moves into the next layer's bias. If there is no
/// such bias, the unit stays unless the constant is zero.
std::map<std::string, int64_t> shrink(Module& model);

/// Cuts a hidden layer to its first `units`, so that the state of a shrunk model can be loaded.
void resize(Module& model, const std::string& layer, int64_t units);

}  // namespace wick::nn::prune
