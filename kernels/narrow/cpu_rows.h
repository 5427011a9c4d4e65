// Reads a row of narrow weights as vectors of floats.
#if defined(WICK_CPU_ROWS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WICK_CPU_ROWS_H
#undef WICK_CPU_ROWS_H
#else
#define WICK_CPU_ROWS_H
#endif

#include "kernels/narrow/narrow.h"
#include "kernels/runtime/cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

/// A vector of elements, of which there are `count`.
template <Element kElement>
HWY_INLINE Real load_elements(const uint8_t* first, int64_t count) {
  if constexpr (kElement == Element::f32) {
    return load_some(kFloats, first, count);
  } else if constexpr (bits_of(kElement) == 16) {
    using Half = std::conditional_t<kElement == Element::f16, hwy::float16_t, hwy::bfloat16_t>;
    const auto bits = load_some(hn::Rebind<uint16_t, FloatTag>(), first, count);
    return hn::PromoteTo(kFloats, hn::BitCast(hn::Rebind<Half, FloatTag>(), bits));
  } else if constexpr (kElement == Element::i8) {
    const auto codes = load_some(hn::Rebind<int8_t, FloatTag>(), first, count);
    return hn::ConvertTo(kFloats, hn::PromoteTo(kIntegers, codes));
  } else if constexpr (kLanes == 8) {
    // One word holds all the codes, and each lane shifts its own to the bottom.
    const hn::Full32<uint8_t> four;
    const auto word = hn::ResizeBitCast(kIntegers, load_some(four, first, ceil_div(count, 2)));
    const auto shifts = hn::ShiftLeft<2>(hn::Iota(kIntegers, 0));
    const auto codes = hn::And(hn::Shr(hn::BroadcastLane<0>(word), shifts), hn::Set(kIntegers, 15));
    return Real(hn::ConvertTo(kFloats, codes)) - 8;
  } else {
    // Each byte widens to two, and its high half moves into the second.
    const hn::Repartition<uint16_t, ByteTag> pairs;
    const auto packed =
        hn::PromoteTo(pairs, load_some(hn::Half<ByteTag>(), first, ceil_div(count, 2)));
    const auto spread = hn::And(hn::Or(packed, hn::ShiftLeft<4>(packed)), hn::Set(pairs, 0x0F0F));
    return Real(hn::ConvertTo(kFloats, hn::PromoteTo(kIntegers, hn::BitCast(kBytes, spread)))) - 8;
  }
}

// The processor fetches ahead by itself, but stops at the end of every page. So we ask for the next
// page, and only into the second-level cache, which can wait for more lines at once than the first.
HWY_INLINE void fetch_page_after(const uint8_t* address) {
  __builtin_prefetch(address + 4096, /*for writing*/ 0, /*locality*/ 2);
}

template <Element kElement>
class DenseRow {
 public:
  HWY_INLINE DenseRow(const NarrowWeights& w, int64_t output) : row_(w.row(output)) {}

  HWY_INLINE Real read(Chunk at) const { return load_elements<kElement>(address(at), at.count); }
  HWY_INLINE Real add_products(Real sum, Real x, Chunk at) const {
    return multiply_add(x, read(at), sum);
  }
  HWY_INLINE void fetch_ahead(Chunk at) const { fetch_page_after(address(at)); }

 private:
  HWY_INLINE const uint8_t* address(Chunk at) const {
    return row_ + (kElement == Element::i4 ? at.start >> 1 : at.start * (bits_of(kElement) / 8));
  }

  const uint8_t* row_;
};

/// sum + x * the first `values`, dealt out to the lanes whose bits are set. AVX-512 has one
/// instruction for the dealing.
HWY_INLINE Real add_dealt_out(Real sum, Real x, Real values, uint64_t bits) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // Highway's form zeroes the other lanes, which on Zen 4 takes almost twice as long.
  const auto mask = static_cast<__mmask16>(bits);
  const auto dealt = _mm512_mask_expand_ps(values.lanes.raw, mask, values.lanes.raw);
  return hn::Vec<FloatTag>{_mm512_mask3_fmadd_ps(x.lanes.raw, dealt, sum.lanes.raw, mask)};
#else
  // For each pattern of bits, the value that each lane takes, or -1. Highway's Expand has such a
  // table too, but GCC builds that anew in every call, which is thirty times as slow.
  alignas(32) static constexpr auto kSources = [] {
    std::array<std::array<int32_t, kLanes>, 1 << kLanes> sources{};
    for (size_t pattern = 0; pattern < sources.size(); ++pattern) {
      for (int lane = 0, next = 0; lane < kLanes; ++lane)
        sources[pattern][lane] = (pattern >> lane & 1) != 0 ? next++ : -1;
    }
    return sources;
  }();
  const auto sources = hn::Load(kIntegers, kSources[bits].data());
  const auto indices = hn::IndicesFromVec(kFloats, hn::Max(sources, hn::Zero(kIntegers)));
  const auto dealt = hn::BitCast(kIntegers, hn::TableLookupLanes(values.lanes, indices));
  return multiply_add(x, hn::BitCast(kFloats, hn::IfNegativeThenZeroElse(sources, dealt)), sum);
#endif
}

/// It must be read from left to right. It loads whole vectors and uses only some of each, so
/// unless it is `kCareful`, more values must follow the row.
template <Element kElement, bool kCareful>
class SparseRow {
 public:
  HWY_INLINE SparseRow(const NarrowWeights& w, int64_t output)
      : next_(w.row(output)), end_(w.row(w.outputs)), bitmap_(w.bitmap + output * (w.inputs / 8)) {
    for (int64_t byte = 0; byte < w.inputs / 8; byte += 64)
      __builtin_prefetch(bitmap_ + w.inputs / 8 + byte);  // the next row's
  }

  HWY_INLINE Real read(Chunk at) { return add_products(0, 1, at); }
  HWY_INLINE Real add_products(Real sum, Real x, Chunk at) {
    const auto start = static_cast<uint64_t>(at.start);
    uint16_t two_bytes = bitmap_[start / 8];
    if (kLanes > 8 && at.count > 8) memcpy(&two_bytes, bitmap_ + start / 8, 2);
    const uint64_t bits = kLanes >= 8 ? two_bytes : two_bytes >> start % 8 & ((1 << kLanes) - 1);
    const Real values = load_elements<kElement>(next_, kCareful ? (end_ - next_) / kBytes : kLanes);
    next_ += hwy::PopCount(bits) * kBytes;
    return add_dealt_out(sum, x, values, bits);
  }
  HWY_INLINE void fetch_ahead(Chunk /*at*/) const { fetch_page_after(next_); }

 private:
  static constexpr int64_t kBytes = bits_of(kElement) / 8;

  const uint8_t* next_;
  const uint8_t* end_;
  const uint8_t* bitmap_;
};

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
