// A vector of floats that reads like one float.
//
// Highway compiles each cpu.cpp several times, once per instruction set, and picks the best when
// the program runs. This header is part of every pass, which its unusual guard allows.
#if defined(WICK_SIMD_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WICK_SIMD_H
#undef WICK_SIMD_H
#else
#define WICK_SIMD_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "kernels/runtime/cpu/parallel.h"
#include "kernels/runtime/floats.h"

#define WICK_FORMULA HWY_INLINE

/// Defines `cpu::name` as a call to the version of `name` for the best instruction set.
#define WICK_CPU_KERNEL(name, Arguments)                                           \
  HWY_EXPORT(name);                                                                \
  void name(const Arguments& arguments) { HWY_DYNAMIC_DISPATCH(name)(arguments); } \
  static_assert(true)

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
constexpr FloatTag kFloats;

/// Floats per vector: 16 with AVX-512, 8 with AVX2, 4 with NEON or SSE2.
constexpr int64_t kLanes = hn::MaxLanes(kFloats);

/// `kLanes` floats in one register. A plain number stands for itself in every lane.
struct Real {
  hn::Vec<FloatTag> lanes;

  Real() = default;
  HWY_INLINE Real(hn::Vec<FloatTag> lanes) : lanes(lanes) {}
  HWY_INLINE Real(float value) : lanes(hn::Set(kFloats, value)) {}
};

/// One truth value per lane.
struct Mask {
  hn::Mask<FloatTag> lanes;
};

HWY_INLINE Real operator+(Real a, Real b) { return hn::Add(a.lanes, b.lanes); }
HWY_INLINE Real operator-(Real a, Real b) { return hn::Sub(a.lanes, b.lanes); }
HWY_INLINE Real operator*(Real a, Real b) { return hn::Mul(a.lanes, b.lanes); }
HWY_INLINE Real operator/(Real a, Real b) { return hn::Div(a.lanes, b.lanes); }
HWY_INLINE Real operator-(Real a) { return hn::Neg(a.lanes); }
HWY_INLINE void operator+=(Real& a, Real b) { a = a + b; }
HWY_INLINE Mask operator==(Real a, Real b) { return {hn::Eq(a.lanes, b.lanes)}; }
HWY_INLINE Mask operator!=(Real a, Real b) { return {hn::Not(hn::Eq(a.lanes, b.lanes))}; }
HWY_INLINE Mask operator<(Real a, Real b) { return {hn::Lt(a.lanes, b.lanes)}; }
HWY_INLINE Mask operator<=(Real a, Real b) { return {hn::Le(a.lanes, b.lanes)}; }
HWY_INLINE Mask operator>(Real a, Real b) { return b < a; }
HWY_INLINE Mask operator>=(Real a, Real b) { return b <= a; }
HWY_INLINE Mask operator||(Mask a, Mask b) { return {hn::Or(a.lanes, b.lanes)}; }

/// a * b + c in one instruction.
HWY_INLINE Real multiply_add(Real a, Real b, Real c) {
  return hn::MulAdd(a.lanes, b.lanes, c.lanes);
}

HWY_INLINE float sum_of_lanes(Real x) { return hn::ReduceSum(kFloats, x.lanes); }

HWY_INLINE std::array<float, kLanes> each_lane(Real x) {
  std::array<float, kLanes> values;
  hn::StoreU(x.lanes, kFloats, values.data());
  return values;
}

/// A vector of any type, from an array with `count` elements left. Lanes past its end are zeros.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_some(Tag tag, const void* from, int64_t count) {
  const auto* elements = static_cast<const hn::TFromD<Tag>*>(from);
  return HWY_LIKELY(count >= static_cast<int64_t>(hn::MaxLanes(tag)))
             ? hn::LoadU(tag, elements)
             : hn::LoadN(tag, elements, count);
}

/// Stores less than a vector, in one piece for each bit of `count`.
template <class Tag>
HWY_INLINE void store_by_halves(hn::TFromD<Tag>* to, int64_t count, hn::Vec<Tag> x) {
  if constexpr (constexpr int64_t kHalf = hn::MaxLanes(Tag()) / 2; kHalf > 0) {
    const hn::Half<Tag> half;
    auto rest = hn::LowerHalf(half, x);
    if ((count & kHalf) != 0) {
      hn::StoreU(rest, half, to);
      to += kHalf;
      rest = hn::UpperHalf(half, x);
    }
    store_by_halves<hn::Half<Tag>>(to, count, rest);
  }
}

