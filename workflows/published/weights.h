#pragma once

#include "tensor/checkpoint.h"
#include "workflows/published/config.h"

namespace wick::published {

/// A published checkpoint, seen layer by layer under wick's names and in wick's shapes.
class Weights {
 public:
  /// Throws for a tensor that is no part of such a model.
  Weights(const Config& config, Checkpoint checkpoint);

  const Checkpoint& checkpoint() const { return checkpoint_; }

  /// "blocks.19.ffn.down" is stored as "transformer.encoder.layers.19.mlp.dense_4h_to_h".
  std::string stored_name(const std::string& layer) const;
  /// The other way, also for a whole block. Any other name comes back as it is.
  std::string own_name(const std::string& stored) const;

  /// Those that have tensors here.
  std::vector<std::string> layers() const;

  /// A layer's "weight" and so on, mapped, with a mask applied if there is one.
  NamedTensors read(const std::string& layer) const;

  /// The reverse, under full names. What is f32 goes back to the dtype that it was stored in.
  NamedTensors as_stored(const std::string& layer, NamedTensors tensors) const;

  /// Whether a stored tensor is no parameter: a table that can be computed, or a copy of a tied
  /// one.
  bool is_unused(const std::string& stored) const;
  bool is_tied_head(const std::string& stored) const { return tied_ && stored == "lm_head.weight"; }

 private:
  NamedTensors transposed_for_gpt2(const std::string& layer, NamedTensors tensors) const;

  Family family_;
  bool tied_;
  Checkpoint checkpoint_;
  std::string prefix_;  // of all names
  std::map<std::string, std::map<std::string, StoredTensor>> layers_;
};

}  // namespace wick::published
