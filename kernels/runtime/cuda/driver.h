#pragma once

#include <cstdint>
#include <optional>
#include <string>

// The few calls that wick makes to the CUDA runtime. driver.cpp has them; in a build without the
// toolkit, no_toolkit.cpp stands in and says so.
namespace wick::kernels::cuda {

/// Why `cuda` does not work here, or nothing if it does.
const std::optional<std::string>& why_unavailable();

/// Throws that reason.
void require_gpu();

/// Returns null if the GPU's memory is full.
void* allocate(int64_t bytes);
void release(void* block);

/// How many bytes of the GPU's memory no program uses.
int64_t free_bytes();

/// Either side may be in the host's memory or the GPU's.
void copy(void* to, const void* from, int64_t bytes);

/// From the host. A small copy queues up behind the kernels, and the host does not wait for them.
void upload(void* to, const void* from, int64_t bytes);

void synchronize();

/// Throws if the last launch was refused, or an earlier kernel has failed.
void check_launch();

}  // namespace wick::kernels::cuda
