#include "assignments/grader/reports.h"

#include <csv.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "report/characters.h"

namespace wick::classroom {
namespace {

std::string indented(const std::string& text) {
  std::string result;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) result += "          " + line + "\n";
  return result;
}

/// A spreadsheet would run text that starts like a formula, so that gets an apostrophe in front.
std::string cell(std::string_view raw) {
  std::string text = report::printable(raw);
  if (text.find_first_of("=+-@") == text.find_first_not_of(" \t\n") && !text.empty())
    text.insert(0, "'");
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

std::string reasons_for_loss(const Grade& grade) {
  std::string reasons;
  for (const std::string& problem : grade.problems)
    reasons += problem.substr(0, problem.find('\n')) + "\n";
  for (const Mark& mark : grade.marks) {
    const std::string& message = mark.outcome.message;
    if (!mark.outcome.passed)
      reasons += mark.test.name + ": " + message.substr(0, message.find("\nIt printed")) + "\n";
  }
  return reasons;
}

}  // namespace

std::string describe(const Test& test, const Outcome& outcome) {
  return fmt::format("{}  {}{}\n{}", outcome.passed ? "passed" : "FAILED", test.name,
                     test.is_hidden ? " (hidden)" : "", indented(outcome.message));
}

std::string as_text(const Grade& grade) {
  std::string text;
  for (const std::string& problem : grade.problems) text += problem + "\n\n";
  for (const Mark& mark : grade.marks) {
    const std::string score = fmt::format("{:g}/{:g}", mark.score(), mark.points);
    text += fmt::format("{:>6}  {}", score, describe(mark.test, mark.outcome));
  }
  return report::printable(text) +
         fmt::format("\n{:g} of {:g} points\n", grade.score(), grade.points());
}

std::string as_gradescope_json(const Grade& grade) {
  std::string problems;
  for (const std::string& problem : grade.problems) problems += problem + "\n";
  nlohmann::ordered_json results = {{"score", grade.score()},
                                    {"execution_time", std::lround(grade.seconds)},
                                    {"output", problems},
                                    {"output_format", "text"}};
  for (const Mark& mark : grade.marks) {
    // Gradescope's "hidden" is for tests without points.
    results["tests"].push_back(
        {{"name", mark.test.name},
         {"score", mark.score()},
         {"max_score", mark.points},
         {"status", mark.outcome.passed ? "passed" : "failed"},
         {"output", mark.outcome.message},
         {"output_format", "text"},
         {"visibility", mark.test.is_hidden ? "after_published" : "visible"}});
  }
  return results.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string as_csv(const std::vector<std::pair<std::string, Grade>>& students) {
  std::string csv = "student,score,max_score";
  for (const Mark& mark : students.at(0).second.marks) csv += "," + cell(mark.test.name);
  csv += ",reasons\r\n";
  for (const auto& [name, grade] : students) {
    csv += fmt::format("{},{:g},{:g}", cell(name), grade.score(), grade.points());
    for (const Mark& mark : grade.marks) csv += fmt::format(",{:g}", mark.score());
    csv += "," + cell(reasons_for_loss(grade)) + "\r\n";
  }
  return csv;
}

}  // namespace wick::classroom
