#pragma once

#include "assignments/grader/grader.h"

namespace wick::classroom {

/// A line with the verdict and the name, and under it the message.
std::string describe(const Test& test, const Outcome& outcome);

std::string as_text(const Grade& grade);

/// Gradescope's results.json. Students see the hidden tests once the grades are published.
std::string as_gradescope_json(const Grade& grade);

/// A row for each student, with the score, the points of each test, and the reasons for any loss.
/// There must be at least one.
std::string as_csv(const std::vector<std::pair<std::string, Grade>>& students);

}  // namespace wick::classroom
