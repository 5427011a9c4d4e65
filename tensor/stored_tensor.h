#pragma once

#include "tensor/files.h"
#include "tensor/foreign_dtype.h"

// What the formats of tensor files have in common: each says where in a file a tensor lies.
namespace wick {

/// A tensor that is still in its file. Whoever makes one has checked that it fits there.
struct StoredTensor {
  std::shared_ptr<File> file;
  int64_t position = 0;  ///< of the first element, in bytes
  DType dtype = DType::f32;
  Shape shape, strides;
  const ForeignDType* foreign = nullptr;  ///< what the file has, if that is not `dtype`

  /// A CPU tensor with these strides, whose pages the system reads when they are first touched.
  /// Writing to it changes neither the file nor the result of another call. Only elements that
  /// are misaligned, foreign or bool are copied.
  Tensor map() const;

  /// A contiguous copy on the CPU.
  Tensor read() const;

  /// The position after the last element.
  int64_t end() const;
};

using StoredTensors = std::map<std::string, StoredTensor>;

/// Opens a file, has `reader` find its tensors, and puts the file's name before any complaint.
StoredTensors open_with(StoredTensors (*reader)(const std::shared_ptr<File>&), const Path& path);

/// Contiguous copies of them all.
NamedTensors read_all(const StoredTensors& tensors);

enum class TensorFormat { safetensors, zip, old_pytorch, unknown };

/// Tells the format by the first bytes. Throws for the stub that Git LFS leaves in a file's place.
TensorFormat format_of(File& file);

}  // namespace wick
