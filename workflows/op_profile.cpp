#include "workflows/op_profile.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/table.h"
#include "report/units.h"

namespace wick {
namespace {

constexpr size_t kMostCalls = 100'000;

}  // namespace

void OpProfile::see(Pass pass, std::string_view op, const Tensor& result) {
  if (result.defined()) synchronize(result.device());
  const double start = std::exchange(last_end_, stopwatch_.seconds());
  if (pass == Pass::other) return;

  auto& [key, total] = *totals_.try_emplace({std::string(op), pass}).first;
  ++total.calls;
  total.seconds += last_end_ - start;
  if (calls_.size() < kMostCalls)
    calls_.push_back({&key, result.shape(), start, last_end_ - start});
}

std::string OpProfile::table() const {
  std::vector<std::pair<Op, Total>> ranking(totals_.begin(), totals_.end());
  std::ranges::sort(ranking, std::greater(), [](const auto& row) { return row.second.seconds; });
  double all = 0;
  for (const auto& [op, total] : ranking) all += total.seconds;

  report::Table table({"op", "pass", "calls", "time", "share"});
  for (const auto& [op, total] : ranking) {
    table.add({op.first, to_string(op.second), report::count(total.calls),
               report::duration(total.seconds), report::percent(total.seconds / all)});
  }
  return table.text();
}

std::string OpProfile::trace() const {
  constexpr double kMicroseconds = 1e6;
  nlohmann::json events = nlohmann::json::array();
  for (const Call& call : calls_) {
    const auto& [name, pass] = *call.op;
    events.push_back({{"name", pass == Pass::backward ? name + " backward" : name},
                      {"cat", to_string(pass)},
                      {"ph", "X"},  // a complete event: it has a start and a duration
                      {"ts", call.start * kMicroseconds},
                      // A hair short, so that rounding cannot make it overlap the next.
                      {"dur", std::max(0.0, call.seconds * kMicroseconds - 0.01)},
                      {"pid", 1},
                      {"tid", 1},
                      {"args", {{"result", to_string(call.shape)}}}});
  }
  return nlohmann::json{{"traceEvents", events}}.dump() + '\n';
}

}  // namespace wick
