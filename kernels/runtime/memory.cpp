#include "kernels/runtime/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "kernels/runtime/cuda/driver.h"
#include "kernels/runtime/error.h"
#include "kernels/runtime/sim/regions.h"

namespace wick::kernels {
namespace {

constexpr int64_t kCacheLine = 64;
constexpr int64_t kHugePage = 2 << 20;
constexpr int64_t kAlwaysCachedBytes = 256 << 20;

void* ask_system(Device device, int64_t bytes) {
  if (device == Device::cuda) return cuda::allocate(bytes);
  if (bytes < kHugePage) return std::aligned_alloc(kCacheLine, bytes);
  // A walk down a matrix column touches a new small page at every row. Huge pages spare those
  // address translations, and most of the page faults on first use.
  void* block = std::aligned_alloc(kHugePage, round_up(bytes, kHugePage));
  if (block != nullptr) madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

void return_to_system(Device device, void* block) {
  device == Device::cuda ? cuda::release(block) : std::free(block);
}

class Cache {
 public:
  explicit Cache(Device device) : device_(device) {}

  /// Returns a block and its real size, which is at most about twice `bytes`.
  std::pair<void*, int64_t> take(int64_t bytes) {
    const std::lock_guard lock(mutex_);
    const int64_t size = size_class(bytes);
    for (auto it = free_.lower_bound(size); it != free_.end() && it->first < 2 * size; ++it) {
      if (it->second.empty()) continue;
      void* block = it->second.back();
      it->second.pop_back();
      statistics_.bytes_cached -= it->first;
      return hand_out(block, it->first);
    }

    release_outgrown(size);
    // A cache that is larger than all that was ever in use holds sizes that nobody wants.
    if (statistics_.bytes_cached > kAlwaysCachedBytes + statistics_.peak_bytes_in_use) empty();
    void* block = ask_system(device_, size);
    if (block == nullptr) {
      empty();
      block = ask_system(device_, size);
    }
    check(block != nullptr, "out of memory on {}: cannot allocate {} bytes beside the {} in use",
          device_, bytes, statistics_.bytes_in_use);
    ++statistics_.system_allocations;
    return hand_out(block, size);
  }

  void give_back(void* block, int64_t size) {
    const std::lock_guard lock(mutex_);
    free_[size].push_back(block);
    statistics_.bytes_in_use -= size;
    statistics_.bytes_cached += size;
  }

  void start_afresh() {
    const std::lock_guard lock(mutex_);
    empty();
    statistics_.peak_bytes_in_use = statistics_.bytes_in_use;
  }

  void count_copy_to_host() {
    const std::lock_guard lock(mutex_);
    ++statistics_.copies_to_host;
  }

  MemoryStatistics statistics() {
    const std::lock_guard lock(mutex_);
    return statistics_;
  }

 private:
  std::pair<void*, int64_t> hand_out(void* block, int64_t size) {
    statistics_.bytes_in_use += size;
    statistics_.peak_bytes_in_use =
        std::max(statistics_.peak_bytes_in_use, statistics_.bytes_in_use);
    return {block, size};
  }

  // When batches differ in length, a longer one finds the blocks of the last too small. A new block
  // can serve all that such a one did, so it takes its place.
  void release_outgrown(int64_t size) {
    if (size < kHugePage) return;
    for (auto it = free_.upper_bound(size / 2); it != free_.end() && it->first < size; ++it) {
      if (it->second.empty()) continue;
      return_to_system(device_, it->second.back());
      it->second.pop_back();
      statistics_.bytes_cached -= it->first;
      return;
    }
  }

  void empty() {
    for (const auto& [size, blocks] : free_) {
      for (void* block : blocks) return_to_system(device_, block);
    }
    free_.clear();
    statistics_.bytes_cached = 0;
  }

  Device device_;
  std::mutex mutex_;
  std::map<int64_t, std::vector<void*>> free_;  // by size
  MemoryStatistics statistics_;
};

Cache& cache_of(Device device) {
  // Never destroyed: a global tensor may be freed after every other global has gone.
  static auto* const caches =
      new std::array<Cache, 3>{Cache(Device::cpu), Cache(Device::cuda), Cache(Device::sim)};
  return (*caches)[static_cast<size_t>(device)];
}

/// On `sim`, a freed block waits here before it goes to the cache. If the next tensor got it at
/// once, a kernel with a stale pointer would seem to be in order.
class Quarantine {
 public:
  void admit(std::byte* data, int64_t margin, int64_t capacity) {
    const std::lock_guard lock(mutex_);
    sim::note_free(data);
    blocks_.push_back({data, margin, capacity});
    bytes_ += capacity;
    while (blocks_.size() > kMostBlocks || (bytes_ > kAlwaysCachedBytes && blocks_.size() > 1)) {
      const Block oldest = blocks_.front();
      blocks_.pop_front();
      bytes_ -= oldest.capacity;
      sim::note_reuse(oldest.data);
      cache_of(Device::sim).give_back(oldest.data - oldest.margin, oldest.capacity);
    }
  }

 private:
  static constexpr size_t kMostBlocks = 64;
  struct Block {
    std::byte* data;
    int64_t margin, capacity;
  };
  std::mutex mutex_;
  std::deque<Block> blocks_;
  int64_t bytes_ = 0;
};

Quarantine& quarantine() {
  static auto* const only = new Quarantine();  // never destroyed, like the caches
  return *only;
}

}  // namespace

Buffer::Buffer(Device device, int64_t bytes)
    : device_(device), margin_(device == Device::sim ? sim::margin_for(bytes) : 0) {
  std::tie(data_, capacity_) = cache_of(device).take(std::max<int64_t>(bytes + 2 * margin_, 1));
  if (device != Device::sim) return;
  data_ = data() + margin_;
  std::memset(data_, 0xFF, bytes);  // a NaN, which the host sees where no kernel has written
  sim::note_allocation(data_, bytes);
}

Buffer::~Buffer() {
  if (capacity_ == 0) return;
  device_ == Device::sim ? quarantine().admit(data(), margin_, capacity_)
                         : cache_of(device_).give_back(data_, capacity_);
}

int64_t size_class(int64_t bytes) {
  const auto power_of_two = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(bytes)));
  return round_up(bytes, std::max(kCacheLine, power_of_two / 4));
}

void copy_bytes(Device to_device, void* to, Device from_device, const void* from, int64_t bytes) {
  if (bytes == 0) return;
  if (to_device == Device::cpu && from_device != Device::cpu)
    cache_of(from_device).count_copy_to_host();
  if (to_device == Device::sim) sim::note_host_write(to, bytes);
  if (to_device == Device::cuda && from_device != Device::cuda)
    return cuda::upload(to, from, bytes);
  if (from_device == Device::cuda) return cuda::copy(to, from, bytes);
  std::memcpy(to, from, bytes);
}

MemoryStatistics memory_statistics(Device device) { return cache_of(device).statistics(); }

void reset_memory_peak(Device device) { cache_of(device).start_afresh(); }

}  // namespace wick::kernels
