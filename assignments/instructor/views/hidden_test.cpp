#include <algorithm>

#include "checks.h"

using namespace wick;
using namespace wick::assignment;

namespace {

/// Every index of a shape, row by row.
std::vector<Shape> indices_of(const Shape& shape) {
  std::vector<Shape> indices(shape.numel(), shape);
  for (int64_t i = 0; i < std::ssize(indices); ++i) {
    int64_t rest = i;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
      indices[i][axis] = rest % shape[axis];
      rest /= shape[axis];
    }
  }
  return indices;
}

int64_t dot(const Shape& index, const Shape& strides) {
  int64_t sum = 0;
  for (int axis = 0; axis < index.rank(); ++axis) sum += index[axis] * strides[axis];
  return sum;
}

/// A tensor of `shape`, row by row, whose element at `index` is that of `x` at `source(index)`.
std::vector<double> picked(const Tensor& x, const Shape& shape,
                           const std::function<Shape(const Shape&)>& source) {
  const std::vector<double> values = x.to_vector<double>();
  const Shape strides = contiguous_strides(x.shape());
  std::vector<double> elements;
  for (const Shape& index : indices_of(shape))
    elements.push_back(values[dot(source(index), strides)]);
  return elements;
}

std::vector<Tensor> various_layouts() {
  return {numbered({3, 5}, DType::i64),
          among_nans(numbered({4, 2, 3})),
          permute(numbered({2, 3, 2, 4}), {3, 0, 2, 1}),
          slice(slice(numbered({9, 9}), 0, 1, kEnd, 2), 1, 2, kEnd, 3),
          expand(slice(numbered({4, 1}), 0, 1), {2, 3, 4}),
          numbered({2, 0, 3})};
}

void check_diagonal(const Tensor& x, int64_t offset, int row_axis, int column_axis) {
  std::vector<int64_t> rows;
  for (int64_t row = 0; row < x.size(row_axis); ++row) {
    if (row + offset >= 0 && row + offset < x.size(column_axis)) rows.push_back(row);
  }
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (axis != row_axis && axis != column_axis) shape.push_back(x.size(axis));
  }
  shape.push_back(std::ssize(rows));
  const std::vector<double> elements = picked(x, shape, [&](const Shape& index) {
    const int64_t row = rows[index[index.rank() - 1]];
    Shape source;
    for (int axis = 0, other = 0; axis < x.rank(); ++axis)
      source.push_back(axis == row_axis      ? row
                       : axis == column_axis ? row + offset
                                             : index[other++]);
    return source;
  });

  if (offset % 2 != 0) row_axis -= x.rank();
  const std::string call = fmt::format("diagonal(x, {}, {}, {})", offset, row_axis, column_axis);
  const Given given("in {}", call);
  expect_view("the result", x, diagonal(x, offset, row_axis, column_axis), shape, elements);
}

void check_windows(const Tensor& x, int axis, int64_t size, int64_t step) {
  Shape shape = x.shape().with(axis, 0);
  for (int64_t start = 0; start + size <= x.size(axis); start += step) ++shape[axis];
  shape.push_back(size);
  const std::vector<double> elements = picked(x, shape, [&](const Shape& index) {
    return index.without(x.rank()).with(axis, index[axis] * step + index[x.rank()]);
  });

  if (step % 2 == 0) axis -= x.rank();
  const Given given("in windows_along(x, {}, {}, {})", axis, size, step);
  expect_view("the result", x, windows_along(x, axis, size, step), shape, elements);
}

/// Decides by trial. The only strides that can work are those of the first step along each axis.
bool has_view(const std::vector<int64_t>& positions, const Shape& shape) {
  Shape strides = contiguous_strides(shape);
  for (int axis = 0; axis < shape.rank(); ++axis)
    strides[axis] = shape[axis] > 1 ? positions[strides[axis]] : 0;
  return std::ranges::equal(indices_of(shape), positions, {},
                            [&](const Shape& index) { return dot(index, strides); });
}

/// Every shape of `rank` axes that has `numel` elements.
std::vector<Shape> shapes_of(int64_t numel, int rank) {
  if (rank == 1) return {Shape{numel}};
  std::vector<Shape> shapes;
  for (int64_t size = 1; size <= numel; ++size) {
    if (numel % size != 0) continue;
    for (const Shape& rest : shapes_of(numel / size, rank - 1))
      shapes.push_back(rest.inserting(0, size));
  }
  return shapes;
}

void check_view(const Tensor& x, const Shape& shape) {
  const Given given("in view(x, {})", shape);
  expect_view("the result", x, view(x, shape), shape, x.to_vector<double>());
}

