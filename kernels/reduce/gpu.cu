#include "kernels/reduce/reduce.h"
#include "kernels/runtime/memory.h"
#include "kernels/runtime/quad.h"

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

// One thread per group of a column. Here it is the neighbouring columns that lie side by side.
template <Formula kFormula, class Stored, class T>
__global__ void reduce_columns(Reduce job) {
  const int64_t result = thread_number();
  if (result >= job.outer * job.groups() * job.inner) return;
  const Reduce::Source source = job.source(result / job.inner);
  const Stored* in = static_cast<const Stored*>(job.in) + source.offset + result % job.inner;

  T folded = convert<T>(in[0]);
  for (int64_t i = 1; i < source.count; ++i) {
    folded = formula::evaluate<kFormula>(folded, convert<T>(in[i * job.inner]));
  }
  static_cast<T*>(job.out)[result] = folded;
}

constexpr int kColumnsPerBlock = 16;
constexpr int kMostWarps = 32;

// A bias's gradient has many rows and few columns, which would make too few threads. So a block
// takes 16 columns. Four lanes read a row of them, and a warp eight rows at once. The lanes of a
// warp then meet through shuffles, and the warps in shared memory.
template <class Stored>
__global__ void __launch_bounds__(kMostWarps* kWarpSize) sum_tall_columns(Reduce job) {
  __shared__ float of_warp[kMostWarps][kColumnsPerBlock];
  const auto across = static_cast<unsigned>(job.inner / kColumnsPerBlock);
  const int64_t row = blockIdx.x / across;
  const int64_t left = int64_t{blockIdx.x % across} * kColumnsPerBlock;
  const Reduce::Source source = job.source(row);
  const Stored* in =
      static_cast<const Stored*>(job.in) + source.offset + left + threadIdx.x % 4 * 4;

  Quad sums{};
#pragma unroll 8
  for (int i = threadIdx.y * 8 + threadIdx.x / 4; i < source.count; i += blockDim.y * 8) {
    const Quad quad = Quad::load_whole(in + i * job.inner);
    for (int j = 0; j < 4; ++j) sums[j] += quad[j];
  }
  for (int j = 0; j < 4; ++j) {
    for (int bit = 4; bit < kWarpSize; bit *= 2)
      sums[j] += __shfl_xor_sync(kAllLanes, sums[j], bit);
    if (threadIdx.x < 4) of_warp[threadIdx.y][4 * threadIdx.x + j] = sums[j];
  }
  __syncthreads();  // every warp has left its sums

  if (threadIdx.y != 0 || threadIdx.x >= kColumnsPerBlock) return;
  float sum = 0;
  for (unsigned warp = 0; warp < blockDim.y; ++warp) sum += of_warp[warp][threadIdx.x];
  static_cast<float*>(job.out)[row * job.inner + left + threadIdx.x] = sum;
}

/// A round of the search: each warp finds the best of `kCandidatesPerWarp` of a result's `count`.
struct Round {
  int64_t* winners;           ///< [results, warps for each]
  const int64_t* candidates;  ///< [results, count], or null for all positions
  int64_t count;
};
constexpr int64_t kCandidatesPerWarp = 2048;

// The lanes trade positions, and of two equal elements the earlier wins.
template <class T>
__global__ void arg_reduce_warp(ArgReduce job, Round round) {
  const int64_t warps = ceil_div(round.count, kCandidatesPerWarp);
  const int64_t result = warp_number() / warps;
  if (result >= job.outer * job.inner) return;

  const T* in = static_cast<const T*>(job.in) + job.offset(result);
  const auto better = [&](int64_t a, int64_t b) {
    const int64_t early = lesser(a, b);
    const int64_t late = a + b - early;
    return job.beats(in[late * job.inner], in[early * job.inner]) ? late : early;
  };
  const auto candidate = [&](int64_t i) {
    return round.candidates != nullptr ? round.candidates[result * round.count + i] : i;
  };
  const int64_t first = warp_number() % warps * kCandidatesPerWarp;
  const int64_t end = lesser(first + kCandidatesPerWarp, round.count);
  int64_t best = candidate(first);
  for (int64_t i = first + threadIdx.x; i < end; i += kWarpSize) best = better(best, candidate(i));
  best = warp_reduce(best, better);
  if (threadIdx.x == 0) round.winners[warp_number()] = best;
}

template <Formula kFormula, class T>
void reduce_with(const Reduce& job) {
  const int64_t rows = job.outer * job.groups();
  if (job.inner == 1) return launch_warps(reduce_warp_shuffle<kFormula, T>, rows, job);
  const bool is_bf16 = job.dtype == DType::bf16;
  if (job.is_tall_sum()) {
    const int64_t warps = lesser(ceil_div(job.length, 32), kMostWarps);
    return launch(is_bf16 ? sum_tall_columns<BFloat16> : sum_tall_columns<float>,
                  dim3(rows * job.inner / kColumnsPerBlock), dim3(kWarpSize, warps), job);
  }
  launch_threads(
      is_bf16 ? reduce_columns<kFormula, BFloat16, float> : reduce_columns<kFormula, T, T>,
      rows * job.inner, job);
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

void search(const ArgReduce& job, const int64_t* candidates, int64_t count) {
  const auto kernel = job.dtype == DType::i64 ? arg_reduce_warp<int64_t> : arg_reduce_warp<float>;
  const int64_t results = job.outer * job.inner;
  const int64_t warps = ceil_div(count, kCandidatesPerWarp);
  if (warps == 1) return launch_warps(kernel, results, job, Round{job.out, candidates, count});
  const Buffer winners(kDevice, results * warps * int64_t{sizeof(int64_t)});
  launch_warps(kernel, results * warps, job, Round{winners.data<int64_t>(), candidates, count});
  search(job, winners.data<int64_t>(), warps);
}

void arg_reduce(const ArgReduce& job) { search(job, nullptr, job.length); }

}  // namespace wick::kernels::WICK_GPU
