#include "kernels/random/random.h"
#include "kernels/runtime/gpu.h"

namespace wick::kernels::WICK_GPU {

// Philox gives four words at once, so each thread takes four elements.
template <class Use>
__device__ void for_my_numbers(RandomStream stream, int64_t count, Use use) {
  const int64_t group = thread_number();
  const FourWords random = stream[group];
  for (int i = 0; i < 4; ++i) {
    if (4 * group + i < count) use(4 * group + i, to_unit_interval(random.words[i]));
  }
}

__global__ void uniform_philox(Uniform job) {
  for_my_numbers(job.stream, job.count, [&](int64_t i, float number) { job.out[i] = number; });
}

__global__ void dropout_philox(Dropout job) {
  for_my_numbers(job.stream, job.count,
                 [&](int64_t i, float number) { job.out.set(i, job.in[i] * job.factor(number)); });
}

void uniform(const Uniform& job) { launch_threads(uniform_philox, ceil_div(job.count, 4), job); }

void dropout(const Dropout& job) { launch_threads(dropout_philox, ceil_div(job.count, 4), job); }

}  // namespace wick::kernels::WICK_GPU
