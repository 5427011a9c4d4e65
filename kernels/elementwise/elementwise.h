#pragma once

#include <array>
#include <cstdint>

#include "kernels/runtime/dtype.h"
#include "kernels/runtime/kernel.h"

// One kernel, `map`, applies a formula to each element of up to three arrays of any layout and
// dtype. With the formula `identity` it also copies, converts and fills.
namespace wick::kernels {

/// What a formula works on, which decides the dtype of its result.
enum class Kind {
  exact,       ///< floats and integers alike: the result has the operands' dtype
  real,        ///< floats: integers become f32 first
  comparison,  ///< floats and integers alike: the result is bool
};

// Every formula of formulas.h: its name, how many operands it takes, and its kind.
// clang-format off
#define WICK_FORMULAS(X)          \
  X(identity, 1, exact)           \
  X(add, 2, exact)                \
  X(subtract, 2, exact)           \
  X(multiply, 2, exact)           \
  X(negate, 1, exact)             \
  X(abs, 1, exact)                \
  X(sign, 1, exact)               \
  X(maximum, 2, exact)            \
  X(minimum, 2, exact)            \
  X(clamp, 3, exact)              \
  X(where, 3, exact)              \
  X(relu, 1, exact)               \
  X(equal, 2, comparison)         \
  X(not_equal, 2, comparison)     \
  X(less, 2, comparison)          \
  X(less_equal, 2, comparison)    \
  X(divide, 2, real)              \
  X(pow, 2, real)                 \
  X(round, 1, real)               \
  X(floor, 1, real)               \
  X(ceil, 1, real)                \
  X(sqrt, 1, real)                \
  X(rsqrt, 1, real)               \
  X(exp, 1, real)                 \
  X(log, 1, real)                 \
  X(sin, 1, real)                 \
  X(cos, 1, real)                 \
  X(tanh, 1, real)                \
  X(erf, 1, real)                 \
  X(sigmoid, 1, real)             \
  X(sigmoid_gradient, 2, real)    \
  X(softmax_gradient, 3, real)    \
  X(gelu, 1, real)                \
  X(gelu_gradient, 2, real)       \
  X(gelu_tanh, 1, real)           \
  X(gelu_tanh_gradient, 2, real)  \
  X(swiglu, 2, real)              \
  X(swiglu_gradient, 3, real)     \
  X(relu_gradient, 2, real)       \
  X(maximum_gradient, 3, real)    \
  X(where_at_most, 3, real)       \
  X(add_scaled, 3, real)          \
  X(squared_error, 2, real)       \
  X(quantize, 3, real)
// clang-format on

#define WICK_ENTRY(name, arity, kind) name,
enum class Formula { WICK_FORMULAS(WICK_ENTRY) };
#undef WICK_ENTRY

struct FormulaInfo {
  const char* name;
  int arity;
  Kind kind;
};

WICK_HOST_DEVICE constexpr FormulaInfo info(Formula formula) {
#define WICK_ENTRY(name, arity, kind) \
  if (formula == Formula::name) return {#name, arity, Kind::kind};
  WICK_FORMULAS(WICK_ENTRY)
#undef WICK_ENTRY
  return {};
}

/// The formulas that a matrix product can apply to its result while that is still at hand.
enum class Activation { none, relu, gelu, gelu_tanh };

WICK_HOST_DEVICE constexpr bool is_gelu(Activation activation) {
  return activation == Activation::gelu || activation == Activation::gelu_tanh;
}

constexpr int kMaxRank = 8;

/// Where an array's elements lie. A stride of 0 repeats an element, which is all that
/// broadcasting is.
struct Layout {
  int rank = 1;
  int64_t sizes[kMaxRank] = {1};
  int64_t strides[kMaxRank] = {0};

  /// How far the `index`th element, counted row by row, is from the first.
  WICK_HOST_DEVICE int64_t offset(int64_t index) const {
    int64_t offset = 0;
    for (int axis = rank - 1; axis > 0; --axis) {
      offset += index % sizes[axis] * strides[axis];
      index /= sizes[axis];
    }
    return offset + index * strides[0];
  }

  /// The size and the stride of the last axis.
  int64_t width() const { return sizes[rank - 1]; }
  int64_t step() const { return strides[rank - 1]; }

  WICK_HOST_DEVICE bool is_contiguous() const { return rank == 1 && strides[0] == 1; }
};

/// An array, or, where `data` is null, one number that travels with the launch.
struct MapInput {
  const void* data = nullptr;
  DType dtype = DType::boolean;
  Layout layout = {};
  float real = 0;
  int64_t integer = 0;

  template <class T>
  WICK_HOST_DEVICE T number() const {
    return std::is_same_v<T, float> ? static_cast<T>(real) : static_cast<T>(integer);
  }
};

/// out[i] = formula(in[0][i], in[1][i], in[2][i]) for i below `count`.
struct Map {
  Formula formula;
  int64_t count;
  bool on_integers;  ///< compute in i64 instead of f32
  void* out;
  DType out_dtype;
  Layout out_layout;
  MapInput in[3];
};

WICK_KERNEL(map, Map);

}  // namespace wick::kernels
