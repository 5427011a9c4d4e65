// These loops wait for memory, not for arithmetic, so one version serves all instruction sets.
#include <algorithm>

#include "kernels/index/index.h"
#include "kernels/runtime/cpu/parallel.h"

namespace wick::kernels::cpu {
namespace {

/// Calls `body(offset in picked, offset in table, length)` for each contiguous run in the rows
/// from `begin` to `end` of `picked`, seen as [outer * count, inner].
template <class Body>
void for_runs(const Indexing& at, int64_t begin, int64_t end, const Body& body) {
  for (int64_t row = begin; row < end; ++row) {
    const int64_t slab = row / at.count * at.length;
    if (at.whole_rows) {
      body(row * at.inner, (slab + at.indices[row % at.count]) * at.inner, at.inner);
      continue;
    }
    for (int64_t i = 0; i < at.inner; ++i) {
      body(row * at.inner + i, (slab + at.indices[row * at.inner + i]) * at.inner + i, 1);
    }
  }
}

}  // namespace

void gather(const Gather& job) {
  const Indexing& at = job.indexing;
  with_type(job.dtype, [&]<class T>(T) {
    parallel_for(at.outer * at.count, at.inner, [&](int64_t begin, int64_t end) {
      for_runs(at, begin, end, [&](int64_t picked, int64_t table, int64_t length) {
        std::copy_n(static_cast<const T*>(job.table) + table, length,
                    static_cast<T*>(job.picked) + picked);
      });
    });
  });
}

template <class Stored>
void sum_picked_as(const SumPicked& job, const Stored* picked) {
  const int64_t width = job.width;
  const int64_t cost = width * (1 + job.count / job.rows);
  parallel_for(job.outer * job.rows, cost, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      float* sums = job.table + row * width;
      const Stored* slab = picked + row / job.rows * job.count * width;
      const int64_t* range = job.starts + row % job.rows;
      std::fill_n(sums, width, 0.0f);
      for (int64_t at = range[0]; at < range[1]; ++at) {
        const Stored* source = slab + job.sources[at] * width;
        for (int64_t i = 0; i < width; ++i) sums[i] += static_cast<float>(source[i]);
      }
    }
  });
}

void sum_picked(const SumPicked& job) {
  job.picked.is_bf16 ? sum_picked_as(job, job.picked.bf16()) : sum_picked_as(job, job.picked.f32());
}

}  // namespace wick::kernels::cpu
