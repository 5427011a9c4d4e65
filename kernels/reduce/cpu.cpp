#include "kernels/reduce/reduce.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

#include "kernels/elementwise/formulas.h"

template <Formula kFormula, class T>
T fold_one_by_one(const T* in, int64_t count, int64_t stride) {
  T result = in[0];
  for (int64_t i = 1; i < count; ++i) result = formula::evaluate<kFormula>(result, in[i * stride]);
  return result;
}

// Along a row, each lane folds its share, and the lanes are folded at the end.
template <Formula kFormula>
float fold_row(const float* in, int64_t count) {
  if (count < 2 * kLanes) return fold_one_by_one<kFormula>(in, count, 1);
  const Real neutral = kFormula == Formula::add ? 0 : in[0];
  Real folded = neutral;
  for (const Chunk at : Chunks{count}) {
    folded = formula::evaluate<kFormula>(folded, at.load(in, neutral));
  }
  return fold_one_by_one<kFormula>(each_lane(folded).data(), kLanes, 1);
}

// Down the columns, whole rows are folded into `out`, so memory is read in order.
template <Formula kFormula>
void fold_columns(float* out, Floats in, int64_t rows, int64_t columns) {
  copy_floats(out, in, columns);
  for (int64_t r = 1; r < rows; ++r) {
    const Floats row = in + r * columns;
    for (const Chunk at : Chunks{columns}) {
      at.store(out, formula::evaluate<kFormula>(at.load(out), at.load(row)));
    }
  }
}

template <Formula kFormula>
void reduce_with(const Reduce& job) {
  const int64_t cost = lesser(job.group, job.length) * job.inner;
  parallel_for(job.outer * job.groups(), cost, [&](int64_t begin, int64_t end) HWY_ATTR {
    for (int64_t row = begin; row < end; ++row) {
      const auto [offset, count] = job.source(row);
      if (job.dtype == DType::i64) {
        for (int64_t i = 0; i < job.inner; ++i) {
          static_cast<int64_t*>(job.out)[row * job.inner + i] = fold_one_by_one<kFormula>(
              static_cast<const int64_t*>(job.in) + offset + i, count, job.inner);
        }
        continue;
      }
      float* out = static_cast<float*>(job.out) + row * job.inner;
      const Floats in = Floats(job.in, job.dtype == DType::bf16) + offset;
      if (job.inner == 1) {
        *out = fold_row<kFormula>(in.f32(), count);
      } else {
        fold_columns<kFormula>(out, in, count, job.inner);
      }
    }
  });
}

void reduce(const Reduce& job) {
  if (job.formula == Formula::maximum) return reduce_with<Formula::maximum>(job);
  if (job.formula == Formula::minimum) return reduce_with<Formula::minimum>(job);
  reduce_with<Formula::add>(job);
}

template <class T>
void arg_reduce_as(const ArgReduce& job) {
  parallel_for(job.outer * job.inner, job.length, [&](int64_t begin, int64_t end) HWY_ATTR {
    for (int64_t result = begin; result < end; ++result) {
      const T* in = static_cast<const T*>(job.in) + job.offset(result);
      int64_t best = 0;
      for (int64_t i = 1; i < job.length; ++i) {
        if (job.beats(in[i * job.inner], in[best * job.inner])) best = i;
      }
      job.out[result] = best;
    }
  });
}

void arg_reduce(const ArgReduce& job) {
  job.dtype == DType::i64 ? arg_reduce_as<int64_t>(job) : arg_reduce_as<float>(job);
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(reduce, Reduce);
WICK_CPU_KERNEL(arg_reduce, ArgReduce);
}  // namespace wick::kernels::cpu
#endif
