#include "bench/memory.h"

#include <malloc.h>

#include <fstream>

#include "kernels/runtime/error.h"
#include "kernels/runtime/memory.h"

namespace wick::bench {
namespace {

int64_t status_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field)) return 1024 * std::stoll(line.substr(field.size()));
  }
  fail("/proc/self/status has no {}", field);
}

}  // namespace

void reset_peak_memory(Device device) {
  kernels::reset_memory_peak(device);
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;  // which resets VmHWM
}

PeakMemory peak_memory(Device device) {
  if (device != Device::cpu) {
    const int64_t tensors = kernels::memory_statistics(device).peak_bytes_in_use;
    return {tensors, tensors};
  }
  // An idle wick is little but its code.
  return {status_bytes("VmHWM:"), status_bytes("VmHWM:") - status_bytes("RssFile:")};
}

}  // namespace wick::bench
