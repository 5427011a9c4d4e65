#include "tensor/tensor.h"

namespace wick {

Tensor Tensor::empty(const Shape& shape, TensorOptions options) {
  const int64_t numel = shape.numel();
  auto storage = std::make_shared<Storage>(options.device, numel * size_of(options.dtype));
  return Tensor({std::move(storage), options.dtype, shape, contiguous_strides(shape), 0, numel});
}

Tensor Tensor::borrow(std::shared_ptr<void> elements, int64_t count, DType dtype) {
  auto storage = std::make_shared<Storage>(std::move(elements), count * size_of(dtype));
  return Tensor({std::move(storage), dtype, {count}, {1}, 0, count});
}

bool Tensor::is_contiguous() const {
  const Impl& self = impl();
  int64_t expected = 1;
  for (int axis = rank() - 1; axis >= 0 && self.numel > 0; --axis) {
    if (self.shape[axis] != 1 && self.strides[axis] != expected) return false;
    expected *= self.shape[axis];
  }
  return true;
}

const void* Tensor::address() const {
  return impl().storage->buffer.data() + offset() * size_of(dtype());
}

void* Tensor::mutable_address() const {
  check(NoGrad::is_active() || !requires_grad(),
        "cannot change a tensor in place while it needs a gradient: compute a new tensor instead, "
        "or do it in a NoGrad scope");
  ++impl().storage->version;
  impl().storage->host_copy = nullptr;
  return const_cast<void*>(address());
}

void Tensor::check_is_array_of(DType type) const {
  check_dtype("data", "tensor", *this, type);
  check(is_contiguous(), "data: the shape {} with strides {} is not contiguous: call contiguous()",
        shape(), strides());
}

Tensor Tensor::detach() const {
  return Tensor({impl().storage, dtype(), shape(), strides(), offset(), numel()});
}

Tensor Tensor::as_strided(const Shape& shape, const Shape& strides, int64_t offset) const {
  const int64_t numel = shape.numel();
  const int64_t stored = impl().storage->bytes / size_of(dtype());
  check(view_fits(shape, strides, offset, stored),
        "as_strided: the shape {} with strides {} from offset {} leaves the storage's {} elements",
        shape, strides, offset, stored);

  Tensor view({impl().storage, dtype(), shape, strides, numel == 0 ? 0 : offset, numel});
  view.mark_computed_from(*this, "view");
  return view;
}

void Tensor::replace_data(const Tensor& other) const {
  check(other.shape() == shape(), "replace_data: the shapes {} and {} differ", shape(),
        other.shape());
  impl().storage = other.impl().storage;
  impl().dtype = other.dtype();
  impl().strides = other.strides();
  impl().offset = other.offset();
}

void Tensor::keep_host_copy(const void* elements) const {
  if (dtype() != DType::i64 || device() == Device::cpu) return;
  Storage& storage = *impl().storage;
  storage.host_copy = std::make_shared<Storage>(Device::cpu, storage.bytes);
  kernels::copy_bytes(Device::cpu, storage.host_copy->buffer.data(), Device::cpu, elements,
                      storage.bytes);
}

void Tensor::mark_computed_from(const Tensor& input, const char* function) const {
  if (input.requires_grad() && is_floating(dtype()) && !NoGrad::is_active()) {
    impl().untracked_by = function;
  }
}

bool view_fits(const Shape& shape, const Shape& strides, int64_t offset, int64_t stored) {
  if (shape.rank() != strides.rank()) return false;
  if (shape.numel() == 0) return true;
  if (offset < 0 || offset >= stored) return false;
  int64_t room = stored - 1 - offset;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    int64_t reach = 0;
    const bool overflows = __builtin_mul_overflow(shape[axis] - 1, strides[axis], &reach);
    if (strides[axis] < 0 || overflows || reach > room) return false;
    room -= reach;
  }
  return true;
}

void check_dtype(std::string_view op, std::string_view role, const Tensor& x, DType dtype) {
  check(x.dtype() == dtype, "{}: the {} must be {}, not {}", op, role, dtype, x.dtype());
}

void check_same_device(std::string_view op, const Tensor& a, const Tensor& b) {
  check(a.device() == b.device(), "{}: one tensor is on {} and another on {}: move one with to()",
        op, a.device(), b.device());
}

}  // namespace wick
