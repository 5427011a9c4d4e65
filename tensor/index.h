#pragma once

#include <optional>

#include "tensor/tensor.h"

namespace wick::raw {

/// Picks from `table` along `axis` with i64 `indices`. One-dimensional indices pick whole slices,
/// like rows of an embedding. Otherwise there is one index per element of the result, whose other
/// axes are the table's.
Tensor take(std::string_view op, const Tensor& table, int axis, const Tensor& indices);

/// The reverse of `take`: adds each element of `picked` to its place in an f32 table of zeros that
/// is `length` long on `axis`.
Tensor add_to_table(std::string_view op, const Tensor& picked, int axis, const Tensor& indices,
                    int64_t length);

/// f32 [runs, width]: row r is the sum of the rows of `x` from `starts[r]` up to `starts[r + 1]`.
/// The caller has checked the i64 `starts` [runs + 1].
Tensor sum_runs(const Tensor& x, const Tensor& starts);

/// Throws unless every index is `ignored` or lies in [0, length). Returns how many are not ignored.
int64_t check_indices(std::string_view op, const Tensor& indices, int64_t length,
                      std::optional<int64_t> ignored = {});

}  // namespace wick::raw
