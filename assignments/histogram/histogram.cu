#include "histogram.h"

#include "assignments/kit/todo.h"
#include "kernels/runtime/gpu.h"

namespace wick::assignment {

// Your kernels go here. `gpu::launch(kernel, blocks, threads, arguments...)` starts one. A kernel
// can take the whole job as an argument, by value: a reference would point into the host's memory.

void histogram_global(const HistogramJob& /*job*/) { todo("histogram_global"); }

void histogram_shared(const HistogramJob& /*job*/) { todo("histogram_shared"); }

}  // namespace wick::assignment
