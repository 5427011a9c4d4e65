#pragma once

#include <string>

// The two commands of a handout. Both work on the current folder. `choice` is a test's number, or
// part of its name, or empty.
namespace wick::classroom {

/// Runs the chosen tests, or all. Returns whether they passed.
bool check_work(const std::string& choice);

/// Becomes gdb on the chosen test, or on the first that fails.
[[noreturn]] void debug_work(const std::string& choice);

}  // namespace wick::classroom
