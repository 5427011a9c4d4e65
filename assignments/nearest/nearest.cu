#include "nearest.h"

#include "assignments/kit/todo.h"
#include "kernels/runtime/gpu.h"

namespace wick::assignment {

// Your kernel goes here. `gpu::launch(kernel, blocks, dim3(x, y), arguments...)` starts it. It can
// take the whole job as an argument, by value: a reference would point into the host's memory.

void find_nearest(const NearestJob& /*job*/) { todo("find_nearest"); }

}  // namespace wick::assignment
