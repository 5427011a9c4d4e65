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

#include <hwy/contrib/math/math-inl.h>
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

/// As many bf16 as a Real has floats.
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
    is_whole() ? hn::StoreU(x.lanes, kFloats, array + start)
               : hn::StoreN(x.lanes, kFloats, array + start, count);
  }

  /// The same for arrays that may be bf16.
  HWY_INLINE Real load(Floats array) const {
    if (!array.is_bf16) return load(array.f32());
    const auto* from = static_cast<const hwy::bfloat16_t*>(array.address) + start;
    return hn::PromoteTo(kFloats,
                         is_whole() ? hn::LoadU(kBf16s, from) : hn::LoadN(kBf16s, from, count));
  }

  HWY_INLINE void store(MutableFloats array, Real x) const {
    if (!array.is_bf16) return store(array.f32(), x);
    auto* to = reinterpret_cast<hwy::bfloat16_t*>(array.bf16()) + start;
    is_whole() ? hn::StoreU(to_bf16(x), kBf16s, to) : hn::StoreN(to_bf16(x), kBf16s, to, count);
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

HWY_INLINE void copy_floats(MutableFloats to, Floats from, int64_t count) {
  for (const Chunk at : Chunks{count}) at.store(to, at.load(from));
}

// The same functions as `math` in gpu.h, lane by lane. Highway's own versions cover finite
// arguments in a stated range; the rest is added here.
namespace math {

HWY_INLINE Real select(Mask condition, Real yes, Real no) {
  return hn::IfThenElse(condition.lanes, yes.lanes, no.lanes);
}

template <class T>
HWY_INLINE T select(bool condition, T yes, T no) {
  return condition ? yes : no;
}

HWY_INLINE Real abs(Real x) { return hn::Abs(x.lanes); }
/// These two may lose a NaN.
HWY_INLINE Real min(Real x, Real y) { return hn::Min(x.lanes, y.lanes); }
HWY_INLINE Real max(Real x, Real y) { return hn::Max(x.lanes, y.lanes); }
HWY_INLINE Real round(Real x) { return hn::Round(x.lanes); }
HWY_INLINE Real floor(Real x) { return hn::Floor(x.lanes); }
HWY_INLINE Real sqrt(Real x) { return hn::Sqrt(x.lanes); }

/// x * 2^n for a whole n from -200 to 200.
HWY_INLINE Real times_power_of_two(Real x, Real n) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return hn::Vec<FloatTag>{_mm512_scalef_ps(x.lanes.raw, n.lanes.raw)};
#else
  // Write n into the exponent bits of a float. It may not fit into one, so use two.
  const hn::RebindToSigned<FloatTag> integers;
  const auto biased = hn::Add(hn::ConvertInRangeTo(integers, n.lanes), hn::Set(integers, 2 * 127));
  const auto half = hn::ShiftRight<1>(biased);
  return x * hn::BitCast(kFloats, hn::ShiftLeft<23>(half)) *
         hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::Sub(biased, half)));
#endif
}

/// e^x = 2^n e^r with |r| at most log(2) / 2, where seven terms of the Taylor series are enough.
/// Attention spends much of its time here, and this takes half the instructions of Highway's.
HWY_INLINE Real exp(Real x) {
  x = select(x < -105, -105, select(x > 89, 89, x));  // beyond these it is 0 or infinite anyway
  const Real n = round(x * 1.44269504f);
  // log(2) comes in two parts. The first has so few digits that its product with n is exact.
  const Real r = x - n * 0.693359375f + n * 2.12194440e-4f;
  const Real series =
      1 + r * (1 + r * (1 / 2.0f +
                        r * (1 / 6.0f + r * (1 / 24.0f + r * (1 / 120.0f + r * (1 / 720.0f))))));
  return times_power_of_two(series, n);
}

HWY_INLINE Real log(Real x) {
  const Real finite = select(x < INFINITY, hn::Log(kFloats, x.lanes), x);
  return select(x > 0, finite, select(x == 0, -INFINITY, NAN));
}

HWY_INLINE Real tanh(Real x) { return select(x == x, hn::Tanh(kFloats, x.lanes), x); }

/// The slow way, through the C library.
template <class Function>
Real lane_by_lane(Real x, Real y, Function function) {
  std::array xs = each_lane(x);
  const std::array ys = each_lane(y);
  for (int64_t lane = 0; lane < kLanes; ++lane) xs[lane] = function(xs[lane], ys[lane]);
  return Chunk{}.load(xs.data());
}

/// e^(y log x), in double precision, since the exponential magnifies every error before it. Zeros,
/// infinities and roots of negative numbers are left to the C library.
inline Real pow(Real x, Real y) {
  const Mask is_unusual = x == 0 || x * 0 + y * 0 != 0 || select(x < 0, y - round(y), 0) != 0;
  if (!hn::AllFalse(kFloats, is_unusual.lanes)) return lane_by_lane(x, y, powf);
  const hn::ScalableTag<double> doubles;
  const hn::Rebind<float, decltype(doubles)> halves;
  std::array xs = each_lane(abs(x));
  const std::array ys = each_lane(y);
  for (size_t i = 0; i < xs.size(); i += hn::Lanes(doubles)) {
    const auto exponent =
        hn::Mul(hn::PromoteTo(doubles, hn::LoadU(halves, &ys[i])),
                hn::Log(doubles, hn::PromoteTo(doubles, hn::LoadU(halves, &xs[i]))));
    const auto held = hn::Clamp(exponent, hn::Set(doubles, -200), hn::Set(doubles, 200));
    hn::StoreU(hn::DemoteTo(halves, hn::Exp(doubles, held)), halves, &xs[i]);
  }
  const Real magnitude = Chunk{}.load(xs.data());
  const Real of_negative = select(y == 2 * round(y * 0.5f), magnitude, -magnitude);
  return select(x < 0, of_negative, magnitude);
}

HWY_INLINE bool is_small_angle(Real x) { return hn::AllTrue(kFloats, (abs(x) < 1000).lanes); }

HWY_INLINE Real sin(Real x) {
  if (is_small_angle(x)) return hn::Sin(kFloats, x.lanes);
  return lane_by_lane(x, x, [](float angle, float /*unused*/) { return sinf(angle); });
}

HWY_INLINE Real cos(Real x) {
  if (is_small_angle(x)) return hn::Cos(kFloats, x.lanes);
  return lane_by_lane(x, x, [](float angle, float /*unused*/) { return cosf(angle); });
}

/// Formula 7.1.26 of Abramowitz and Stegun, good to 1.5e-7. Near zero that is no longer small
/// beside the result, so the Taylor series takes over.
HWY_INLINE Real erf(Real x) {
  const Real t = 1 / (1 + 0.3275911f * abs(x));
  const Real polynomial =
      t * (0.254829592f +
           t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
  const Real square = x * x;
  // Stopping at e^-30 changes nothing beside 1, and keeps clear of the slow subnormal numbers.
  const Real magnitude = 1 - polynomial * exp(select(square < 30, -square, -30));
  const Real series = x * (1.128379167f + square * (-0.376126389f + square * 0.112837917f));
  return select(square < 0.015f, series, select(x < 0, -magnitude, magnitude));
}

}  // namespace math
}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
