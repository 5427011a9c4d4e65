#pragma once

#include <map>

#include "assignments/grader/test_program.h"
#include "assignments/grader/toolchain.h"

namespace wick::classroom {

struct Mark {
  Test test;
  double points;  ///< that it is worth
  Outcome outcome;

  double score() const { return outcome.passed ? points : 0; }
};

struct Grade {
  std::vector<Mark> marks;
  std::vector<std::string> problems;  ///< files that are missing or do not build, and why
  double seconds = 0;

  double score() const;
  double points() const;
};

struct GraderOptions {
  Limits limits = {};     ///< of each test
  std::string user = {};  ///< who compiles and runs the student's code
  /// After this many seconds no test is started, so that Gradescope's ten minutes give a result.
  int deadline = 500;
};

/// Grades submissions for one assignment, with its own headers and tests, never the student's.
class Grader {
 public:
  /// Builds the tests and the starter. Throws if they fail, or if points and tests do not match.
  Grader(const Path& assignment, const Path& instructor, GraderOptions options = {});

  /// The starter stands in for a file that is missing or does not build. So the tests that need
  /// that file fail, and the others count.
  Grade grade(const Path& submission) const;

 private:
  using Objects = std::map<std::string, Path>;  ///< by the name of their source

  void copy_headers_to(const Path& folder) const;
  Objects compile_submitted(const Path& submission, const Path& folder, Grade& grade) const;
  Ending link(Objects submitted, const Path& program) const;

  Path assignment_;
  GraderOptions options_;
  Toolchain toolchain_;
  TemporaryFolder folder_;
  Objects stock_;  ///< the tests and the starter
  std::vector<Test> tests_;
  std::map<std::string, double> points_;
};

}  // namespace wick::classroom
