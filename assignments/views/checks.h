// What the tests of this assignment share.
#pragma once

#include <cmath>

#include "assignments/kit/test.h"
#include "autograd/ops/shape.h"
#include "tensor/map.h"
#include "views.h"

namespace wick::assignment {

/// 0, 1, 2, ... row by row, so that each element tells where in the storage it lies.
inline Tensor numbered(const Shape& shape, DType dtype = DType::f32) {
  return reshape(arange(shape.numel(), {.dtype = dtype}), shape);
}

/// A copy of `x` as a slice of a larger tensor of NaNs, which a view that strays will show.
inline Tensor among_nans(const Tensor& x) {
  Shape larger;
  for (const int64_t size : x.shape()) larger.push_back(size + 2);
  Tensor inner = full(larger, NAN);
  for (int axis = 0; axis < x.rank(); ++axis) inner = slice(inner, axis, 1, -1);
  assign(inner, x);
  return inner;
}

inline std::string layout_of(const Tensor& x) {
  return fmt::format("the shape {}, the strides {} and the offset {}", x.shape(), x.strides(),
                     x.offset());
}

/// `got` must be a view of `x` with this shape and, row by row, these elements.
inline void expect_view(const std::string& call, const Tensor& x, const Tensor& got,
                        const Shape& shape, const std::vector<double>& elements) {
  const Given given("where x has {}", layout_of(x));
  expect_shape(call, got, shape);
  expect(got.shares_storage(x), "{} is a copy. Make it with x.as_strided()", call);
  expect_close(fmt::format("{} has {}", call, layout_of(got)), got, elements, 0);
}

inline void expect_no_view(const Tensor& x, const Shape& shape) {
  const Given given("where x has {}", layout_of(x));
  expect_refusal(fmt::format("view(x, {})", shape), [&] { view(x, shape); });
}

}  // namespace wick::assignment
