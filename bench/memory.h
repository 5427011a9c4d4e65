#pragma once

#include "kernels/runtime/device.h"

namespace wick::bench {

/// In bytes. On the CPU it is the process's resident memory, and on a GPU what its tensors take.
struct PeakMemory {
  int64_t whole;
  int64_t over_idle;  ///< without what the program and its libraries had before any work
};

/// Counts from now on.
void reset_peak_memory(Device device);
PeakMemory peak_memory(Device device);

}  // namespace wick::bench
