#pragma once

#include "kernels/runtime/dtype.h"

namespace wick::bench {

/// The FLOP/s of all threads in a loop of nothing but multiply-adds: the processor's limit.
double measure_limit(DType dtype);

/// The bytes per second of all threads in a loop that only reads 4 GB: the memory's limit.
double measure_memory_limit();

}  // namespace wick::bench
