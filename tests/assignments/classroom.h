#pragma once

#include <sys/wait.h>

#include "tests/support.h"

namespace wick::test {

/// A folder in which to run commands. In them, $LIBRARY is the install that CTest has made, and
/// $WICK the checkout.
class Classroom : public Scratch {
 public:
  int run(const std::string& script) {
    return WEXITSTATUS(
        std::system(fmt::format("cd '{}' && LIBRARY='{}' WICK='{}' && ({}) >.stdout 2>.stderr",
                                path().string(), (programs().parent_path() / "classroom").string(),
                                source_root().string(), script)
                        .c_str()));
  }

  std::string read(const Path& file) const { return read_file(path() / file, 1 << 24); }
  std::string output() const { return read(".stdout"); }
  std::string errors() const { return read(".stderr"); }
};

inline bool has(const std::string& text, const std::string& part) {
  UNSCOPED_INFO(text);
  return text.find(part) != std::string::npos;
}

}  // namespace wick::test
