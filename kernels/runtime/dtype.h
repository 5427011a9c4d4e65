#pragma once

#include <string>
#include <type_traits>

#include "kernels/runtime/half.h"

namespace wick {

/// The type of a tensor's elements, from the narrowest to the widest.
enum class DType { boolean, u8, i8, i32, i64, f16, bf16, f32 };

std::string to_string(DType dtype);

/// The narrowest dtype for a result that mixes `a` and `b`, by PyTorch's rules.
DType promote(DType a, DType b);

WICK_HOST_DEVICE constexpr bool is_floating(DType dtype) { return dtype >= DType::f16; }

/// Calls `use(T{})`, where T is the C++ type of `dtype`: a run-time value becomes a type.
#ifdef __CUDACC__
#pragma nv_exec_check_disable  // `use` may be for the host alone or for the device alone
#endif
template <class Use>
WICK_HOST_DEVICE auto with_type(DType dtype, const Use& use) {
  switch (dtype) {
    case DType::boolean: return use(bool{});
    case DType::u8: return use(uint8_t{});
    case DType::i8: return use(int8_t{});
    case DType::i32: return use(int32_t{});
    case DType::i64: return use(int64_t{});
    case DType::f16: return use(Float16{});
    case DType::bf16: return use(BFloat16{});
    case DType::f32: break;
  }
  return use(float{});
}

/// The other way: the dtype of a C++ type.
template <class T>
constexpr DType dtype_of() {
  if constexpr (std::is_same_v<T, bool>) return DType::boolean;
  if constexpr (std::is_same_v<T, uint8_t>) return DType::u8;
  if constexpr (std::is_same_v<T, int8_t>) return DType::i8;
  if constexpr (std::is_same_v<T, int32_t>) return DType::i32;
  if constexpr (std::is_same_v<T, int64_t>) return DType::i64;
  if constexpr (std::is_same_v<T, Float16>) return DType::f16;
  if constexpr (std::is_same_v<T, BFloat16>) return DType::bf16;
  static_assert(std::is_same_v<T, bool> || std::is_same_v<T, uint8_t> ||
                    std::is_same_v<T, int8_t> || std::is_same_v<T, int32_t> ||
                    std::is_same_v<T, int64_t> || std::is_same_v<T, Float16> ||
                    std::is_same_v<T, BFloat16> || std::is_same_v<T, float>,
                "no dtype has this C++ type: wick has float but not double");
  return DType::f32;
}

/// Bytes per element.
inline int64_t size_of(DType dtype) {
  return with_type(dtype, [](auto element) { return int64_t{sizeof(element)}; });
}

/// Both 0 and -0 are zero. For a 16-bit float, this is quicker than widening it.
template <class T>
bool is_nonzero(const T& value) {
  if constexpr (std::is_class_v<T>) {
    return (value.bits & 0x7FFF) != 0;
  } else {
    return value != 0;
  }
}

/// One element as another type. A float loses its fraction on the way to an integer.
template <class To, class From>
WICK_HOST_DEVICE To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_class_v<From>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (std::is_class_v<To>) {
    return To(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    // C++ leaves NaN and huge values undefined, and devices differ on them. Here they give 0.
    return value > -0x1p63f && value < 0x1p63f ? static_cast<To>(static_cast<int64_t>(value)) : 0;
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace wick