void check_every_view(const Shape& old_shape, const Shape& old_strides) {
  const Tensor x = numbered({200}).as_strided(old_shape, old_strides, 7);
  std::vector<int64_t> positions;
  for (const Shape& index : indices_of(old_shape)) positions.push_back(dot(index, old_strides));
  for (int rank = 1; rank <= 4; ++rank) {
    for (const Shape& shape : shapes_of(x.numel(), rank)) {
      if (has_view(positions, shape)) {
        check_view(x, shape);
      } else {
        expect_no_view(x, shape);
      }
    }
  }
}

}  // namespace

TEST("every diagonal of various layouts") {
  for (const Tensor& x : various_layouts()) {
    for (const Shape& axes : indices_of({x.rank(), x.rank()})) {
      if (axes[0] == axes[1]) continue;
      for (const int offset : {-1000, -4, -3, -2, -1, 0, 1, 2, 3, 4, 1000})
        check_diagonal(x, offset, axes[0], axes[1]);
    }
  }
}

TEST("every window of various layouts") {
  for (const Tensor& x : various_layouts()) {
    for (int axis = 0; axis < x.rank(); ++axis) {
      for (int size = 1; size <= x.size(axis); ++size) {
        for (const int step : {1, 2, 3, 1000}) check_windows(x, axis, size, step);
      }
    }
  }
}

TEST("view of transposed and sliced tensors, in every shape") {
  check_every_view({4, 6}, {1, 4});
  check_every_view({3, 4}, {8, 2});
  check_every_view({3, 4}, {9, 2});
  check_every_view({2, 3, 4}, {1, 8, 2});
  check_every_view({2, 3, 4}, {15, 5, 1});
  check_every_view({2, 2, 3, 2}, {2, 1, 8, 4});
}

TEST("view of repeated and overlapping elements, in every shape") {
  check_every_view({3, 4}, {0, 0});
  check_every_view({3, 4}, {0, 1});
  check_every_view({3, 4}, {1, 0});
  check_every_view({2, 3, 2}, {0, 0, 5});
  check_every_view({4, 3}, {1, 1});
}

TEST("view with sizes of 1 and 0") {
  check_every_view({3, 1, 4}, {8, 5, 2});
  check_every_view({1, 2, 1, 1, 6, 1}, {3, 1, 0, 9, 2, 50});
  check_every_view({1, 1}, {4, 9});
  check_every_view({}, {});
  check_view(slice(numbered({5}), 0, 3, 4), {});

  const Tensor empty = transpose(numbered({2, 0, 3}), 0, 2);
  for (const Shape& shape : {Shape{0}, Shape{5, 0}, Shape{0, 7, 0}}) check_view(empty, shape);
  expect_view("view(x, [4, -1])", empty, view(empty, {4, -1}), {4, 0}, {});
  expect_no_view(empty, {0, -1});
  expect_no_view(empty, {1});
}

TEST("bad arguments are refused") {
  // With room around x, as_strided does not notice a view that is too large.
  const Tensor x = slice(numbered({9, 4}), 0, 3, 6);
  check_diagonal(x, 0, 0, 1);
  expect_refusal("a diagonal with axis 1 twice", [&] { diagonal(x, 0, 1, 1); });
  expect_refusal("a diagonal of a table with the axes 1 and -1", [&] { diagonal(x, 0, 1, -1); });
  expect_refusal("a diagonal of a table with axis 2", [&] { diagonal(x, 0, 0, 2); });
  expect_refusal("a diagonal of a tensor with one axis", [&] { diagonal(numbered({4})); });

  check_windows(x, 1, 4, 1);
  expect_refusal("a window along axis -3 of a table", [&] { windows_along(x, -3, 1); });
  for (const int size : {-1, 0, 5}) {
    expect_refusal(fmt::format("a window of {} on an axis of 4", size),
                   [&] { windows_along(x, 1, size, 2); });
  }
  for (const int step : {-1, 0})
    expect_refusal(fmt::format("a step of {}", step), [&] { windows_along(x, 1, 4, step); });

  check_view(x, {12});
  for (const Shape& shape :
       std::vector<Shape>{{}, {6}, {24}, {0}, {5, -1}, {-1, -1}, {-3, -4}, {-2, 6}, {0, -1}})
    expect_no_view(x, shape);
}

TEST("a million million elements") {
  constexpr int64_t kMillion = 1'000'000;
  const Tensor x = expand(numbered({4}), {kMillion, kMillion / 4, 4});
  const Tensor rows = view(x, {-1, 2, 2});
  expect_shape("view(x, [-1, 2, 2])", rows, {kMillion * kMillion / 4, 2, 2});
  const Tensor windows = windows_along(rows, 0, 2, 3);
  expect_shape("windows of that", windows, {83'333'333'333, 2, 2, 2});
  const Tensor diagonals = diagonal(windows, 0, 1, 2);
  expect_shape("diagonals of those", diagonals, {83'333'333'333, 2, 2});
  expect_view("the last of them", x, select(diagonals, 0, -1), {2, 2}, {0, 3, 0, 3});
  expect_no_view(x, {-1});
}
