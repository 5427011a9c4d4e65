#pragma once

#include "tensor/stored_tensor.h"

// A model's tensors as they are published: safetensors or PyTorch's files, whole or in shards.
namespace wick {

struct Checkpoint {
  std::map<std::string, StoredTensor> tensors;
  std::vector<Path> files;  ///< the shards, and their index if there is one

  /// The size of the files that hold the tensors.
  int64_t bytes() const;
};

/// Checks the headers and reads no elements. A file is safetensors or PyTorch's zip, whatever its
/// name, or an index of shards that ends in .json. Of a folder's model.safetensors,
/// model.safetensors.index.json, pytorch_model.bin and pytorch_model.bin.index.json, the first
/// that exists is opened.
Checkpoint open_checkpoint(const Path& file_or_folder);

/// All tensors of a checkpoint, as contiguous copies on the CPU.
NamedTensors load_tensors(const Path& file_or_folder);

}  // namespace wick
