#include "kernels/random/random.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/random/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

constexpr int64_t kNumbersAtOnce = 256;

// Calls `use(first, count, numbers)` on pieces of the stream. No number depends on another, so
// the compiler can spread the plain loop that makes them over the lanes of a vector.
template <class Use>
void for_random_pieces(RandomStream stream, int64_t count, const Use& use) {
  parallel_for(ceil_div(count, kNumbersAtOnce), 8 * kNumbersAtOnce,
               [&](int64_t begin, int64_t end) HWY_ATTR {
                 float numbers[kNumbersAtOnce];
                 for (int64_t piece = begin; piece < end; ++piece) {
                   for (int64_t group = 0; group < kNumbersAtOnce / 4; ++group) {
                     const FourWords random = stream[piece * (kNumbersAtOnce / 4) + group];
                     for (int i = 0; i < 4; ++i)
                       numbers[4 * group + i] = to_unit_interval(random.words[i]);
                   }
                   const int64_t first = piece * kNumbersAtOnce;
                   use(first, lesser(kNumbersAtOnce, count - first), numbers);
                 }
               });
}

void uniform(const Uniform& job) {
  for_random_pieces(job.stream, job.count,
                    [&](int64_t first, int64_t count, const float* numbers)
                        HWY_ATTR { std::copy_n(numbers, count, job.out + first); });
}

void dropout(const Dropout& job) {
  for_random_pieces(job.stream, job.count,
                    [job](int64_t first, int64_t count, float* numbers) HWY_ATTR {
                      for (int64_t i = 0; i < count; ++i) numbers[i] = job.factor(numbers[i]);
                      for (const Chunk at : Chunks{count})
                        at.store(job.out + first, at.load(job.in + first) * at.load(numbers));
                    });
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(uniform, Uniform);
WICK_CPU_KERNEL(dropout, Dropout);
}  // namespace wick::kernels::cpu
#endif
