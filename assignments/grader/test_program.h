#pragma once

#include "assignments/grader/process.h"

// The other side of kit/main.cpp.
namespace wick::classroom {

struct Test {
  std::string name;
  bool is_hidden;
};

struct Outcome {
  bool passed = false;
  std::string message;  ///< why not, and what it printed
};

/// The visible tests and then the hidden ones, each in the order of their file.
std::vector<Test> list_tests(const Path& program);

/// Runs one test in a process and a folder of its own. It passes only if it runs to its end.
Outcome run_test(const Path& program, const Test& test, const Limits& limits = {},
                 const std::string& user = "");

}  // namespace wick::classroom
