#include "tensor/print.h"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "tensor/create.h"
#include "tensor/index.h"

namespace wick {
namespace {

constexpr int64_t kMostElements = 1000;
constexpr int64_t kEdge = 3;

/// A large tensor is cut down to the ends of its long axes before it leaves its device.
Tensor shown_part(Tensor x) {
  if (x.numel() <= kMostElements) return x;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int64_t size = x.size(axis);
    if (size <= 2 * kEdge) continue;
    std::vector<int64_t> ends(2 * kEdge);
    for (int64_t i = 0; i < 2 * kEdge; ++i) ends[i] = i < kEdge ? i : size - 2 * kEdge + i;
    x = raw::take("print", x, axis, tensor(ends, {2 * kEdge}, x.device()));
  }
  return x;
}

// All elements share one format, so that the columns line up.
std::vector<std::string> format_floats(const std::vector<double>& values) {
  bool whole = true;
  double largest = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    whole &= value == std::floor(value);
    largest = std::max(largest, std::abs(value));
  }
  const bool scientific = largest >= 1e7 || (largest > 0 && largest < 1e-3);
  std::vector<std::string> cells;
  cells.reserve(values.size());
  for (const double value : values) {
    cells.push_back(std::isnan(value) ? "nan"
                    : scientific      ? fmt::format("{:.3e}", value)
                                      : fmt::format("{:.{}f}", value, whole ? 0 : 4));
  }
  return cells;
}

std::vector<std::string> format_elements(const Tensor& x) {
  if (is_floating(x.dtype())) return format_floats(x.to_vector<double>());
  std::vector<std::string> cells;
  for (const int64_t value : x.to_vector<int64_t>()) {
    cells.push_back(x.dtype() == DType::boolean ? fmt::format("{}", value != 0)
                                                : std::to_string(value));
  }
  return cells;
}

class Printer {
 public:
  explicit Printer(const Tensor& x) : full_(x.shape()) {
    const Tensor part = shown_part(x.detach());
    shown_ = part.shape();
    cells_ = format_elements(part);
    for (const std::string& cell : cells_) width_ = std::max(width_, cell.size());
  }

  std::string nested(int axis = 0) {
    if (cells_.empty()) return "[]";
    if (axis == shown_.rank()) return fmt::format("{:>{}}", cells_[next_++], width_);
    const int below = shown_.rank() - 1 - axis;
    const std::string separator =
        below == 0 ? ", " : ',' + std::string(below, '\n') + std::string(axis + 1, ' ');
    std::string text = "[";
    for (int64_t i = 0; i < shown_[axis]; ++i) {
      if (i > 0) text += separator;
      if (i == kEdge && shown_[axis] < full_[axis]) text += "..." + separator;
      text += nested(axis + 1);
    }
    return text + ']';
  }

 private:
  Shape full_, shown_;
  std::vector<std::string> cells_;
  size_t width_ = 0;
  size_t next_ = 0;
};

}  // namespace

std::string to_string(const Tensor& x) {
  if (!x.defined()) return "(no tensor)";
  return fmt::format("{}  ({} {} on {}{})", Printer(x).nested(), x.dtype(), x.shape(), x.device(),
                     x.requires_grad() ? ", needs a gradient" : "");
}

std::ostream& operator<<(std::ostream& stream, const Tensor& x) { return stream << to_string(x); }
std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  return stream << to_string(shape);
}

}  // namespace wick
