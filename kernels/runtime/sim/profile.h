#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace wick::kernels::sim {

/// What memory has to do for some code. A request is one instruction of one warp.
struct Counts {
  int64_t global_requests = 0;
  int64_t sectors = 0;        ///< the 32-byte pieces of global memory that the requests touch
  int64_t ideal_sectors = 0;  ///< how many would hold the same bytes side by side
  int64_t global_bytes = 0;   ///< that the threads asked for
  int64_t shared_requests = 0;
  int64_t bank_conflicts = 0;  ///< extra passes, for words that lie in one bank
  int64_t shared_bytes = 0;
  int64_t atomics = 0;   ///< by single threads
  int64_t barriers = 0;  ///< __syncthreads(), once per block

  void operator+=(const Counts& other);
};

/// The first request of an instruction, as a picture shows it.
struct Pattern {
  std::string action;  ///< such as "reads global memory"
  bool is_shared;
  int64_t bytes;                 ///< per lane
  std::vector<int64_t> offsets;  ///< for each lane, in its array or allocation; -1 if it is idle
  Counts counts;
};

struct LineCounts {
  std::string kernel;
  std::string line;  ///< "kernels/matmul/gpu.cu:41"
  Counts counts;
  std::vector<Pattern> patterns;
};

class Counters;

/// Counts what the kernels on `sim` do while it lives. One may live at a time.
class Profile {
 public:
  Profile();
  ~Profile();
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;

  /// By kernel, in the order of their first launch, and then by line.
  std::vector<LineCounts> lines() const;

  /// Of the kernel with this name, or of all.
  Counts total(const std::string& kernel = "") const;

  int64_t launches() const;

  /// How many blocks have run, in all launches.
  int64_t blocks() const;

  /// A row for each kernel, and under it one for each of its lines.
  std::string table() const;

  /// SVG: for each instruction, which lane touched which address in its first request.
  std::string picture(const std::string& title) const;

 private:
  std::unique_ptr<Counters> counters_;
};

}  // namespace wick::kernels::sim
