#pragma once

#include "kernels/runtime/dtype.h"

// Mixed precision stores many arrays as bf16, but all arithmetic is in f32. So a kernel is written
// once, for floats, and the pointer knows how to widen what it reads and round what it writes.
namespace wick::kernels {

/// Points into an array of f32 or of bf16.
struct Floats {
  const void* address = nullptr;
  bool is_bf16 = false;

  Floats() = default;
  WICK_HOST_DEVICE Floats(const float* floats) : address(floats) {}
  WICK_HOST_DEVICE Floats(const void* address, bool is_bf16) : address(address), is_bf16(is_bf16) {}

  WICK_HOST_DEVICE explicit operator bool() const { return address != nullptr; }
  WICK_HOST_DEVICE const float* f32() const { return static_cast<const float*>(address); }
  WICK_HOST_DEVICE const BFloat16* bf16() const { return static_cast<const BFloat16*>(address); }
  WICK_HOST_DEVICE int element_bytes() const { return is_bf16 ? 2 : 4; }
  WICK_HOST_DEVICE bool is_aligned(unsigned bytes) const {
    return reinterpret_cast<uintptr_t>(address) % bytes == 0;
  }

  WICK_HOST_DEVICE Floats operator+(int64_t count) const {
    return {static_cast<const char*>(address) + count * element_bytes(), is_bf16};
  }
  WICK_HOST_DEVICE float operator[](int64_t index) const {
    return is_bf16 ? static_cast<float>(bf16()[index]) : f32()[index];
  }
};

/// The same, for writing too.
struct MutableFloats : Floats {
  MutableFloats() = default;
  WICK_HOST_DEVICE MutableFloats(float* floats) : Floats(floats) {}
  WICK_HOST_DEVICE MutableFloats(void* address, bool is_bf16) : Floats(address, is_bf16) {}

  WICK_HOST_DEVICE float* f32() const { return const_cast<float*>(Floats::f32()); }
  WICK_HOST_DEVICE BFloat16* bf16() const { return const_cast<BFloat16*>(Floats::bf16()); }

  WICK_HOST_DEVICE MutableFloats operator+(int64_t count) const {
    return {const_cast<void*>(Floats::operator+(count).address), is_bf16};
  }
  WICK_HOST_DEVICE void set(int64_t index, float value) const {
    if (is_bf16) {
      bf16()[index].bits = BFloat16(value).bits;
    } else {
      f32()[index] = value;
    }
  }
};

/// A matrix, one of whose strides is 1. Swapping them transposes it, so no product needs a
/// transposed copy.
template <class Pointer>
struct MatrixOf {
  Pointer data;
  int64_t row_stride, column_stride = 1;

  WICK_HOST_DEVICE Pointer at(int64_t row, int64_t column) const {
    return data + (row * row_stride + column * column_stride);
  }
  /// The part below and to the right of an element.
  WICK_HOST_DEVICE MatrixOf from(int64_t row, int64_t column) const {
    return {at(row, column), row_stride, column_stride};
  }
  WICK_HOST_DEVICE MatrixOf transposed() const { return {data, column_stride, row_stride}; }
};
using Matrix = MatrixOf<Floats>;
using MutableMatrix = MatrixOf<MutableFloats>;

}  // namespace wick::kernels
