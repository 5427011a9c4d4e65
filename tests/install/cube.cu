#include "cube.h"
#include "kernels/runtime/gpu.h"

namespace wick::kernels::WICK_GPU {

__global__ void cube_each(Cube job) {
  const int64_t i = thread_number();
  if (i < job.count) job.out[i] = job.in[i] * job.in[i] * job.in[i];
}

void cube(const Cube& job) { launch_threads(cube_each, job.count, job); }

}  // namespace wick::kernels::WICK_GPU
