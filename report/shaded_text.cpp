#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "report/plot.h"
#include "report/svg.h"

namespace wick::report {
namespace {

constexpr double kWidth = 760;
constexpr double kMargin = 20;
constexpr double kTop = 44;
constexpr double kLineHeight = 22;

/// Where each piece goes in a paragraph that starts at a height of 0.
std::vector<Box> flow(const std::vector<std::string>& pieces) {
  std::vector<Box> boxes;
  Box box{kMargin, 0, 0, kLineHeight - 3};
  for (const std::string& piece : pieces) {
    const double gap = piece.starts_with(' ') ? 4 : 1;
    box.x = box.right() + gap;
    box.width = text_width(piece) + 2;
    if (box.right() > kWidth - kMargin) box = {kMargin, box.y + kLineHeight, box.width, box.height};
    boxes.push_back(box);
  }
  return boxes;
}

}  // namespace

std::string shaded_text(const std::string& title, const std::vector<std::string>& pieces,
                        const std::vector<Sample>& shadings) {
  const std::vector<Box> boxes = flow(pieces);
  const double paragraph = (boxes.empty() ? 0 : boxes.back().y) + 2.5 * kLineHeight;
  Svg svg(kWidth, kTop + static_cast<double>(shadings.size()) * paragraph, title);

  double top = kTop;
  for (const auto& [name, values] : shadings) {
    if (values.size() != pieces.size())
      throw std::invalid_argument("shaded_text: every piece needs one value");
    const double largest = values.empty() ? 0 : std::ranges::max(values);
    svg.text(kMargin, top + kLineHeight / 2, fmt::format("{} (darkest: {:.3g})", name, largest),
             {.anchor = "start"});
    for (size_t i = 0; i < pieces.size(); ++i) {
      const Box box{boxes[i].x, boxes[i].y + top + kLineHeight, boxes[i].width, boxes[i].height};
      const double depth = largest > 0 ? std::clamp(values[i] / largest, 0.0, 1.0) : 0;
      svg.rectangle(box,
                    fmt::format("rgb(255,{:.0f},{:.0f})", 248 - 108 * depth, 238 - 208 * depth));
      svg.text(box.x + box.width / 2, box.y + box.height / 2, pieces[i]);
    }
    top += paragraph;
  }
  return svg.finish();
}

}  // namespace wick::report
