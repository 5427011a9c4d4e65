#pragma once

#include "tensor/stored_tensor.h"

// Hugging Face's tensor file: the length of a header, the header as JSON, and the elements.
namespace wick {

/// Reads every tensor onto the CPU. All sizes are checked against the file's before any is used.
NamedTensors load_safetensors(const Path& path);

/// Reads and checks the header alone. An error leaves it to the caller to name the file.
StoredTensors open_safetensors(const std::shared_ptr<File>& file);

/// Writes tensors of any device and strides, atomically.
void save_safetensors(const Path& path, const NamedTensors& tensors);

}  // namespace wick
