#include "scan.h"

#include "assignments/kit/todo.h"
#include "kernels/runtime/gpu.h"
#include "tensor/tensor.h"

namespace wick::assignment {

// Your kernels go here. `gpu::launch(kernel, blocks, threads, arguments...)` starts one.

void inclusive_scan(float* /*out*/, const float* /*in*/, int /*count*/) { todo("inclusive_scan"); }

}  // namespace wick::assignment
