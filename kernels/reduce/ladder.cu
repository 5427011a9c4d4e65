// Three ways to sum an array, each better than the one before. The last is the library's own, in
// gpu.cu.
#include "kernels/reduce/reduce.h"
#include "kernels/runtime/gpu.h"

namespace wick::kernels::WICK_GPU {

__global__ void set_to_zero(float* out) { *out = 0; }

// Every thread adds its element to the one result. That is right, but the additions queue up.
__global__ void sum_atomic(float* out, const float* in, int64_t count) {
  const int64_t i = thread_number();
  if (i < count) atomicAdd(out, in[i]);
}

// Each block sums its elements in shared memory: at every step, the lower half of the threads that
// are left add the upper half's values to their own.
__global__ void sum_tree(float* out, const float* in, int64_t count) {
  __shared__ float partial[kBlockSize];
  const int64_t i = thread_number();
  partial[threadIdx.x] = i < count ? in[i] : 0;

  for (unsigned half = kBlockSize / 2; half > 0; half /= 2) {
    __syncthreads();  // the step before is complete
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}

void sum_by(const SumRung& job) {
  if (job.method == SumMethod::atomic || job.count == 0) {
    launch(set_to_zero, 1, 1, job.out);
    return launch_threads(sum_atomic, job.count, job.out, job.in, job.count);
  }
  // Blocks cannot wait for each other, so their partial sums go through another launch.
  const int64_t group = job.method == SumMethod::tree ? kBlockSize : Reduce::kGroupAlongRow;
  const int64_t groups = ceil_div(job.count, group);
  float* out = groups == 1 ? job.out : job.scratch;
  if (job.method == SumMethod::tree) {
    static_assert((kBlockSize & (kBlockSize - 1)) == 0, "the tree needs a power of two");
    launch_threads(sum_tree, job.count, out, job.in, job.count);
  } else {
    reduce({Formula::add, DType::f32, out, job.in, 1, job.count, 1, group});
  }
  if (groups > 1) sum_by({job.method, job.out, out, groups, job.scratch + groups});
}

}  // namespace wick::kernels::WICK_GPU
