#include "kernels/reduce/reduce.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/simd_math.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

#include "kernels/elementwise/formulas.h"

template <Formula kFormula, class T>
T fold_one_by_one(const T* in, int64_t count, int64_t stride) {
  T result = in[0];
  for (int64_t i = 1; i < count; ++i) result = formula::evaluate<kFormula>(result, in[i * stride]);
  return result;
}

/// A step that may lose a NaN, which makes a maximum three times as fast.
template <Formula kFormula>
HWY_INLINE Real fold_numbers(Real a, Real b) {
  if constexpr (kFormula == Formula::add) return a + b;
  return kFormula == Formula::maximum ? math::max(a, b) : math::min(a, b);
}

// Along a row, each lane folds its share, and the lanes are folded at the end.
template <Formula kFormula>
float fold_row(const float* in, int64_t count) {
  if (count < 2 * kLanes) return fold_one_by_one<kFormula>(in, count, 1);
  const auto fold = [](Real a, Real b) HWY_ATTR { return fold_numbers<kFormula>(a, b); };
  const Real neutral = kFormula == Formula::add ? 0 : in[0];
  Real folded = neutral;
  Real sum = 0;  // which a NaN does not get past unseen
  int64_t done = 0;
  // Each step would wait for the one before it, if four were not folded among themselves first.
  for (; done + 4 * kLanes <= count; done += 4 * kLanes) {
    const Real a = Chunk{done}.load(in), b = Chunk{done + kLanes}.load(in);
    const Real c = Chunk{done + 2 * kLanes}.load(in), d = Chunk{done + 3 * kLanes}.load(in);
    folded = fold(folded, fold(fold(a, b), fold(c, d)));
    sum += (a + b) + (c + d);
  }
  for (const Chunk at : Chunks{count - done}) {
    folded = fold(folded, at.load(in + done, neutral));
    sum += at.load(in + done);
  }
  if (kFormula == Formula::add)
    return fold_one_by_one<kFormula>(each_lane(folded).data(), kLanes, 1);
  if (std::isnan(sum_of_lanes(sum))) return fold_one_by_one<kFormula>(in, count, 1);
  return kFormula == Formula::maximum ? hn::ReduceMax(kFloats, folded.lanes)
                                      : hn::ReduceMin(kFloats, folded.lanes);
}

// Down the columns, whole rows are folded into `out`, so memory is read in order.
template <Formula kFormula>
void fold_columns(float* out, Floats in, int64_t rows, int64_t columns) {
  copy_floats(out, in, columns);
  for (int64_t r = 1; r < rows; ++r) {
    const Floats row = in + r * columns;
    for (const Chunk at : Chunks{columns})
      at.store(out, formula::evaluate<kFormula>(at.load(out), at.load(row)));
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
void arg_reduce_one_by_one(const ArgReduce& job) {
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

// Two passes with vectors are faster than one without: first the value, and then its place.
int64_t position_of_extreme(const float* in, int64_t length, bool largest) {
  const Real extreme =
      largest ? fold_row<Formula::maximum>(in, length) : fold_row<Formula::minimum>(in, length);
  for (const Chunk at : Chunks{length}) {
    const Real x = at.load(in, extreme);
    const auto lane = hn::FindFirstTrue(kFloats, (x == extreme || formula::is_nan(x)).lanes);
    if (lane >= 0) return at.start + lane;
  }
  return 0;
}

void arg_reduce_rows(const ArgReduce& job) {
  parallel_for(job.outer, job.length, [&](int64_t begin, int64_t end) HWY_ATTR {
    const auto* in = static_cast<const float*>(job.in);
    for (int64_t row = begin; row < end; ++row)
      job.out[row] = position_of_extreme(in + row * job.length, job.length, job.largest);
  });
}

// Each lane walks down a column, and keeps the position as a float, which is exact up to 2^24.
void positions_down_columns(const ArgReduce& job, int64_t slab, Chunk at) {
  const float* in = static_cast<const float*>(job.in) + slab * job.length * job.inner;
  const Real sign = job.largest ? 1 : -1;
  Real best = at.load(in) * sign;
  Real position = 0;
  for (int64_t i = 1; i < job.length; ++i) {
    const Real x = at.load(in + i * job.inner) * sign;
    const Mask stays = x <= best || formula::is_nan(best);
    best = math::select(stays, best, x);
    position = math::select(stays, position, static_cast<float>(i));
  }
  const std::array positions = each_lane(position);
  for (int64_t lane = 0; lane < lesser(kLanes, at.count); ++lane)
    job.out[slab * job.inner + at.start + lane] = static_cast<int64_t>(positions[lane]);
}

void arg_reduce_columns(const ArgReduce& job) {
  const int64_t chunks = ceil_div(job.inner, kLanes);
  const int64_t cost = job.length * lesser(job.inner, kLanes);
  parallel_for(job.outer * chunks, cost, [&](int64_t begin, int64_t end) HWY_ATTR {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t start = i % chunks * kLanes;
      positions_down_columns(job, i / chunks, {start, job.inner - start});
    }
  });
}

void arg_reduce(const ArgReduce& job) {
  if (job.dtype == DType::i64) return arg_reduce_one_by_one<int64_t>(job);
  if (job.inner == 1) return arg_reduce_rows(job);
  job.length <= 1 << 24 ? arg_reduce_columns(job) : arg_reduce_one_by_one<float>(job);
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(reduce, Reduce);
WICK_CPU_KERNEL(arg_reduce, ArgReduce);
}  // namespace wick::kernels::cpu
#endif
