#pragma once

#include <vector>

#include "tensor/tensor.h"

// Choosing the smallest of many weights. All tensors here are on the CPU.
namespace wick::nn::prune {

/// The smallest of some magnitudes are those below `value`, and `ties` of those equal to it.
struct Threshold {
  float value;
  int64_t ties;
};

/// For the `count` smallest magnitudes among `weights`, which have one float dtype. It reads them
/// once if they have 16 bits and twice if 32, and neither sorts nor copies them. Throws if one is
/// not finite.
Threshold find_threshold(const std::vector<Tensor>& weights, int64_t count);

/// A copy of `weight` with zeros for those. It uses up ties, first come first, so that the count is
/// exact once all the weights have been through.
Tensor without_smallest(const Tensor& weight, Threshold& threshold);

/// For f32 `scores` [rows, columns]: 1 for the `kept` highest in each run of `group` columns, and 0
/// for the others. Among equals, the first get a 0. A shorter last run also keeps up to `kept`.
Tensor highest_in_groups(const Tensor& scores, int64_t group, int64_t kept);

}  // namespace wick::nn::prune
