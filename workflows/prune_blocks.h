#pragma once

#include "nn/prune/masks.h"
#include "workflows/evaluate.h"
#include "workflows/model.h"

// Pruning a language model one block at a time. The weights keep their dtype and get no masks, so
// this takes the memory of one block, however large the model is.
namespace wick {

enum class PruneMethod {
  block,        ///< the smallest weights, under one threshold for each block
  global,       ///< the same under one threshold for all
  layer,        ///< and under one for each matrix
  random,       ///< as nn::prune::random
  structured,   ///< as nn::prune::ln_structured
  two_of_four,  ///< the two smallest of every four neighbours
  wanda,        ///< in each row, those with the smallest |weight| times the norm of their input
  wanda_two_of_four,
};

struct BlockPruning {
  PruneMethod method = PruneMethod::block;
  double amount = 0.5;            ///< the share to be zero, those that are so already among them
  nn::prune::Layers layers = {};  ///< such as "blocks.19". None means all blocks
  double norm = 2;                ///< for `structured`
  std::optional<Sequences> calibration = {};  ///< for Wanda: windows of training text

  bool needs_text() const {
    return method == PruneMethod::wanda || method == PruneMethod::wanda_two_of_four;
  }
};

struct PrunedBlock {
  std::string name;
  int64_t weights, zeros;
  double seconds;  ///< without `done`
};

/// Replaces the linear layers by pruned ones, and lists them in the config. `done` gets each once
/// it is no longer needed, and `report` each block.
void prune_blocks(Model& model, const BlockPruning& options, const LayerDone& done = {},
                  const std::function<void(const PrunedBlock&)>& report = {});

/// How `model` does on `validation` with each block alone pruned. It is left as it was.
std::vector<Evaluation> block_sensitivity(Model& model, const data::Dataset& validation,
                                          double amount);

}  // namespace wick
