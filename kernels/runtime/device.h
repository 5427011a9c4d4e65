#pragma once

#include <string>
#include <string_view>

namespace wick {

/// Where a tensor lives, and so which kernels work on it.
enum class Device {
  cpu,   ///< SIMD kernels on all cores
  cuda,  ///< the gpu.cu kernels on an NVIDIA GPU
  sim,   ///< the same gpu.cu kernels on the CPU, one fiber per CUDA thread
};

std::string to_string(Device device);

/// "cpu", "cuda", "sim", or "auto": `cuda` where it works, else `cpu`. Throws, with the reason,
/// for a device that does not work here.
Device choose_device(std::string_view name);

/// Whether this build and this machine can run `device`.
bool is_available(Device device);

/// Waits for every kernel launched so far. Only `cuda` runs ahead of the program.
void synchronize(Device device);

/// Whether bf16 products run on tensor cores. On `cuda` they do where the GPU has such cores, from
/// sm_80 on. `sim` starts as a T4, which has none.
void set_tensor_cores(Device device, bool used);
bool uses_tensor_cores(Device device);

/// How many threads the `cpu` kernels use. The default is one per core.
void set_thread_count(int count);
int thread_count();

}  // namespace wick
