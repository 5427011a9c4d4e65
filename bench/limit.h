#pragma once

#include "kernels/runtime/dtype.h"

namespace wick::bench {

/// The FLOP/s of all threads in a loop of nothing but multiply-adds: the processor's limit.
double measure_limit(DType dtype);

}  // namespace wick::bench
