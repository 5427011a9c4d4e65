#pragma once

#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "tests/support.h"

namespace wick::test {

/// A folder in which to run the `wick` command.
class Shell : public Scratch {
 public:
  /// The JSON answer of a command that must succeed.
  nlohmann::json json(const std::string& arguments) {
    const int status = run(arguments + " --json");
    CAPTURE(arguments, errors());
    REQUIRE(status == 0);
    return nlohmann::json::parse(read("stdout"));
  }

  /// A command that must fail, with one line that has `cause`.
  void fails(const std::string& arguments, const std::string& cause) {
    const int status = run(arguments);
    CAPTURE(arguments, errors());
    CHECK(status == 1);
    CHECK(errors().find(cause) != std::string::npos);
    CHECK(std::ranges::count(errors(), '\n') == 1);
  }

  int run(const std::string& arguments) { return run_script(command(arguments)); }

  std::string errors() const { return read("stderr"); }
  std::string read(const Path& file) const { return read_file(path() / file, 1 << 24); }

  /// Starts a command, and sends it `signal` as soon as it has written `file` anew.
  void stop_after_change(const std::string& arguments, const std::string& file,
                         const std::string& signal) {
    const std::string look = fmt::format("$(stat -c %y {} 2>&1)", file);
    run_script(fmt::format(
        R"(old={0}; {1} & while [ "$old" = "{0}" ] && kill -0 $!; do sleep 0.01; done; kill -{2} $!; wait)",
        look, command(arguments), signal));
  }

 private:
  static std::string command(const std::string& arguments) {
    return fmt::format("'{}' {} >stdout 2>stderr", (programs() / "wick").string(), arguments);
  }

  // With any GPU hidden, the default device is the same on every machine.
  int run_script(const std::string& script) {
    return WEXITSTATUS(std::system(
        fmt::format("cd '{}' || exit; export CUDA_VISIBLE_DEVICES=; {}", path().string(), script)
            .c_str()));
  }
};

}  // namespace wick::test
