#include "kernels/index/index.h"
#include "kernels/runtime/gpu.h"

namespace wick::kernels::WICK_GPU {

// One thread per picked element. Within an embedding's row, neighbours read neighbours.
template <class T>
__global__ void gather_elements(T* picked, const T* table, Indexing at) {
  const int64_t i = thread_number();
  if (i < at.picked_size()) picked[i] = table[at.table_offset(i)];
}

__global__ void scatter_along_axis(ScatterAdd job) {
  const Indexing& at = job.indexing;
  if (thread_number() >= at.outer * at.inner) return;
  const int64_t o = thread_number() / at.inner;
  const int64_t i = thread_number() % at.inner;
  float* line = job.table + o * at.length * at.inner + i;
  for (int64_t j = 0; j < at.length; ++j) line[j * at.inner] = 0;
  for (int64_t j = 0; j < at.count; ++j) {
    const int64_t picked = (o * at.count + j) * at.inner + i;
    line[at.indices[at.whole_rows ? j : picked] * at.inner] += job.picked[picked];
  }
}

// One thread per element of the table.
__global__ void sum_picked_elements(SumPicked job) {
  const int64_t i = thread_number();
  if (i >= job.outer * job.rows * job.width) return;
  const int64_t row = i / job.width % job.rows;
  const Floats column =
      job.picked + (i / job.width / job.rows * job.count * job.width + i % job.width);
  const int64_t end = job.starts[row + 1];
  float sum = 0;
#pragma unroll 8
  for (int64_t at = job.starts[row]; at < end; ++at) sum += column[job.sources[at] * job.width];
  job.table[i] = sum;
}

void gather(const Gather& job) {
  with_type(job.dtype, [&](auto element) {
    using T = decltype(element);
    launch_threads(gather_elements<T>, job.indexing.picked_size(), static_cast<T*>(job.picked),
                   static_cast<const T*>(job.table), job.indexing);
  });
}

void scatter_add(const ScatterAdd& job) {
  launch_threads(scatter_along_axis, job.indexing.outer * job.indexing.inner, job);
}

void sum_picked(const SumPicked& job) {
  launch_threads(sum_picked_elements, job.outer * job.rows * job.width, job);
}

}  // namespace wick::kernels::WICK_GPU
