#include "kernels/runtime/device.h"

#include <array>

#include "kernels/runtime/cuda/driver.h"
#include "kernels/runtime/error.h"
#include "kernels/runtime/kernel.h"

namespace wick {
namespace {

std::array<bool, 3> tensor_cores = {false, true, false};  // cpu, cuda, sim

}  // namespace

std::string to_string(Device device) {
  switch (device) {
    case Device::cpu: return "cpu";
    case Device::cuda: return "cuda";
    case Device::sim: return "sim";
  }
  fail("unknown device");
}

Device choose_device(std::string_view name) {
  if (name == "auto") return is_available(Device::cuda) ? Device::cuda : Device::cpu;
  if (name == "cpu") return Device::cpu;
  if (name == "sim") return Device::sim;
  check(name == "cuda", "unknown device '{}': choose auto, cpu, cuda or sim", name);
  kernels::cuda::require_gpu();
  return Device::cuda;
}

bool is_available(Device device) {
  return device != Device::cuda || !kernels::cuda::why_unavailable();
}

void kernels::cuda::require_gpu() {
  if (const auto& reason = why_unavailable()) {
    fail("the device cuda is not available: {}. The device sim runs the same kernels without a GPU",
         *reason);
  }
}

void kernels::refuse_cpu(const char* kernel) {
  fail("{} is a CUDA kernel, and its tensors are on the cpu: move them to sim or cuda", kernel);
}

void set_tensor_cores(Device device, bool used) {
  tensor_cores.at(static_cast<size_t>(device)) = used;
}
bool uses_tensor_cores(Device device) { return tensor_cores.at(static_cast<size_t>(device)); }

void synchronize(Device device) {
  if (device == Device::cuda) kernels::cuda::synchronize();
}

}  // namespace wick
