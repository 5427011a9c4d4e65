#pragma once

#include <string_view>

#include "kernels/runtime/floats.h"
#include "kernels/runtime/kernel.h"

namespace wick::kernels {

/// Throws the error of `op` for an index that does not lie in [0, length).
[[noreturn]] void refuse_index(std::string_view op, int64_t index, int64_t length);

/// Pairs each element of `picked` [outer, count, inner] with one of `table` [outer, length, inner]:
/// picked[o, j, i] belongs to table[o, index, i]. The CPU checks each index as it reads it. A GPU
/// cannot throw, so there the caller has checked them.
struct Indexing {
  const int64_t* indices;
  bool whole_rows;  ///< the indices are [count], as in an embedding, not [outer, count, inner]
  int64_t outer, length, count, inner;
  std::string_view op = "gather";  ///< for the error

  WICK_HOST_DEVICE int64_t picked_size() const { return outer * count * inner; }

  /// The offset in `table` that belongs to an offset in `picked`.
  WICK_HOST_DEVICE int64_t table_offset(int64_t picked) const {
    const int64_t row = picked / inner;
    const int64_t index = indices[whole_rows ? row % count : picked];
    return (row / count * length + index) * inner + picked % inner;
  }
};

/// Copies from the table.
struct Gather {
  void* picked;
  const void* table;
  DType dtype;
  Indexing indexing;
};

WICK_KERNEL(gather, Gather);

/// The gradient of a `gather` of single elements. Picks with the same `outer` and `inner` may go to
/// one place, so one thread adds all of those, in order.
struct ScatterAdd {
  float* table;
  const float* picked;
  Indexing indexing;  ///< with `whole_rows` only if `inner` is 1
};

WICK_KERNEL(scatter_add, ScatterAdd);

/// The gradient of a `gather` of rows: each element of the table is the sum of all that were picked
/// from it. The host has listed those, so no two threads add to one element, no atomics are needed,
/// and every run adds in the same order. A row is `width` elements that were picked together.
struct SumPicked {
  float* table;            ///< [outer, rows, width]
  Floats picked;           ///< [outer, count, width]
  const int64_t* starts;   ///< [rows + 1]: row r has the sources from starts[r] up to the next
  const int64_t* sources;  ///< [count]: rows of `picked`
  int64_t outer, rows, count, width;
};
WICK_KERNEL(sum_picked, SumPicked);

}  // namespace wick::kernels
