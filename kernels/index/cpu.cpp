#include "kernels/index/index.h"

#include <span>

#include "kernels/runtime/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/index/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

constexpr int64_t kCostPerPick = 4;  // a jump through memory, against a step along it

/// Calls `body(offset in picked, offset in table)` for each element in the rows from `begin` to
/// `end` of `picked`, seen as [outer * count, inner]. Of a whole row, it names only the first.
template <class Body>
HWY_INLINE void for_picks(const Indexing at, int64_t begin, int64_t end, const Body& body) {
  const auto index = [&](int64_t number) HWY_ATTR {
    const int64_t found = at.indices[number];
    if (static_cast<uint64_t>(found) >= static_cast<uint64_t>(at.length))
      refuse_index(at.op, found, at.length);
    return found;
  };
  while (begin < end) {
    const int64_t slab = begin / at.count;
    const int64_t first = slab * at.count;
    const int64_t last = lesser(end, first + at.count);
    const int64_t table = slab * at.length * at.inner;
    if (at.whole_rows) {
      for (; begin < last; ++begin) body(begin * at.inner, table + index(begin - first) * at.inner);
    } else if (at.inner == 1) {
#pragma GCC unroll 4
      for (; begin < last; ++begin) body(begin, table + index(begin));
    }
    for (; begin < last; ++begin) {
      for (int64_t i = 0, picked = begin * at.inner; i < at.inner; ++i, ++picked)
        body(picked, table + index(picked) * at.inner + i);
    }
  }
}

template <class T>
void gather_as(T* picked, const T* table, const Indexing& at) {
  parallel_for(at.outer * at.count, kCostPerPick * at.inner,
               [&](int64_t begin, int64_t end) HWY_ATTR {
                 if (at.whole_rows && at.inner > 1) {
                   for_picks(at, begin, end, [&](int64_t to, int64_t from) HWY_ATTR {
                     memcpy(picked + to, table + from, at.inner * sizeof(T));
                   });
                 } else {
                   for_picks(at, begin, end,
                             [=](int64_t to, int64_t from) HWY_ATTR { picked[to] = table[from]; });
                 }
               });
}

void gather(const Gather& job) {
  with_type(job.dtype, [&]<class T>(T) HWY_ATTR {
    gather_as(static_cast<T*>(job.picked), static_cast<const T*>(job.table), job.indexing);
  });
}

void scatter_add(const ScatterAdd& job) {
  const Indexing& at = job.indexing;
  const int64_t slab = at.length * at.inner;
  parallel_for(
      at.outer, kCostPerPick * at.count * at.inner, [&](int64_t begin, int64_t end) HWY_ATTR {
        for (int64_t o = begin; o < end; ++o) {
          memset(job.table + o * slab, 0, slab * sizeof(float));
          for_picks(at, o * at.count, (o + 1) * at.count, [job](int64_t from, int64_t to) HWY_ATTR {
            job.table[to] += job.picked[from];
          });
        }
      });
}

HWY_INLINE void add_rows(float* sums, Floats matrix, std::span<const int64_t> rows, int64_t width) {
  for (const Chunk at : Chunks{width}) {
    Real sum = at.load(sums);
    for (const int64_t row : rows) sum += at.load(matrix + row * width);
    at.store(sums, sum);
  }
}

void sum_picked(const SumPicked& job) {
  constexpr int64_t kRowsPerPass = 8;  // whose sum stays in a register
  const int64_t width = job.width;
  const int64_t cost = width * (1 + job.count / job.rows);
  parallel_for(job.outer * job.rows, cost, [&](int64_t begin, int64_t end) HWY_ATTR {
    for (int64_t row = begin; row < end; ++row) {
      float* sums = job.table + row * width;
      const Floats slab = job.picked + row / job.rows * job.count * width;
      const int64_t* range = job.starts + row % job.rows;
      for (const Chunk at : Chunks{width}) at.store(sums, 0);
      for (int64_t first = range[0]; first < range[1]; first += kRowsPerPass) {
        const std::span some(job.sources + first, lesser(kRowsPerPass, range[1] - first));
        add_rows(sums, slab, some, width);
      }
    }
  });
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void wick::kernels::refuse_index(std::string_view op, int64_t index, int64_t length) {
  fail("{}: index {} is out of range for a size of {}", op, index, length);
}
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(gather, Gather);
WICK_CPU_KERNEL(scatter_add, ScatterAdd);
WICK_CPU_KERNEL(sum_picked, SumPicked);
}  // namespace wick::kernels::cpu
#endif
