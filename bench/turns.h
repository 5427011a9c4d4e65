#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "report/table.h"

// Programs are timed in turns, so that a busy moment of the machine hits them all alike.
namespace wick::bench {

struct Runner {
  std::string name;
  std::function<double()> time;
  std::vector<double> seconds = {};
};

double median(std::vector<double> values);

/// Idle threads spin for a while before they sleep, and would take cores from the next runner.
void wait_for_quiet(std::chrono::milliseconds time = std::chrono::milliseconds(300));

/// Times each runner `turns` times. `before_turn` runs in the same quiet as they do.
void take_turns(std::vector<Runner>& runners, int turns,
                const std::function<void()>& before_turn = {});

/// A table of the times beside the first runner's, with `more` columns, whose `cells` are given.
void print_times(const std::vector<Runner>& runners, const report::Table::Row& more,
                 const std::function<report::Table::Row(const Runner&)>& cells);

}  // namespace wick::bench
