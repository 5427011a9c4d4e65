#pragma once

#include "nn/models/transformer.h"

// Wanda (Sun, Liu, Bair and Kolter, 2023) ranks a weight by its magnitude times the norm of the
// input that it multiplies. In a language model a few inputs are a hundred times the others, so
// even a small weight on one of those matters.
namespace wick::nn::prune {

/// A text on its way through a model, one block at a time.
class Calibration {
 public:
  Calibration(Transformer& model, const Sequences& ids);

  /// For each linear layer of this block: the norms [inputs], on the CPU, over all tokens.
  std::map<const Child*, Tensor> input_norms(size_t block);

  /// Takes the text through the blocks before this one. It cannot go back.
  void advance_to(size_t block);

 private:
  Transformer& model_;
  size_t next_block_ = 0;
  std::vector<Sequences> inputs_;  // of that block, one sequence each
};

/// A copy of the CPU matrix `weight` that keeps `kept` of each run of `group` inputs: those with
/// the largest |weight| * input norm, or without norms, the largest |weight|.
Tensor keep_most_used(const Tensor& weight, const Tensor& input_norms, int64_t group, int64_t kept);

}  // namespace wick::nn::prune
