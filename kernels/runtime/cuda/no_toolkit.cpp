#include "kernels/runtime/cuda/driver.h"

namespace wick::kernels::cuda {

const std::optional<std::string>& why_unavailable() {
  static const std::optional<std::string> reason = "wick was built without the CUDA toolkit";
  return reason;
}

void* allocate(int64_t /*bytes*/) {
  require_gpu();
  return nullptr;
}

int64_t free_bytes() {
  require_gpu();
  return 0;
}

void release(void* /*block*/) { require_gpu(); }
void copy(void* /*to*/, const void* /*from*/, int64_t /*bytes*/) { require_gpu(); }
void upload(void* /*to*/, const void* /*from*/, int64_t /*bytes*/) { require_gpu(); }
void synchronize() { require_gpu(); }
void check_launch() { require_gpu(); }

}  // namespace wick::kernels::cuda
