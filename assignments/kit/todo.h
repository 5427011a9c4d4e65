#pragma once

#include <stdexcept>
#include <string>

namespace wick::assignment {

/// It is no `wick::Error`, so a test that expects a refusal does not take it for one.
class NotWritten : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// Stands in a starter where the student's code goes.
[[noreturn]] inline void todo(const std::string& what) {
  throw NotWritten(what + " is not written yet");
}

}  // namespace wick::assignment
