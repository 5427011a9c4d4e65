#include "kernels/reduce/reduce.h"
#include "kernels/runtime/gpu.h"

namespace wick::kernels::WICK_GPU {

#include "kernels/elementwise/formulas.h"

// One warp per group of a row: neighbouring lanes read neighbouring elements, and shuffles
// combine the lanes without shared memory.
template <Formula kFormula, class T>
__global__ void reduce_warp_shuffle(Reduce job) {
  const int64_t row = warp_number();
  if (row >= job.outer * job.groups()) return;  // the whole warp leaves together

  const Reduce::Source source = job.source(row);
  const T* in = static_cast<const T*>(job.in) + source.offset;
  const auto combine = [](T a, T b) { return formula::evaluate<kFormula>(a, b); };
  T folded = kFormula == Formula::add ? 0 : in[0];
  for (int64_t i = threadIdx.x; i < source.count; i += kWarpSize) folded = combine(folded, in[i]);
  folded = warp_reduce(folded, combine);
  if (threadIdx.x == 0) static_cast<T*>(job.out)[row] = folded;
}

// One block per group of 32 columns, since here it is the neighbouring columns that lie side by
// side. Its warps share the rows out, and meet in shared memory.
template <Formula kFormula, class Stored, class T>
__global__ void reduce_columns(Reduce job) {
  __shared__ T partial[kWarpsPerBlock][kWarpSize];
  const auto across = static_cast<unsigned>(ceil_div(job.inner, kWarpSize));
  const int64_t row = blockIdx.x / across;
  const int64_t column = int64_t{blockIdx.x % across} * kWarpSize + threadIdx.x;
  const Reduce::Source source = job.source(row);
  const Stored* in = static_cast<const Stored*>(job.in) + source.offset + column;

  T folded = kFormula == Formula::add || column >= job.inner ? 0 : convert<T>(in[0]);
  if (column < job.inner) {
#pragma unroll 8
    for (int i = threadIdx.y; i < source.count; i += kWarpsPerBlock)
      folded = formula::evaluate<kFormula>(folded, convert<T>(in[i * job.inner]));
  }
  partial[threadIdx.y][threadIdx.x] = folded;
  __syncthreads();  // every warp has left its part

  if (threadIdx.y != 0 || column >= job.inner) return;
  for (int warp = 1; warp < kWarpsPerBlock; ++warp)
    folded = formula::evaluate<kFormula>(folded, partial[warp][threadIdx.x]);
  static_cast<T*>(job.out)[row * job.inner + column] = folded;
}

// One warp per result. The lanes trade positions, and of two equal elements the earlier wins.
template <class T>
__global__ void arg_reduce_warp(ArgReduce job) {
  const int64_t result = warp_number();
  if (result >= job.outer * job.inner) return;

  const T* in = static_cast<const T*>(job.in) + job.offset(result);
  const auto better = [&](int64_t a, int64_t b) {
    const int64_t early = lesser(a, b);
    const int64_t late = a + b - early;
    return job.beats(in[late * job.inner], in[early * job.inner]) ? late : early;
  };
  int64_t best = 0;
  for (int64_t i = threadIdx.x; i < job.length; i += kWarpSize) best = better(best, i);
  best = warp_reduce(best, better);
  if (threadIdx.x == 0) job.out[result] = best;
}

template <Formula kFormula, class T>
void reduce_with(const Reduce& job) {
  const int64_t rows = job.outer * job.groups();
  if (job.inner == 1) return launch_warps(reduce_warp_shuffle<kFormula, T>, rows, job);
  const auto kernel = job.dtype == DType::bf16 ? reduce_columns<kFormula, BFloat16, float>
                                               : reduce_columns<kFormula, T, T>;
  launch(kernel, dim3(rows * ceil_div(job.inner, kWarpSize)), dim3(kWarpSize, kWarpsPerBlock), job);
}

template <class T>
void reduce_as(const Reduce& job) {
  if (job.formula == Formula::maximum) return reduce_with<Formula::maximum, T>(job);
  if (job.formula == Formula::minimum) return reduce_with<Formula::minimum, T>(job);
  reduce_with<Formula::add, T>(job);
}

void reduce(const Reduce& job) {
  job.dtype == DType::i64 ? reduce_as<int64_t>(job) : reduce_as<float>(job);
}

void arg_reduce(const ArgReduce& job) {
  const auto kernel = job.dtype == DType::i64 ? arg_reduce_warp<int64_t> : arg_reduce_warp<float>;
  launch_warps(kernel, job.outer * job.inner, job);
}

}  // namespace wick::kernels::WICK_GPU
