#pragma once

#include "kernels/elementwise/elementwise.h"

// Reductions see any contiguous array as [outer, length, inner], and work along the middle axis.
namespace wick::kernels {

/// Folds each group of `group` elements into one: out is [outer, ceil(length / group), inner].
///
/// A long axis takes several such passes. That tree gives many threads work, rounds less than one
/// long chain of additions, and adds in the same order however many threads there are.
struct Reduce {
  /// A row is read by the lanes of a vector or a warp together, and a column by one of them.
  static constexpr int64_t kGroupAlongRow = 4096;
  static constexpr int64_t kGroupDownColumn = 128;
  /// On a GPU a whole block shares the columns of a tall sum, and saves the second launch.
  static constexpr int64_t kGroupOfTallSum = 8192;
  Formula formula;  ///< add, maximum or minimum
  DType dtype;      ///< f32 or i64; down columns also bf16, whose result is f32
  void* out;
  const void* in;
  int64_t outer, length, inner;
  int64_t group;

  bool is_tall_sum() const {
    return formula == Formula::add && dtype != DType::i64 && length >= 64 && inner % 16 == 0 &&
           reinterpret_cast<uintptr_t>(in) % 16 == 0;
  }

  WICK_HOST_DEVICE int64_t groups() const { return ceil_div(length, group); }

  /// Where row `row` of the result, seen as [outer * groups, inner], finds its elements.
  struct Source {
    int64_t offset, count;
  };
  WICK_HOST_DEVICE Source source(int64_t row) const {
    const int64_t first = row % groups() * group;
    return {(row / groups() * length + first) * inner, lesser(group, length - first)};
  }
};

WICK_KERNEL(reduce, Reduce);

enum class SumMethod { atomic, tree, warp_shuffle };

/// *out = the sum of `count` floats, by one of the methods of ladder.cu.
struct SumRung {
  SumMethod method;
  float* out;
  const float* in;
  int64_t count;
  float* scratch;  ///< [count / 128 + 8]
};

WICK_GPU_KERNEL(sum_by, SumRung);

/// out[outer, inner] = the position of the largest or smallest element.
struct ArgReduce {
  bool largest;
  DType dtype;  ///< f32 or i64
  int64_t* out;
  const void* in;
  int64_t outer, length, inner;

  /// Whether `a` is strictly better than `b`. As in PyTorch, NaN beats every number.
  template <class T>
  WICK_HOST_DEVICE bool beats(T a, T b) const {
    return (largest ? a > b : a < b) || (a != a && b == b);  // NOLINT(misc-redundant-expression)
  }

  WICK_HOST_DEVICE int64_t offset(int64_t result) const {
    return result / inner * length * inner + result % inner;
  }
};

WICK_KERNEL(arg_reduce, ArgReduce);

}  // namespace wick::kernels
