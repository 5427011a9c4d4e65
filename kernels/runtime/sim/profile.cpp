// Shows what counters.cpp has counted.
#include "kernels/runtime/sim/profile.h"

#include <set>

#include "kernels/runtime/error.h"
#include "kernels/runtime/sim/counters.h"
#include "report/svg.h"
#include "report/table.h"
#include "report/units.h"

namespace wick::kernels::sim {
namespace {

constexpr double kLeft = 76;
constexpr double kWidth = 672;
constexpr double kPanelHeight = 142;
constexpr const char* kGood = "#0072b2";
constexpr const char* kWasteful = "#d55e00";

report::Table::Row row_of(const std::string& name, const Counts& counts) {
  report::Table::Row row = {name};
  for (const int64_t count :
       {counts.global_bytes, counts.sectors, counts.ideal_sectors, counts.shared_bytes,
        counts.bank_conflicts, counts.atomics, counts.barriers}) {
    row.push_back(count == 0 ? "." : report::count(count));
  }
  return row;
}

std::string file_name(const std::string& line) { return line.substr(line.rfind('/') + 1); }

/// The lanes in a row above, the sectors or banks below, and a line from each lane to its bytes.
void draw(report::Svg& svg, double top, const std::string& line, const Pattern& pattern) {
  const Counts& counts = pattern.counts;
  const char* colour =
      counts.sectors > counts.ideal_sectors || counts.bank_conflicts > 0 ? kWasteful : kGood;
  svg.text(16, top,
           fmt::format("{} {}: {}", file_name(line), pattern.action,
                       pattern.is_shared ? fmt::format("bank conflicts: {}", counts.bank_conflicts)
                                         : fmt::format("sectors: {}, ideal: {}", counts.sectors,
                                                       counts.ideal_sectors)),
           {.anchor = "start"});

  // All 32 banks are drawn. Of the sectors, only those that are touched.
  const int64_t unit = pattern.is_shared ? 4 : 32;
  const auto unit_of = [&](int64_t offset) {
    return pattern.is_shared ? offset / unit % 32 : offset / unit;
  };
  std::set<int64_t> units;
  for (int64_t lane = 0; lane < 32; ++lane) {
    if (pattern.is_shared || pattern.offsets[lane] >= 0)
      units.insert(pattern.is_shared ? lane : unit_of(pattern.offsets[lane]));
  }
  const double width = kWidth / static_cast<double>(std::max<size_t>(units.size(), 4));
  const auto left_of = [&](int64_t number) {
    return kLeft + width * static_cast<double>(std::distance(units.begin(), units.find(number)));
  };
  for (const int64_t number : units) {
    svg.rectangle({left_of(number) + 1, top + 82, width - 2, 14}, report::kFaintInk);
    svg.text(left_of(number) + width / 2, top + 106, std::to_string(number),
             {.size = number < 1000 ? 10.0 : 8.0});
  }
  svg.text(kLeft - 8, top + 26, "lane", {.anchor = "end", .size = 12});
  svg.text(kLeft - 8, top + 90, pattern.is_shared ? "bank" : "sector",
           {.anchor = "end", .size = 12});

  for (int lane = 0; lane < 32; ++lane) {
    const int64_t offset = pattern.offsets[lane];
    const double x = kLeft + kWidth * (lane + 0.5) / 32;
    svg.text(x, top + 26, std::to_string(lane),
             {.size = 10, .colour = offset < 0 ? report::kFaintInk : report::kInk});
    if (offset < 0) continue;
    const double byte = (width - 2) / static_cast<double>(unit);
    const report::Box bytes{
        left_of(unit_of(offset)) + 1 + byte * static_cast<double>(offset % unit), top + 82,
        byte * static_cast<double>(std::min(pattern.bytes, unit)), 14};
    svg.rectangle(bytes, colour);
    svg.line(x, top + 34, bytes.x + bytes.width / 2, bytes.y, colour);
  }
}

}  // namespace

Profile::Profile() : counters_(std::make_unique<Counters>()) {
  check(counters == nullptr, "only one sim::Profile may live at a time");
  counters = counters_.get();
}

Profile::~Profile() { counters = nullptr; }

std::vector<LineCounts> Profile::lines() const { return counters_->lines(); }

Counts Profile::total(const std::string& kernel) const {
  Counts total;
  bool found = kernel.empty();
  for (const LineCounts& line : lines()) {
    if (!kernel.empty() && line.kernel != kernel) continue;
    total += line.counts;
    found = true;
  }
  check(found, "no kernel named '{}' has touched memory during this profile", kernel);
  return total;
}

int64_t Profile::launches() const { return counters_->launches(); }

int64_t Profile::blocks() const { return counters_->blocks(); }

std::string Profile::table() const {
  report::Table table({"kernel and line", "global bytes", "sectors", "ideal", "shared bytes",
                       "conflicts", "atomics", "barriers"});
  std::string kernel;
  for (const LineCounts& line : lines()) {
    if (std::exchange(kernel, line.kernel) != line.kernel) table.add(row_of(kernel, total(kernel)));
    table.add(row_of("  " + file_name(line.line), line.counts));
  }
  return table.text();
}

std::string Profile::picture(const std::string& title) const {
  const std::vector<LineCounts> all = lines();
  double height = 44;
  for (const LineCounts& line : all)
    height += kPanelHeight * static_cast<double>(line.patterns.size());
  report::Svg svg(kLeft + kWidth + 16, height, title);
  double top = 58;
  for (const LineCounts& line : all) {
    for (const Pattern& pattern : line.patterns)
      draw(svg, std::exchange(top, top + kPanelHeight), line.line, pattern);
  }
  return svg.finish();
}

}  // namespace wick::kernels::sim