template <class Tag>
HWY_INLINE void store_some(Tag tag, void* to, int64_t count, hn::Vec<Tag> x) {
  auto* elements = static_cast<hn::TFromD<Tag>*>(to);
  if (HWY_LIKELY(count >= static_cast<int64_t>(hn::MaxLanes(tag)))) {
    hn::StoreU(x, tag, elements);
  } else if constexpr (HWY_TARGET == HWY_AVX2) {
    store_by_halves<Tag>(elements, count, x);  // AMD's older cores are slow at masked stores
  } else {
    hn::StoreN(x, tag, elements, count);
  }
}

// Interleaving the upper half of a square's rows with the lower half, log2(kSide) times over,
// transposes it without leaving the registers.
template <class Tag, size_t kSide>
HWY_INLINE void transpose_square(Tag tag, hn::Vec<Tag> (&square)[kSide]) {
#pragma GCC unroll 4
  for (size_t round = 1; round < kSide; round *= 2) {
    hn::Vec<Tag> mixed[kSide];
#pragma GCC unroll 8
    for (size_t i = 0; i < kSide / 2; ++i) {
      mixed[2 * i] = hn::InterleaveWholeLower(tag, square[i], square[i + kSide / 2]);
      mixed[2 * i + 1] = hn::InterleaveWholeUpper(tag, square[i], square[i + kSide / 2]);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kSide; ++i) square[i] = mixed[i];
  }
}

/// As many 32-bit integers as a Real has floats.
using IntegerTag = hn::RebindToSigned<FloatTag>;
constexpr IntegerTag kIntegers;

/// As many bytes.
using ByteTag = hn::Rebind<uint8_t, FloatTag>;
constexpr ByteTag kBytes;

/// As many bf16.
using Bf16Tag = hn::Rebind<hwy::bfloat16_t, FloatTag>;
constexpr Bf16Tag kBf16s;

HWY_INLINE hn::Vec<Bf16Tag> to_bf16(Real x) { return hn::DemoteTo(kBf16s, x.lanes); }

/// One vector's worth of an array, from `start`. The array has `count` elements from there on. If
/// that is less than a vector, no memory past its end is touched.
struct Chunk {
  int64_t start = 0;
  int64_t count = kLanes;

  HWY_INLINE bool is_whole() const { return HWY_LIKELY(count >= kLanes); }

  /// The lanes past the end get `padding`.
  HWY_INLINE Real load(const float* array, Real padding = 0) const {
    return is_whole() ? hn::LoadU(kFloats, array + start)
                      : hn::LoadNOr(padding.lanes, kFloats, array + start, count);
  }

  /// `x` with zeros in the lanes past the end.
  HWY_INLINE Real without_padding(Real x) const {
    return is_whole() ? x.lanes : hn::IfThenElseZero(hn::FirstN(kFloats, count), x.lanes);
  }

  HWY_INLINE void store(float* array, Real x) const {
    store_some(kFloats, array + start, count, x.lanes);
  }

  /// The same for arrays that may be bf16.
  HWY_INLINE Real load(Floats array) const {
    if (!array.is_bf16) return load(array.f32());
    return hn::PromoteTo(kFloats, load_some(kBf16s, array.bf16() + start, count));
  }

  HWY_INLINE void store(MutableFloats array, Real x) const {
    if (!array.is_bf16) return store(array.f32(), x);
    store_some(kBf16s, array.bf16() + start, count, to_bf16(x));
  }
};

/// For a loop across an array of `length` floats: `for (const Chunk at : Chunks{length})`.
struct Chunks {
  int64_t length;

  struct Iterator {
    Chunk chunk;
    HWY_INLINE Chunk operator*() const { return chunk; }
    HWY_INLINE void operator++() { chunk = {chunk.start + kLanes, chunk.count - kLanes}; }
    HWY_INLINE bool operator!=(std::default_sentinel_t /*end*/) const { return chunk.count > 0; }
  };

  HWY_INLINE Iterator begin() const { return {{0, length}}; }
  HWY_INLINE static std::default_sentinel_t end() { return {}; }
};

/// A sum over the chunks of an array, from left to right. `add(sum, at)` returns `sum` with a
/// chunk's terms added. Four sums hide the wait for each one's result.
template <class Add>
HWY_INLINE float sum_over(int64_t length, const Add& add) {
  constexpr int kSums = 4;
  Real sums[kSums] = {0, 0, 0, 0};
  int64_t start = 0;
  for (; start + kSums * kLanes <= length; start += kSums * kLanes) {
#pragma GCC unroll 4
    for (int i = 0; i < kSums; ++i) sums[i] = add(sums[i], Chunk{start + i * kLanes});
  }
  for (; start < length; start += kLanes) sums[0] = add(sums[0], Chunk{start, length - start});
  return sum_of_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

HWY_INLINE void copy_floats(MutableFloats to, Floats from, int64_t count) {
  for (const Chunk at : Chunks{count}) at.store(to, at.load(from));
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
