#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/runtime/device.h"

namespace wick::kernels {

/// Owns a block of a device's memory, aligned to at least 64 bytes and not initialised.
///
/// A freed block goes to the device's cache instead of back to the system. Every training step
/// needs the same sizes as the one before, so after the first it costs no system call.
class Buffer {
 public:
  Buffer(Device device, int64_t bytes);

  /// Stands for host memory that someone else owns and frees, with whatever alignment it has.
  explicit Buffer(void* borrowed) : device_(Device::cpu), margin_(0), data_(borrowed) {}

  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  Device device() const { return device_; }

  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(data_);
  }

 private:
  Device device_;
  int64_t margin_;        // unused bytes before and after the data
  int64_t capacity_ = 0;  // none if the memory is borrowed
  void* data_ = nullptr;
};

/// How much a new Buffer of `bytes` takes. Sizes come in four steps per doubling, so batches of
/// slightly different lengths share blocks.
int64_t size_class(int64_t bytes);

/// Copies between any two devices, and returns once the source may change again.
void copy_bytes(Device to_device, void* to, Device from_device, const void* from, int64_t bytes);

struct MemoryStatistics {
  int64_t bytes_in_use = 0;
  int64_t peak_bytes_in_use = 0;
  int64_t bytes_cached = 0;
  int64_t system_allocations = 0;  ///< how often the cache had no block to give
  int64_t copies_to_host = 0;      ///< each of which waits for all the work before it
};

MemoryStatistics memory_statistics(Device device);

/// Gives the cached blocks back to the system, and counts the peak from now on.
void reset_memory_peak(Device device);

}  // namespace wick::kernels
