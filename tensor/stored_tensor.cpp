#include "tensor/stored_tensor.h"

#include <algorithm>
#include <bit>

#include "report/characters.h"
#include "tensor/map.h"

namespace wick {
namespace {

static_assert(std::endian::native == std::endian::little, "the formats are little-endian");

/// Counts from the first element to the last, with those that a view skips.
int64_t elements_spanned(const StoredTensor& x) {
  if (x.shape.numel() == 0) return 0;
  int64_t count = 1;
  for (int axis = 0; axis < x.shape.rank(); ++axis) count += (x.shape[axis] - 1) * x.strides[axis];
  return count;
}

Tensor copy_with_strides(const StoredTensor& x) {
  if (x.foreign != nullptr) {
    const Tensor bytes = Tensor::empty({x.end() - x.position}, {DType::u8});
    x.file->read(x.position, bytes.mutable_address(), bytes.bytes());
    return x.foreign->convert(bytes).as_strided(x.shape, x.strides, 0);
  }
  // A C++ bool must hold 0 or 1, and a file's byte need not.
  const Tensor span =
      Tensor::empty({elements_spanned(x)}, {x.dtype == DType::boolean ? DType::u8 : x.dtype});
  x.file->read(x.position, span.mutable_address(), span.bytes());
  return raw::to(span, x.dtype).as_strided(x.shape, x.strides, 0);
}

}  // namespace

Tensor StoredTensor::map() const {
  if (foreign != nullptr || dtype == DType::boolean || position % size_of(dtype) != 0 ||
      shape.numel() == 0)
    return copy_with_strides(*this);
  return Tensor::borrow(file->map(position, end() - position), elements_spanned(*this), dtype)
      .as_strided(shape, strides, 0);
}

Tensor StoredTensor::read() const {
  if (strides == contiguous_strides(shape)) return copy_with_strides(*this);
  return raw::clone(map());
}

int64_t StoredTensor::end() const {
  return position +
         elements_spanned(*this) * (foreign != nullptr ? foreign->bytes : size_of(dtype));
}

StoredTensors open_with(StoredTensors (*reader)(const std::shared_ptr<File>&), const Path& path) {
  const auto file = std::make_shared<File>(path, "rb");
  try {
    return reader(file);
  } catch (const Error& error) {
    fail("cannot read {}: {}", path.string(), report::one_line(error.what()));
  }
}

NamedTensors read_all(const StoredTensors& tensors) {
  NamedTensors copies;
  for (const auto& [name, x] : tensors) copies[name] = x.read();
  return copies;
}

TensorFormat format_of(File& file) {
  std::string start(std::min<int64_t>(file.size(), 64), '\0');
  file.read(0, start.data(), std::ssize(start));
  check(!is_lfs_pointer(start),
        "it is a Git LFS pointer, not the weights: fetch them with 'git lfs pull'");

  // The length of a safetensors header comes before its brace, and can look like anything.
  if (start.size() > sizeof(uint64_t) && start[sizeof(uint64_t)] == '{')
    return TensorFormat::safetensors;
  if (start.starts_with("PK\3\4")) return TensorFormat::zip;
  constexpr std::string_view kOldMagicNumber = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
  return start.find(kOldMagicNumber) != std::string::npos ? TensorFormat::old_pytorch
                                                          : TensorFormat::unknown;
}

}  // namespace wick
