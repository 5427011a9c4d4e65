#pragma once

#include <optional>

#include "kernels/runtime/memory.h"

namespace wick::kernels::cpu {

/// Room for `count` values that belongs to the calling thread until it asks again. It is the same
/// memory every time, so it is usually still in that core's cache. A function whose callee needs
/// room too asks for another `kLevel`.
template <class T = float, int kLevel = 0>
T* scratch(int64_t count) {
  thread_local std::optional<Buffer> buffer;
  thread_local int64_t capacity = 0;
  if (!buffer || count > capacity) {
    buffer.emplace(Device::cpu, count * int64_t{sizeof(T)});
    capacity = count;
  }
  return buffer->data<T>();
}

}  // namespace wick::kernels::cpu
