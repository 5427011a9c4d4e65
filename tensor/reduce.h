#pragma once

#include <initializer_list>
#include <optional>
#include <vector>

#include "tensor/map.h"

namespace wick {

/// The axes that a reduction runs over: `1`, `{0, 2}`, or by default all of them.
class Axes {
 public:
  Axes() = default;
  Axes(int axis) : given_{axis} {}
  Axes(std::initializer_list<int64_t> axes) : given_(axes) {}

  /// `shape` with a size of 1 on these axes, or without them.
  Shape reduce(std::string_view op, const Shape& shape, bool keepdim) const;

 private:
  Shape given_;
};

namespace raw {

/// Folds `x` with add, maximum or minimum down to `shape`, which must broadcast to `x`'s. Sums of
/// integers and of bool are i64, unless `dtype` is given.
Tensor reduce_to(Formula formula, const Tensor& x, const Shape& shape,
                 std::optional<DType> dtype = {});

/// The i64 positions of the largest or smallest elements along `axis`, which keeps a size of 1.
Tensor arg_reduce(bool largest, const Tensor& x, int axis);

}  // namespace raw
}  // namespace wick
