#include <cmath>

#include "assignments/kit/test.h"

namespace wick::assignment {
namespace {

bool is_close(double got, double wanted, double tolerance) {
  if (std::isinf(wanted)) return got == wanted;
  return std::abs(got - wanted) <= tolerance * (1 + std::abs(wanted));
}

/// "[2, 0]" for the element that comes 7th, row by row, in a tensor of shape [4, 3].
std::string index_of(int64_t position, const Shape& shape) {
  Shape index = shape;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    index[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return to_string(index);
}

}  // namespace

void expect_close(const std::string& what, const Tensor& got, const std::vector<double>& wanted,
                  double tolerance) {
  expect(got.defined(), "{}: there is no tensor", what);
  expect(got.numel() == std::ssize(wanted), "{}: the shape is {}, but there should be {} elements",
         what, got.shape(), wanted.size());
  const std::vector<double> values = got.detach().to_vector<double>();
  std::vector<int64_t> wrong;
  for (int64_t i = 0; i < got.numel(); ++i) {
    if (!is_close(values[i], wanted[i], tolerance)) wrong.push_back(i);
  }
  if (wrong.empty()) return;
  throw Failure{fmt::format("{}: element {} is {:.7g}, but should be {:.7g}. Wrong: {} of {}", what,
                            index_of(wrong[0], got.shape()), values[wrong[0]], wanted[wrong[0]],
                            wrong.size(), wanted.size())};
}

void expect_close(const std::string& what, double got, double wanted, double tolerance) {
  expect(is_close(got, wanted, tolerance), "{} is {:.7g}, but should be {:.7g}", what, got, wanted);
}

void expect_shape(const std::string& what, const Tensor& got, const Shape& wanted) {
  expect(got.defined(), "{}: there is no tensor", what);
  expect(got.shape() == wanted, "{}: the shape is {}, but should be {}", what, got.shape(), wanted);
}

void expect_refusal(const std::string& what, const std::function<void()>& call) {
  try {
    call();
  } catch (const Error&) {
    return;
  }
  throw Failure{what + " should be refused with a wick::Error, such as check() throws"};
}

Given::~Given() {
  if (std::uncaught_exceptions() == 0) stack().pop_back();
}

std::vector<std::string>& Given::stack() {
  static std::vector<std::string> texts;
  return texts;
}

Work count_kernels(int64_t least_bytes, const std::function<void()>& launch) {
  const kernels::sim::Profile profile;
  launch();
  const kernels::sim::Counts counts = profile.total();
  expect(counts.global_bytes >= least_bytes,
         "the kernels read and wrote {} bytes, and the job takes at least {}. Is part of the work "
         "left undone, or done on the host?",
         counts.global_bytes, least_bytes);
  return {counts, profile.blocks()};
}

}  // namespace wick::assignment
