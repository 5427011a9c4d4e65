#include "assignments/grader/student.h"

#include <unistd.h>

#include <algorithm>

#include "assignments/grader/assignment.h"
#include "assignments/grader/reports.h"
#include "assignments/grader/test_program.h"
#include "assignments/grader/toolchain.h"
#include "kernels/runtime/error.h"

namespace wick::classroom {
namespace {

namespace fs = std::filesystem;

void show(const Ending& ending, const std::string& failure) {
  if (!ending.output.empty()) fmt::print(stderr, "{}\n", ending.output);
  check(ending.succeeded(), "{}{}", failure, ending.status ? "" : ": " + ending.reason);
}

/// The student's files are always compiled. The tests are kept until they or a header change.
Path build(const Toolchain& toolchain) {
  const Path here = fs::current_path();
  std::vector<std::string> sources = student_files(here);
  sources.emplace_back(kVisibleTests);
  fs::create_directories("build");

  auto changed = std::max(toolchain.install_time(), fs::last_write_time(kVisibleTests));
  for (const Path& file : entries_of(here)) {
    if (file.extension() == ".h") changed = std::max(changed, fs::last_write_time(file));
  }
  std::vector<Path> objects;
  for (const std::string& source : sources) {
    const Path& object = objects.emplace_back(here / "build" / (source + ".o"));
    if (source != kVisibleTests || !fs::exists(object) || fs::last_write_time(object) <= changed)
      show(toolchain.compile(here / source, object), source + " does not compile");
  }
  Path program = here / "build/tests";
  show(toolchain.link(objects, program), "your code does not link");
  return program;
}

/// The chosen tests, by their numbers.
std::map<size_t, Test> choose(const std::vector<Test>& tests, const std::string& choice) {
  std::map<size_t, Test> chosen;
  for (size_t i = 0; i < tests.size(); ++i) {
    if (choice == std::to_string(i + 1)) return {{i + 1, tests[i]}};
    if (tests[i].name.find(choice) != std::string::npos) chosen[i + 1] = tests[i];
  }
  check(!chosen.empty(), "'{}' is neither a number from 1 to {} nor part of a test's name", choice,
        tests.size());
  return chosen;
}

}  // namespace

bool check_work(const std::string& choice) {
  const Path program = build(Toolchain());
  const std::map<size_t, Test> tests = choose(list_tests(program), choice);
  size_t passed = 0;
  for (const auto& [number, test] : tests) {
    const Outcome outcome = run_test(program, test);
    fmt::print("{:>2}  {}", number, describe(test, outcome));
    passed += outcome.passed;
  }
  fmt::print("\n{} of {} visible tests pass.\n", passed, tests.size());
  return passed == tests.size();
}

void debug_work(const std::string& choice) {
  const Toolchain toolchain;
  const Path program = build(toolchain);
  const std::map<size_t, Test> tests = choose(list_tests(program), choice);
  auto chosen = tests.begin();
  if (tests.size() > 1) {
    const auto fails = [&](const auto& entry) { return !run_test(program, entry.second).passed; };
    const auto first = std::ranges::find_if(tests, fails);
    if (first == tests.end()) fmt::print("No test fails.\n");
    chosen = first != tests.end() ? first : chosen;
  }
  fmt::print("Test {}: {}\n", chosen->first, chosen->second.name);
  std::fflush(stdout);

  std::string start = "start-in";
  for (const std::string& file : student_files(".")) start += " " + file;
  execlp("gdb", "gdb", "--quiet", "-x", toolchain.gdb_script().c_str(), "-ex", start.c_str(),
         "--args", program.c_str(), chosen->second.name.c_str(), nullptr);
  fail("cannot start gdb. On Debian or Ubuntu, `sudo apt-get install gdb` installs it");
}

}  // namespace wick::classroom
