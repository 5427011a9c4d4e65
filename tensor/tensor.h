#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "kernels/runtime/memory.h"
#include "tensor/no_grad.h"
#include "tensor/shape.h"

namespace wick {

namespace autograd {
struct Node;
}

struct TensorOptions {
  DType dtype = DType::f32;
  Device device = Device::cpu;
};

/// An n-dimensional array on a device. Element (i, j, ...) lies at
/// `offset + i * strides[0] + j * strides[1] + ...` in a storage that many tensors can share.
///
/// A Tensor is a handle: copying one is cheap and gives the same tensor. `clone` copies elements.
class Tensor {
 public:
  /// No tensor, like a null pointer.
  Tensor() = default;

  /// A new contiguous tensor whose elements are not initialised.
  static Tensor empty(const Shape& shape, TensorOptions options = {});

  bool defined() const { return impl_ != nullptr; }
  const Shape& shape() const { return impl().shape; }
  const Shape& strides() const { return impl().strides; }
  int64_t offset() const { return impl().offset; }
  int rank() const { return shape().rank(); }
  int64_t size(int axis) const { return shape()[resolve_axis("size", axis, shape())]; }
  int64_t numel() const { return impl().numel; }
  int64_t bytes() const { return numel() * size_of(dtype()); }
  DType dtype() const { return impl().dtype; }
  Device device() const { return impl().storage->buffer.device(); }
  TensorOptions options() const { return {dtype(), device()}; }

  /// Whether the elements lie row by row without gaps.
  bool is_contiguous() const;
  bool shares_storage(const Tensor& other) const { return impl().storage == other.impl().storage; }

  /// The elements of a contiguous tensor of type T, for a kernel. They are on the tensor's device.
  template <class T>
  const T* data() const {
    check_is_array_of(dtype_of<T>());
    return static_cast<const T*>(address());
  }

  template <class T>
  T* mutable_data() const {
    check_is_array_of(dtype_of<T>());
    return static_cast<T*>(mutable_address());
  }

  /// The first element, whatever the dtype and the strides. Asking to write counts as a change.
  const void* address() const;
  void* mutable_address() const;

  /// Copies the elements to the host, row by row, as T: float, double, int64_t, int or uint8_t.
  template <class T = float>
  std::vector<T> to_vector() const;

  /// The value of a tensor with one element.
  template <class T = float>
  T item() const {
    check(numel() == 1, "item: a tensor of shape {} is not one number", shape());
    return to_vector<T>()[0];
  }

  /// Whether this tensor is a parameter, or was computed from one.
  bool requires_grad() const { return impl().node != nullptr || impl().untracked_by != nullptr; }

  /// The same elements, not copied, with no tie to any gradient.
  Tensor detach() const;

  // The rest is for those who write ops.

  /// [count] on the CPU, in memory that is not wick's own, such as a mapped file. The tensor and
  /// its views keep `elements` alive.
  static Tensor borrow(std::shared_ptr<void> elements, int64_t count, DType dtype);

  /// Another look at the same storage, from which all views are made.
  Tensor as_strided(const Shape& shape, const Shape& strides, int64_t offset) const;

  /// Makes every copy of this handle show `other`'s elements. This is how a model changes device.
  void replace_data(const Tensor& other) const;

  /// Counts the changes to the storage, through any view.
  int64_t version() const { return impl().storage->version; }

  /// Whether no other handle or view can see these elements, so that they are free to overwrite.
  bool is_sole_owner() const { return impl_.use_count() == 1 && impl().storage.use_count() == 1; }

  /// Indices that were copied from the host keep the original until they change, so that checking
  /// them there does not wait for the GPU.
  void keep_host_copy(const void* elements) const;

  /// The elements, contiguous and on the CPU, to read.
  Tensor on_host() const;

  /// This tensor's place in the graph. Only autograd/ looks inside.
  std::shared_ptr<autograd::Node>& node() const { return impl().node; }

  /// Functions in `raw` know no gradients. If an input needs one, they leave their name on the
  /// result, and autograd refuses to go through it unless an op has supplied the gradient.
  void mark_computed_from(const Tensor& input, const char* function) const;
  const char* untracked_by() const { return impl().untracked_by; }

 private:
  struct Storage {
    Storage(Device device, int64_t bytes) : buffer(device, bytes), bytes(bytes) {}
    Storage(std::shared_ptr<void> memory, int64_t bytes)
        : buffer(memory.get()), bytes(bytes), borrowed(std::move(memory)) {}
    kernels::Buffer buffer;
    int64_t bytes;
    int64_t version = 0;
    std::shared_ptr<Storage> host_copy;
    std::shared_ptr<void> borrowed;
  };

  struct Impl {
    std::shared_ptr<Storage> storage;
    DType dtype;
    Shape shape, strides;
    int64_t offset, numel;
    std::shared_ptr<autograd::Node> node = nullptr;
    const char* untracked_by = nullptr;
  };

  explicit Tensor(Impl impl) : impl_(std::make_shared<Impl>(std::move(impl))) {}

  Impl& impl() const {
    check(defined(), "a tensor was used before anything was assigned to it");
    return *impl_;
  }

  void check_is_array_of(DType type) const;

  std::shared_ptr<Impl> impl_;
};

/// A model's state, or a tensor file's content.
using NamedTensors = std::map<std::string, Tensor>;

/// Whether every element of such a view lies in a storage of `stored` elements.
bool view_fits(const Shape& shape, const Shape& strides, int64_t offset, int64_t stored);

/// Throws, in the name of `op`, unless `x` has this dtype, or the two are on one device.
void check_dtype(std::string_view op, std::string_view role, const Tensor& x, DType dtype);
void check_same_device(std::string_view op, const Tensor& a, const Tensor& b);

}  // namespace wick
