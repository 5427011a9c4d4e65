#include "assignments/grader/test_program.h"

#include <algorithm>
#include <sstream>

#include "assignments/grader/assignment.h"
#include "kernels/runtime/error.h"

namespace wick::classroom {

std::vector<Test> list_tests(const Path& program) {
  const TemporaryFolder folder;
  const Ending ending = run({{program, "--list", "list"}, folder.path()});
  check(std::filesystem::exists(folder.path() / "list"), "the tests do not start: {}\n{}",
        ending.reason, ending.output);
  std::vector<Test> tests;
  std::istringstream lines(read_file(folder.path() / "list", 1 << 20));
  for (std::string file, name; std::getline(lines, file, '\t') && std::getline(lines, name);) {
    check(std::ranges::count(tests, name, &Test::name) == 0, "two tests are named \"{}\"", name);
    tests.push_back({name, file == kHiddenTests});
  }
  check(!tests.empty(), "there are no tests");
  std::ranges::stable_sort(tests, {}, &Test::is_hidden);
  return tests;
}

Outcome run_test(const Path& program, const Test& test, const Limits& limits,
                 const std::string& user) {
  const TemporaryFolder folder(user);
  const Path file = folder.path() / "verdict";
  const Ending ending = run({{program, test.name, file}, folder.path(), limits, user});
  const std::string verdict = start_of(file);

  Outcome outcome{verdict == "passed" && ending.succeeded()};
  if (verdict.starts_with("failed\n")) {
    outcome.message = verdict.substr(verdict.find('\n') + 1);
  } else if (!outcome.passed) {
    outcome.message = ending.reason + (ending.status ? " before the test was over" : "");
  }
  if (!ending.output.empty())
    outcome.message += (outcome.passed ? "It printed:\n" : "\nIt printed:\n") + ending.output;
  return outcome;
}

}  // namespace wick::classroom
