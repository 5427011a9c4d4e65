#include "assignments/grader/verify.h"

#include <algorithm>
#include <sstream>

#include "assignments/grader/assignment.h"
#include "assignments/grader/reports.h"
#include "kernels/runtime/error.h"

namespace wick::classroom {
namespace {

namespace fs = std::filesystem;

Grade grade_patched(const Grader& grader, const Path& solution, const Path& patch) {
  const TemporaryFolder folder;
  fs::copy(solution, folder.path());
  const Ending ending = run({{"patch", "--batch", "--input", fs::absolute(patch)}, folder.path()});
  check(ending.succeeded(), "{} does not apply:\n{}", patch.string(), ending.output);
  return grader.grade(folder.path());
}

bool goes_as_announced(const Grade& grade, const Path& patch) {
  bool announces_a_failure = false;
  std::istringstream lines(read_file(patch, 1 << 20));
  for (std::string line; std::getline(lines, line);) {
    const bool fails = line.starts_with("Fails: ");
    if (!fails && !line.starts_with("Passes: ")) continue;
    const std::string name = line.substr(line.find(' ') + 1);
    const auto agrees = [&](const Mark& mark) {
      return mark.test.name == name && mark.outcome.passed != fails;
    };
    if (std::ranges::none_of(grade.marks, agrees)) return false;
    announces_a_failure |= fails;
  }
  return announces_a_failure;
}

}  // namespace

std::string verify(const Grader& grader, const Path& assignment, const Path& instructor) {
  std::string summary;
  const auto require = [&](const Path& what, const Grade& grade, bool holds, const char* rule) {
    check(grade.problems.empty() && holds, "{} should build, and {}:\n{}", what.string(), rule,
          as_text(grade));
    summary += fmt::format("  {:<36} {:>4g} of {:g}\n", what.stem().string(), grade.score(),
                           grade.points());
  };
  const auto passed = [](const Mark& mark) { return mark.outcome.passed; };

  const Grade starter = grader.grade(assignment);
  require("starter", starter, std::ranges::none_of(starter.marks, passed), "fail every test");
  const Grade solution = grader.grade(instructor / "solution");
  require("solution", solution, std::ranges::all_of(solution.marks, passed), "pass every test");

  const std::vector<Path> patches = entries_of(instructor / "wrong");
  check(patches.size() >= 3, "{} should have three wrong solutions", instructor.string());
  for (const Path& patch : patches) {
    const Grade wrong = grade_patched(grader, instructor / "solution", patch);
    require(patch, wrong, wrong.score() < wrong.points() && goes_as_announced(wrong, patch),
            "lose points as its lines \"Fails:\" and \"Passes:\" say");
  }
  return summary;
}

}  // namespace wick::classroom
