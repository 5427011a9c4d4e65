#include <algorithm>

#include "report/plot.h"
#include "report/scale.h"
#include "report/svg.h"

namespace wick::report {

std::string interval_plot(const std::string& title, const std::string& axis,
                          const std::vector<Interval>& intervals) {
  constexpr double kRow = 26;
  std::vector<double> ends = {0};
  double names_width = 0;
  for (const Interval& interval : intervals) {
    ends.insert(ends.end(), {interval.least, interval.low, interval.high, interval.most});
    names_width = std::max(names_width, text_width(interval.name));
  }
  const Scale scale({axis}, ends);
  const Box area{names_width + 32, 48, 440, kRow * static_cast<double>(intervals.size())};
  const auto x = [&](double value) { return area.x + area.width * scale.fraction(value); };

  Svg svg(area.right() + 32, area.bottom() + 56, title);
  for (const auto& [value, label] : scale.ticks()) {
    svg.line(x(value), area.y, x(value), area.bottom(), kFaintInk);
    svg.text(x(value), area.bottom() + 14, label);
  }
  svg.text(area.x + area.width / 2, area.bottom() + 38, axis);

  double y = area.y + kRow / 2;
  for (const auto& [name, least, low, high, most] : intervals) {
    svg.text(area.x - 12, y, name, {.anchor = "end"});
    svg.line(x(least), y, x(most), y, kInk);
    svg.rectangle({x(low), y - 6, x(high) - x(low), 12}, "#0072b2");
    y += kRow;
  }
  return svg.finish();
}

}  // namespace wick::report
