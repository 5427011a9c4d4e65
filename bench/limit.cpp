#include "bench/limit.h"

#include <vector>

#include "kernels/runtime/device.h"
#include "report/stopwatch.h"
#include "tensor/create.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/limit.cpp"
#include <hwy/foreach_target.h>

#include "kernels/matmul/cpu_tiles.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

// Returns the FLOP done. Independent sums hide the wait for each multiply-add's result.
template <bool kPairs>
double multiply_add_words_in_registers() {
  constexpr int kSums = kPairs ? 16 : 12;
  constexpr int64_t kRounds = 50'000'000;
  volatile float opaque = 0.5f;  // keeps the compiler from working out the answer
  Real sums[kSums];
  for (Real& sum : sums) sum = Real(opaque);
  const Real factor(opaque);
  for (int64_t round = 0; round < kRounds; ++round) {
#pragma GCC unroll 16
    for (Real& sum : sums) sum = multiply_add_words<kPairs>(factor, factor, sum);
  }
#pragma GCC unroll 16
  for (const Real sum : sums) opaque = sum_of_lanes(sum);
  return (kPairs ? 4.0 : 2.0) * kRounds * kSums * kLanes;
}

double multiply_add_in_registers(DType dtype) {
  if (dtype == DType::bf16) return multiply_add_words_in_registers<kCanMultiplyPairs>();
  return multiply_add_words_in_registers<false>();
}

// Reads several parts of the array side by side, since one stream may not keep the memory busy.
void read_in_streams(const float* array, int64_t count, int64_t streams) {
  const int64_t length = count / streams;
  Real sum = 0;
  for (int64_t i = 0; i + 16 <= length; i += 16) {
    Real line = 0;
    for (int64_t stream = 0; stream < streams; ++stream) {
      __builtin_prefetch(array + stream * length + i + 256);
      line += Chunk{stream * length + i}.load(array);  // any part of a cache line brings all of it
    }
    sum += line;
  }
  [[maybe_unused]] volatile const float used = sum_of_lanes(sum);
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
HWY_EXPORT(multiply_add_in_registers);
HWY_EXPORT(read_in_streams);

void read_on_all_threads(const Tensor& x, int64_t streams) {
  parallel_for(x.numel(), 1, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(read_in_streams)(x.data<float>() + begin, end - begin, streams);
  });
}

double run_on_this_thread(DType dtype) {
  return HWY_DYNAMIC_DISPATCH(multiply_add_in_registers)(dtype);
}
}  // namespace wick::kernels::cpu

double wick::bench::measure_memory_limit() {
  const Tensor x = ones({250'003'200});  // no power of two, or the streams would share cache sets
  const auto speed = [&](int64_t streams, int passes) {
    const report::Stopwatch stopwatch;
    for (int pass = 0; pass < passes; ++pass) kernels::cpu::read_on_all_threads(x, streams);
    return static_cast<double>(passes * x.bytes()) / stopwatch.seconds();
  };
  // Other machines share the memory, so this must last as long as what it is compared with.
  double best = 0;
  for (const int64_t streams : {1, 4, 8}) best = std::max(best, speed(streams, 4));
  return best;
}

double wick::bench::measure_limit(DType dtype) {
  std::vector<double> flops(thread_count());
  const report::Stopwatch stopwatch;
  kernels::cpu::parallel_tasks(thread_count(), thread_count(), [&](int64_t thread) {
    flops[thread] = kernels::cpu::run_on_this_thread(dtype);
  });
  return flops[0] * thread_count() / stopwatch.seconds();
}
#endif
