// `classroom`, which a handout's ./run and wick's `./run grade` call.
// Exit status: 0 done, whatever the grade; 1 failed, or `check` found a fault; 2 wrong usage.
#include <CLI/CLI.hpp>

#include "assignments/grader/assignment.h"
#include "assignments/grader/reports.h"
#include "assignments/grader/student.h"
#include "assignments/grader/verify.h"
#include "kernels/runtime/error.h"
#include "report/characters.h"

namespace wick::classroom {
namespace {

struct Grading {
  std::string assignment, instructor, submission, csv;
  GraderOptions options;
  bool json = false, force = false;
};

void grade_class(const Grading& job) {
  check(job.force || !std::filesystem::exists(job.csv), "{} exists: --force replaces it", job.csv);
  std::vector<Path> folders;
  for (const Path& entry : entries_of(job.submission)) {
    if (std::filesystem::is_directory(entry)) {
      folders.push_back(entry);
    } else {
      // Passing over an archive or a source file would leave a student without a grade.
      check(entry.extension() == ".yml" || entry.extension() == ".csv",
            "{} is no folder. Unpack each student's files into a folder of their own",
            entry.string());
    }
  }
  check(!folders.empty(), "{} has no student's folder in it", job.submission);

  const Grader grader(job.assignment, job.instructor, job.options);
  std::vector<std::pair<std::string, Grade>> students;
  for (const Path& folder : folders) {
    const auto& [name, grade] = students.emplace_back(folder.filename(), grader.grade(folder));
    fmt::print(stderr, "{}: {:g} of {:g}\n", report::one_line(name), grade.score(), grade.points());
  }
  write_file(job.csv, as_csv(students));
}

void grade_one(const Grading& job) {
  const Grade grade = Grader(job.assignment, job.instructor, job.options).grade(job.submission);
  fmt::print("{}", job.json ? as_gradescope_json(grade) : as_text(grade));
}

int dispatch(int argc, char** argv) {
  CLI::App app("Checks and grades wick's assignments", "classroom");
  app.require_subcommand(1);
  std::string choice;
  CLI::App* check = app.add_subcommand("check", "Run the visible tests on this folder's files");
  CLI::App* debug = app.add_subcommand("debug", "Open a test in gdb");
  for (CLI::App* verb : {check, debug})
    verb->add_option("test", choice, "A test's number, or part of its name");

  Grading job;
  CLI::App* grade = app.add_subcommand("grade", "Grade a submission, or a class");
  CLI::App* prove = app.add_subcommand("verify", "Grade the starter and all stock solutions");
  for (CLI::App* verb : {grade, prove}) {
    verb->add_option("assignment", job.assignment, "What students get")->required();
    verb->add_option("instructor", job.instructor, "What they do not")->required();
    verb->add_option("--seconds", job.options.limits.seconds, "Processor time for each test")
        ->check(CLI::Range(1, 600));
  }
  grade->add_option("submission", job.submission, "A student's folder, or one of such folders")
      ->required()
      ->check(CLI::ExistingDirectory);
  grade->add_option("--user", job.options.user, "Build and run the submission as this user");
  grade->add_option("--csv", job.csv, "Grade each folder of the submission's, into this file")
      ->excludes(grade->add_flag("--json", job.json, "Print Gradescope's results.json"));
  grade->add_flag("--force", job.force, "Replace the CSV file");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  if (check->parsed()) return check_work(choice) ? 0 : 1;
  if (debug->parsed()) debug_work(choice);
  if (prove->parsed()) {
    const Grader grader(job.assignment, job.instructor, job.options);
    fmt::print("{}\n{}", Path(job.assignment).filename().string(),
               verify(grader, job.assignment, job.instructor));
  } else {
    job.csv.empty() ? grade_one(job) : grade_class(job);
  }
  return 0;
}

}  // namespace
}  // namespace wick::classroom

int main(int argc, char** argv) try {
  return wick::classroom::dispatch(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", wick::report::printable(error.what()).c_str());
  return 1;
}
