#include "kernels/runtime/cuda/driver.h"

#include <cuda_runtime_api.h>

#include <array>
#include <cstring>
#include <mutex>

#include "kernels/runtime/error.h"

namespace wick::kernels::cuda {
namespace {

void succeed(cudaError_t status, const char* action) {
  check(status == cudaSuccess, "cuda: {} failed: {}", action, cudaGetErrorString(status));
}

std::optional<std::string> look_for_gpu() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  // Choosing a device starts it, so this also finds a driver that is too old or a busy GPU.
  const cudaError_t status = cudaSetDevice(0);
  if (status != cudaSuccess) return cudaGetErrorString(status);
  return std::nullopt;
}

/// Host memory that the GPU can fetch from by itself, whenever it gets to that copy. Its two halves
/// fill in turns, and a half is used again once the GPU has passed its last copy.
class Outbox {
 public:
  static constexpr int64_t kHalf = 4 << 20;

  Outbox() {
    succeed(cudaMallocHost(&memory_, 2 * kHalf), "an allocation on the host");
    for (cudaEvent_t& event : fetched_)
      succeed(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
  }

  void send(void* to, const void* from, int64_t bytes) {
    const std::lock_guard lock(mutex_);
    if (used_ + bytes > kHalf) {
      succeed(cudaEventRecord(fetched_.at(half_)), "a copy");
      half_ = 1 - half_;
      used_ = 0;
      succeed(cudaEventSynchronize(fetched_.at(half_)), "a kernel");
    }
    void* slot = static_cast<char*>(memory_) + half_ * kHalf + used_;
    std::memcpy(slot, from, bytes);
    succeed(cudaMemcpyAsync(to, slot, bytes, cudaMemcpyHostToDevice), "a copy");
    used_ += round_up(bytes, 256);
  }

 private:
  std::mutex mutex_;
  void* memory_ = nullptr;
  std::array<cudaEvent_t, 2> fetched_{};
  int half_ = 0;
  int64_t used_ = 0;
};

}  // namespace

const std::optional<std::string>& why_unavailable() {
  static const std::optional<std::string> reason = look_for_gpu();
  return reason;
}

void* allocate(int64_t bytes) {
  require_gpu();
  void* block = nullptr;
  const cudaError_t status = cudaMalloc(&block, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // forget it, or the next launch would report it
    return nullptr;
  }
  succeed(status, "an allocation");
  return block;
}

void release(void* block) { succeed(cudaFree(block), "freeing memory"); }

int64_t free_bytes() {
  require_gpu();
  size_t free = 0;
  size_t total = 0;
  succeed(cudaMemGetInfo(&free, &total), "asking for the free memory");
  return static_cast<int64_t>(free);
}

void copy(void* to, const void* from, int64_t bytes) {
  succeed(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "a copy");
}

void upload(void* to, const void* from, int64_t bytes) {
  if (bytes > Outbox::kHalf) return copy(to, from, bytes);
  static Outbox outbox;  // its memory goes with the process
  outbox.send(to, from, bytes);
}

void synchronize() {
  require_gpu();
  succeed(cudaDeviceSynchronize(), "a kernel");
}

void check_launch() { succeed(cudaGetLastError(), "a launch"); }

}  // namespace wick::kernels::cuda
