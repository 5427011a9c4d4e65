#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <vector>

#include "bench/memory.h"
#include "kernels/runtime/error.h"
#include "tensor/files.h"

namespace wick::bench {

struct Python {
  std::string name;
  std::string program;
};

bool can_import(const std::string& python, const std::string& modules);

/// Those that have PyTorch: `python3`, and for the CPU, these ones of `./run peers`.
std::vector<Python> find_peers(Device device,
                               const std::vector<std::string>& names = {"openblas", "mkl"});

/// Lets the peers that start from now on use all that the processor has, or no more than AVX2.
void choose_instructions_of_peers(bool only_avx2);

/// A temporary file or folder in which a peer gets its data.
struct Handover {
  Path path = std::filesystem::temp_directory_path() / fmt::format("wick-bench-{}", getpid());

  ~Handover() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
};

/// A running script of this folder. It has checked its result against wick's and warmed up, and now
/// waits for its turns.
class Peer {
 public:
  Peer(const Python& python, const std::string& script, const std::vector<std::string>& arguments);
  ~Peer();
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;

  /// Waits until it is ready, and returns PyTorch's version.
  std::string wait_until_ready() { return read_line(); }

  /// Has it do the work `repeats` times, and returns the seconds per time.
  double time(int repeats);

  /// Stops all its threads until the next question. An idle PyTorch's spin for 0.2 s.
  void freeze() const;

  PeakMemory peak_memory();

  /// Sends a line, and returns the one that comes back.
  std::string ask(const std::string& question);

 private:
  std::string read_line();

  pid_t process_ = 0;
  std::FILE* socket_ = nullptr;
};

}  // namespace wick::bench
