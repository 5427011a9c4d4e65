#include "checks.h"

using namespace wick;
using namespace wick::assignment;

TEST("the diagonals of a table") {
  const Tensor x = numbered({3, 4});
  expect_view("diagonal(x)", x, diagonal(x), {3}, {0, 5, 10});
  expect_view("diagonal(x, 1)", x, diagonal(x, 1), {3}, {1, 6, 11});
  expect_view("diagonal(x, 2)", x, diagonal(x, 2), {2}, {2, 7});
  expect_view("diagonal(x, -1)", x, diagonal(x, -1), {2}, {4, 9});
  expect_view("diagonal(x, 5)", x, diagonal(x, 5), {0}, {});

  assign(diagonal(x), -1);
  expect_close("x after assign(diagonal(x), -1)", x, {-1, 1, 2, 3, 4, -1, 6, 7, 8, 9, -1, 11});
}

TEST("diagonals across any two axes") {
  const Tensor x = numbered({2, 3, 4});
  expect_view("diagonal(x)", x, diagonal(x), {2, 3}, {0, 5, 10, 12, 17, 22});
  expect_view("diagonal(x, 1, 0, 2)", x, diagonal(x, 1, 0, 2), {3, 2}, {1, 14, 5, 18, 9, 22});
  expect_view("diagonal(x, 1, 2, 0)", x, diagonal(x, 1, 2, 0), {3, 1}, {12, 16, 20});
}

TEST("windows that end at the last element") {
  const Tensor x = numbered({2, 4});
  expect_view("windows_along(x, 1, 3)", x, windows_along(x, 1, 3), {2, 2, 3},
              {0, 1, 2, 1, 2, 3, 4, 5, 6, 5, 6, 7});
  expect_view("windows_along(x, -1, 2, 2)", x, windows_along(x, -1, 2, 2), {2, 2, 2},
              {0, 1, 2, 3, 4, 5, 6, 7});
  expect_view("windows_along(x, 0, 2)", x, windows_along(x, 0, 2), {1, 4, 2},
              {0, 4, 1, 5, 2, 6, 3, 7});
}

TEST("windows that leave elements over") {
  const Tensor x = numbered({8});
  expect_view("windows_along(x, 0, 3, 2)", x, windows_along(x, 0, 3, 2), {3, 3},
              {0, 1, 2, 2, 3, 4, 4, 5, 6});
  expect_view("windows_along(x, 0, 2, 5)", x, windows_along(x, 0, 2, 5), {2, 2}, {0, 1, 5, 6});
}

TEST("diagonals and windows of a view") {
  const Tensor x = transpose(among_nans(numbered({3, 2})));  // 0 2 4 above 1 3 5
  expect_view("diagonal(x)", x, diagonal(x), {2}, {0, 3});
  expect_view("diagonal(x, 1)", x, diagonal(x, 1), {2}, {2, 5});
  expect_view("windows_along(x, 1, 2)", x, windows_along(x, 1, 2), {2, 2, 2},
              {0, 2, 2, 4, 1, 3, 3, 5});
}

TEST("view of a contiguous tensor") {
  const Tensor x = slice(numbered({3, 3}), 0, 1);
  expect_view("view(x, [3, 2])", x, view(x, {3, 2}), {3, 2}, {3, 4, 5, 6, 7, 8});
  expect_view("view(x, [2, -1, 1])", x, view(x, {2, -1, 1}), {2, 3, 1}, {3, 4, 5, 6, 7, 8});
  expect_no_view(x, {5});
}

TEST("view splits and merges axes where it can") {
  const Tensor x = slice(numbered({2, 4, 2}), 1, 0, 3);
  const std::vector<double> elements = {0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13};
  expect_view("view(x, [2, 6])", x, view(x, {2, 6}), {2, 6}, elements);
  expect_view("view(x, [2, 2, 3])", x, view(x, {2, 2, 3}), {2, 2, 3}, elements);
  expect_no_view(x, {12});
  expect_no_view(x, {3, 4});
}
