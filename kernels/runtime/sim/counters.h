#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "kernels/runtime/sim/checker.h"
#include "kernels/runtime/sim/profile.h"

namespace wick::kernels::sim {

/// A GPU runs an instruction for 32 lanes at once, and the simulator for one lane after another.
/// This puts the warps' requests together again: between two barriers, the nth time that each lane
/// runs an instruction makes one request.
class Counters {
 public:
  struct Instruction {
    uintptr_t pc;
    Use use;
    bool is_shared;
    size_t bytes;
    auto operator<=>(const Instruction& other) const = default;  // NOLINT(modernize-use-nullptr)
  };

  void start_launch(const std::string& kernel);
  void count_access(const Instruction& instruction, uintptr_t region, uintptr_t address);
  void count_barrier(uintptr_t pc);
  void end_block() {
    close_requests();
    ++blocks_;
  }

  std::vector<LineCounts> lines() const;
  int64_t launches() const { return launches_; }
  int64_t blocks() const { return blocks_; }

 private:
  /// Each lane's address, or 0.
  using Request = std::array<uintptr_t, 32>;

  struct OpenRequests {
    uintptr_t region = 0;
    std::array<size_t, 32> runs{};
    std::vector<Request> requests;
  };

  struct Total {
    Counts counts;
    std::vector<Pattern> first;  // one, or none for a barrier
  };

  void close_requests();

  std::vector<std::string> kernels_;
  size_t kernel_ = 0;
  int64_t launches_ = 0, blocks_ = 0;
  std::map<std::pair<unsigned, Instruction>, OpenRequests> open_;  // by warp
  std::map<std::pair<size_t, Instruction>, Total> totals_;         // by kernel
};

/// Those of the Profile that lives, or null.
inline Counters* counters = nullptr;

}  // namespace wick::kernels::sim
