#include "bench/turns.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "report/units.h"

namespace wick::bench {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void wait_for_quiet(std::chrono::milliseconds time) { std::this_thread::sleep_for(time); }

void take_turns(std::vector<Runner>& runners, int turns, const std::function<void()>& before_turn) {
  for (int turn = 0; turn < turns; ++turn) {
    for (Runner& runner : runners) {
      if (runners.size() > 1) wait_for_quiet();
      if (before_turn && &runner == runners.data()) before_turn();
      runner.seconds.push_back(runner.time());
    }
  }
}

// Other programs only ever slow a run down, so the best one is nearest to what the code can do.
void print_times(const std::vector<Runner>& runners, const report::Table::Row& more,
                 const std::function<report::Table::Row(const Runner&)>& cells) {
  const auto joined = [](report::Table::Row row, const report::Table::Row& rest) {
    row.insert(row.end(), rest.begin(), rest.end());
    return row;
  };
  report::Table table(joined({"", "median", "/ wick's", "best", "/ wick's"}, more));
  const std::vector<double>& own = runners.front().seconds;
  for (const Runner& runner : runners) {
    const double middle = median(runner.seconds);
    const double best = std::ranges::min(runner.seconds);
    table.add(
        joined({runner.name, report::duration(middle), fmt::format("{:.2f}", middle / median(own)),
                report::duration(best), fmt::format("{:.2f}", best / std::ranges::min(own))},
               cells(runner)));
  }
  fmt::print("{}", table.text());
}

}  // namespace wick::bench
