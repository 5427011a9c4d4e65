#include "kernels/narrow/narrow.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/narrow/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

#include "kernels/elementwise/formulas.h"

template <class Tag>
HWY_INLINE hn::Vec<Tag> load_some(Tag tag, const uint8_t* from, int64_t count) {
  const auto* elements = reinterpret_cast<const hn::TFromD<Tag>*>(from);
  return count >= static_cast<int64_t>(hn::MaxLanes(tag)) ? hn::LoadU(tag, elements)
                                                          : hn::LoadN(tag, elements, count);
}

/// A vector of a row's codes, or of its f16 values.
template <int kBits>
HWY_INLINE Real load_codes(const uint8_t* row, Chunk at) {
  const hn::RebindToSigned<FloatTag> integers;
  const uint8_t* first = row + at.start * kBits / 8;
  if constexpr (kBits == 16) {
    const auto bits = load_some(hn::Rebind<uint16_t, FloatTag>(), first, at.count);
    return hn::PromoteTo(kFloats, hn::BitCast(hn::Rebind<hwy::float16_t, FloatTag>(), bits));
  } else if constexpr (kBits == 8) {
    const auto codes = load_some(hn::Rebind<int8_t, FloatTag>(), first, at.count);
    return hn::ConvertTo(kFloats, hn::PromoteTo(integers, codes));
  } else {
    // Each byte widens to two, and its high half moves into the second.
    const hn::Rebind<uint8_t, FloatTag> bytes;
    const hn::Repartition<uint16_t, decltype(bytes)> pairs;
    const auto packed =
        hn::PromoteTo(pairs, load_some(hn::Half<decltype(bytes)>(), first, ceil_div(at.count, 2)));
    const auto spread = hn::And(hn::Or(packed, hn::ShiftLeft<4>(packed)), hn::Set(pairs, 0x0F0F));
    return Real(hn::ConvertTo(kFloats, hn::PromoteTo(integers, hn::BitCast(bytes, spread)))) - 8;
  }
}

/// Calls `use(at, weights of kOutputs rows)` along the inputs. Past the last row, it repeats that.
template <int kBits, int kOutputs, class Use>
HWY_INLINE void for_weights(const NarrowWeights& w, int64_t first, const Use& use) {
  const int64_t groups = w.groups();
  const uint8_t* rows[kOutputs];
  int64_t first_groups[kOutputs];
  for (int i = 0; i < kOutputs; ++i) {
    rows[i] = w.row(lesser(first + i, w.outputs - 1));
    first_groups[i] = lesser(first + i, w.outputs - 1) * groups;
  }
  for (int64_t group = 0; group < groups; ++group) {
    Real scales[kOutputs];
    Real zero_points[kOutputs];
#pragma GCC unroll 4
    for (int i = 0; i < kOutputs; ++i) {
      scales[i] = w.scale(first_groups[i] + group);
      zero_points[i] = w.zero_point(first_groups[i] + group);
    }
    const int64_t end = lesser((group + 1) * w.group_size, w.inputs);
    for (int64_t start = group * w.group_size; start < end; start += kLanes) {
      const Chunk at{start, end - start};
      Real weights[kOutputs];
#pragma GCC unroll 4
      for (int i = 0; i < kOutputs; ++i)
        weights[i] = (load_codes<kBits>(rows[i], at) - zero_points[i]) * scales[i];
      use(at, weights);
    }
  }
}

template <int kBits>
void widen_as(const WidenWeights& job) {
  const NarrowWeights& w = job.weights;
  parallel_for(w.outputs, w.inputs, [&](int64_t begin, int64_t end) HWY_ATTR {
    for (int64_t output = begin; output < end; ++output) {
      const MutableFloats out = job.out + output * w.inputs;
      for_weights<kBits, 1>(
          w, output, [&](Chunk at, const Real* weights) HWY_ATTR { at.store(out, weights[0]); });
    }
  });
}

// Four dot products at a time keep the core busy.
template <int kBits>
void multiply_as(const NarrowLinear& job) {
  constexpr int kDots = 4;
  const NarrowWeights& w = job.weights;
  const int64_t cost = job.rows * kDots * w.inputs / 4;
  parallel_for(ceil_div(w.outputs, kDots), cost, [&](int64_t begin, int64_t end) HWY_ATTR {
    for (int64_t first = begin * kDots; first < end * kDots; first += kDots) {
      for (int64_t row = 0; row < job.rows; ++row) {
        Real sums[kDots] = {0, 0, 0, 0};
        for_weights<kBits, kDots>(w, first, [&](Chunk at, const Real* weights) HWY_ATTR {
          const Real x = at.load(job.in + row * w.inputs);
#pragma GCC unroll 4
          for (int i = 0; i < kDots; ++i) sums[i] = multiply_add(x, weights[i], sums[i]);
        });
        float totals[std::max<int64_t>(kDots, kLanes)] = {};
#pragma GCC unroll 4
        for (int i = 0; i < kDots; ++i) totals[i] = sum_of_lanes(sums[i]);
        for (const Chunk at : Chunks{lesser(kDots, w.outputs - first)}) {
          const Real bias = job.bias != nullptr ? at.load(job.bias + first) : 0;
          at.store(job.out + (row * w.outputs + first),
                   formula::activate(job.activation, at.load(totals) + bias));
        }
      }
    }
  });
}

void widen_weights(const WidenWeights& job) {
  const int bits = job.weights.bits;
  bits == 16 ? widen_as<16>(job) : bits == 8 ? widen_as<8>(job) : widen_as<4>(job);
}

void narrow_linear(const NarrowLinear& job) {
  const int bits = job.weights.bits;
  bits == 16 ? multiply_as<16>(job) : bits == 8 ? multiply_as<8>(job) : multiply_as<4>(job);
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(widen_weights, WidenWeights);
WICK_CPU_KERNEL(narrow_linear, NarrowLinear);
}  // namespace wick::kernels::cpu
#endif
