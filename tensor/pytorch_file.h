#pragma once

#include "tensor/stored_tensor.h"

// What torch.save writes: a zip archive with an entry for each storage, and a pickle that describes
// the tensors as views of those.
namespace wick {

/// Finds the tensors of a state dict, or of any dict of tensors and parameters, and refuses all
/// else. Nothing in the file is executed. An error leaves it to the caller to name the file.
StoredTensors open_pytorch_file(const std::shared_ptr<File>& file);

}  // namespace wick
