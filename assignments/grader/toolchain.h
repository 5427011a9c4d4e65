#pragma once

#include "assignments/grader/process.h"

namespace wick::classroom {

/// Compiles and links against the install of the library that this program is part of.
class Toolchain {
 public:
  Toolchain();

  /// The same, but the compiler runs as `user`.
  Toolchain as(std::string user) const;

  /// Unoptimised, for gdb. A .cu file is compiled for `sim`.
  Ending compile(const Path& source, const Path& object) const;
  Ending link(const std::vector<Path>& objects, const Path& program) const;

  Path gdb_script() const { return install_ / "share/wick/gdb/wick.py"; }
  std::filesystem::file_time_type install_time() const;

 private:
  Path install_;
  std::string compiler_;
  std::vector<std::string> definitions_;
  std::vector<std::string> libraries_;
  std::string user_;
};

}  // namespace wick::classroom
