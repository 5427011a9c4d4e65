#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tensor/files.h"

// Runs programs that may crash, loop, or ask for all the memory there is.
namespace wick::classroom {

struct Limits {
  int seconds = 10;  ///< of processor time. The clock may show three times as many
  int64_t memory_bytes = 512 << 20;
  int64_t file_bytes = 64 << 20;  ///< for each file that it writes, and for what it prints
};

struct Command {
  std::vector<std::string> arguments;
  Path folder;  ///< where it runs
  Limits limits = {};
  std::string user = {};  ///< as whom, if not as this one. That needs root
};

struct Ending {
  std::optional<int> status;  ///< none if it was stopped or crashed
  std::string reason;         ///< how it ended, such as "it crashed (Segmentation fault)"
  std::string output;         ///< the start of all that it printed

  bool succeeded() const { return status == 0; }
};

/// Waits for the end, and then ends its process group. It gets no input, and of the environment
/// only PATH.
Ending run(const Command& command);

/// A new folder, which is removed with all that it holds.
class TemporaryFolder {
 public:
  /// `user` owns it, if one is named. Others can reach what is in it only by name.
  explicit TemporaryFolder(const std::string& user = "");
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const Path& path() const { return path_; }

 private:
  Path path_;
};

/// At most the first few thousand bytes of a file, without the characters that steer a terminal.
std::string start_of(const Path& file);

}  // namespace wick::classroom
