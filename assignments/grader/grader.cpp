#include "assignments/grader/grader.h"

#include <algorithm>

#include "assignments/grader/assignment.h"
#include "kernels/runtime/error.h"
#include "report/stopwatch.h"

namespace wick::classroom {
namespace {

namespace fs = std::filesystem;

std::string complaint(const std::string& file, const std::string& step, const Ending& ending) {
  return fmt::format("{} does not {}{}\n{}", file, step, ending.status ? "" : ": " + ending.reason,
                     ending.output);
}

void write_for_all(const Path& file, const std::string& text) {
  write_file(file, text);
  fs::permissions(file, fs::perms::others_read, fs::perm_options::add);
}

}  // namespace

double Grade::score() const {
  double sum = 0;
  for (const Mark& mark : marks) sum += mark.score();
  return sum;
}

double Grade::points() const {
  double sum = 0;
  for (const Mark& mark : marks) sum += mark.points;
  return sum;
}

Grader::Grader(const Path& assignment, const Path& instructor, GraderOptions options)
    : assignment_(fs::absolute(assignment)),
      options_(std::move(options)),
      points_(read_points(instructor)) {
  std::vector<Path> sources = {assignment_ / kVisibleTests,
                               fs::absolute(instructor) / kHiddenTests};
  for (const std::string& name : student_files(assignment_)) sources.push_back(assignment_ / name);
  copy_headers_to(folder_.path());
  for (const Path& source : sources) {
    const Path& object = stock_[source.filename()] = folder_.path() / (source.filename() += ".o");
    const Ending ending = toolchain_.compile(source, object);
    check(ending.succeeded(), "{}", complaint(source, "compile", ending));
  }

  // Linking as the student's user also shows that it can reach the library.
  const TemporaryFolder starter(options_.user);
  const Ending ending = link({}, starter.path() / "tests");
  check(ending.succeeded(), "{}", complaint("the starter", "link", ending));
  tests_ = list_tests(starter.path() / "tests");
  for (const Test& test : tests_)
    check(points_.contains(test.name), "points.json has no points for \"{}\"", test.name);
  for (const auto& [name, points] : points_) {
    check(std::ranges::count(tests_, name, &Test::name) > 0,
          "points.json names \"{}\", which is no test", name);
  }
}

void Grader::copy_headers_to(const Path& folder) const {
  for (const Path& file : entries_of(assignment_)) {
    if (file.extension() == ".h") write_for_all(folder / file.filename(), read_file(file, 1 << 20));
  }
}

Grader::Objects Grader::compile_submitted(const Path& submission, const Path& folder,
                                          Grade& grade) const {
  copy_headers_to(folder);
  Objects objects;
  for (const std::string& name : student_files(assignment_)) {
    try {
      write_for_all(folder / name, read_submitted(submission, name));
      const Path object = folder / (name + ".o");
      const Ending ending = toolchain_.as(options_.user).compile(folder / name, object);
      check(ending.succeeded(), "{}", complaint(name, "compile", ending));
      objects[name] = object;
    } catch (const std::runtime_error& error) {
      grade.problems.emplace_back(error.what());
    }
  }
  return objects;
}

Ending Grader::link(Objects submitted, const Path& program) const {
  submitted.insert(stock_.begin(), stock_.end());
  std::vector<Path> objects;
  for (const auto& [name, object] : submitted) objects.push_back(object);
  return toolchain_.as(options_.user).link(objects, program);
}

Grade Grader::grade(const Path& submission) const {
  check(fs::is_directory(submission), "there is no folder {}", submission.string());
  const report::Stopwatch clock;
  const TemporaryFolder folder(options_.user);
  const Path program = folder.path() / "tests";
  Grade grade;

  // The linker does not say whose fault it is, so the files join the program one by one.
  Objects accepted;
  bool is_linked = false;
  for (const auto& [name, object] : compile_submitted(submission, folder.path(), grade)) {
    accepted[name] = object;
    const Ending ending = link(accepted, program);
    is_linked = ending.succeeded();
    if (is_linked) continue;
    accepted.erase(name);
    grade.problems.push_back(complaint(name, "link", ending));
  }
  check(is_linked || link(accepted, program).succeeded(), "the tests no longer link");

  for (const Test& test : tests_) {
    Outcome outcome{false, "it was not run: the tests before it had used up the time"};
    if (clock.seconds() < options_.deadline)
      outcome = run_test(program, test, options_.limits, options_.user);
    if (!grade.problems.empty() && outcome.message.ends_with("is not written yet")) {
      outcome.message = "it needs a file that was left out:";
      for (const std::string& problem : grade.problems)
        outcome.message += "\n" + problem.substr(0, problem.find('\n'));
    }
    grade.marks.push_back({test, points_.at(test.name), outcome});
  }
  grade.seconds = clock.seconds();
  return grade;
}

}  // namespace wick::classroom
