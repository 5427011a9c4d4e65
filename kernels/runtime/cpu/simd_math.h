// The same functions as `math` in gpu.h, lane by lane. Highway's own versions cover finite
// arguments in a stated range; the rest is added here.
#if defined(WICK_SIMD_MATH_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WICK_SIMD_MATH_H
#undef WICK_SIMD_MATH_H
#else
#define WICK_SIMD_MATH_H
#endif

#include <hwy/contrib/math/math-inl.h>

#include <numbers>

#include "kernels/runtime/cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {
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
HWY_INLINE Mask either_is_nan(Real x, Real y) { return {hn::IsEitherNaN(x.lanes, y.lanes)}; }
HWY_INLINE Real round(Real x) { return hn::Round(x.lanes); }
HWY_INLINE Real floor(Real x) { return hn::Floor(x.lanes); }
HWY_INLINE Real sqrt(Real x) { return hn::Sqrt(x.lanes); }

/// x * 2^n for a whole n from -200 to 200.
HWY_INLINE Real times_power_of_two(Real x, Real n) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return hn::Vec<FloatTag>{_mm512_scalef_ps(x.lanes.raw, n.lanes.raw)};
#else
  // Write n into the exponent bits of a float. It may not fit into one, so use two.
  const auto biased =
      hn::Add(hn::ConvertInRangeTo(kIntegers, n.lanes), hn::Set(kIntegers, 2 * 127));
  const auto half = hn::ShiftRight<1>(biased);
  return x * hn::BitCast(kFloats, hn::ShiftLeft<23>(half)) *
         hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::Sub(biased, half)));
#endif
}

// log(2) comes in two parts. The first has so few digits that its multiples are exact.
constexpr float kLog2High = 0.693359375f;
constexpr float kLog2Low = -2.12194440e-4f;

/// e^x = 2^n e^r with |r| at most log(2) / 2, where seven terms of the Taylor series are enough.
/// Attention spends much of its time here, and this takes half the instructions of Highway's.
HWY_INLINE Real exp_of_moderate(Real x) {
  const Real n = round(x * 1.44269504f);
  const Real r = x - n * kLog2High + n * -kLog2Low;
  const Real series =
      1 + r * (1 + r * (1 / 2.0f +
                        r * (1 / 6.0f + r * (1 / 24.0f + r * (1 / 120.0f + r * (1 / 720.0f))))));
  return times_power_of_two(series, n);
}

/// Beyond these limits it is 0 or infinite anyway.
HWY_INLINE Real exp(Real x) {
  return exp_of_moderate(select(x < -105, -105, select(x > 89, 89, x)));
}

/// The slow way, through the C library.
template <class Function>
HWY_NOINLINE Real lane_by_lane(Real x, Real y, Function function) {
  std::array xs = each_lane(x);
  const std::array ys = each_lane(y);
  for (int64_t lane = 0; lane < kLanes; ++lane) xs[lane] = function(xs[lane], ys[lane]);
  return Chunk{}.load(xs.data());
}

/// A positive, finite x as m 2^n, with m from 2/3 to 4/3. With s = (m - 1) / (m + 1), which is at
/// most 0.2, log(x) = n log(2) + 2s + 2s^3/3 + 2s^5/5 + ...
struct Logarithm {
  Real n, m, s;

  HWY_INLINE explicit Logarithm(Real x) {
    const Mask is_subnormal = x < 0x1p-126f;
    const auto bits = hn::BitCast(kIntegers, select(is_subnormal, x * 0x1p23f, x).lanes);
    const auto two_thirds = hn::BitCast(kIntegers, Real(2 / 3.0f).lanes);
    const auto exponent = hn::ShiftRight<23>(hn::Sub(bits, two_thirds));
    n = Real(hn::ConvertTo(kFloats, exponent)) - select(is_subnormal, Real(23), Real(0));
    m = hn::BitCast(kFloats, hn::Sub(bits, hn::ShiftLeft<23>(exponent)));
    s = (m - 1) / (m + 1);
  }

  /// The terms after 2s.
  HWY_INLINE Real rest() const {
    const Real q = s * s;
    return s * q * (2 / 3.0f + q * (2 / 5.0f + q * (2 / 7.0f + q * (2 / 9.0f + q * (2 / 11.0f)))));
  }
};

HWY_INLINE Real log(Real x) {
  const Logarithm parts(x);
  const Real finite = parts.n * kLog2High + (2 * parts.s + (parts.n * kLog2Low + parts.rest()));
  return select(x > 0, select(x < INFINITY, finite, x), select(x == 0, -INFINITY, NAN));
}

/// x^y = e^(y log x), for a positive, finite x. The exponential magnifies every error before it,
/// and 3^3 should be exactly 27, so this works in double precision, half a vector at a time.
HWY_INLINE Real pow_of_positive(Real x, Real y) {
  const hn::ScalableTag<double> doubles;
  const auto all = [=](double value) HWY_ATTR { return hn::Set(doubles, value); };
  const Logarithm parts(x);
  const Real rest = parts.rest();
  // As in exp, the power is e^r 2^n.
  const auto factors = [&](auto widen) HWY_ATTR {
    const auto s = hn::Div(hn::Sub(widen(parts.m), all(1)), hn::Add(widen(parts.m), all(1)));
    const auto logarithm =
        hn::MulAdd(widen(parts.n), all(std::numbers::ln2), hn::Add(hn::Add(s, s), widen(rest)));
    const auto exponent = hn::Clamp(hn::Mul(widen(y), logarithm), all(-110), all(110));
    const auto n = hn::Round(hn::Mul(exponent, all(std::numbers::log2e)));
    const auto r = hn::NegMulAdd(n, all(std::numbers::ln2), exponent);
    auto series = all(0);
#pragma GCC unroll 9
    for (const double factorial : {40320, 5040, 720, 120, 24, 6, 2, 1, 1})
      series = hn::MulAdd(series, r, all(1 / factorial));
    const hn::Half<FloatTag> half;
    return std::array{hn::DemoteTo(half, series), hn::DemoteTo(half, n)};
  };
  const auto lower = factors([=](Real v) HWY_ATTR { return hn::PromoteLowerTo(doubles, v.lanes); });
  const auto upper = factors([=](Real v) HWY_ATTR { return hn::PromoteUpperTo(doubles, v.lanes); });
  return times_power_of_two(hn::Combine(kFloats, upper[0], lower[0]),
                            hn::Combine(kFloats, upper[1], lower[1]));
}

/// Zeros, infinities and roots of negative numbers are left to the C library.
HWY_INLINE Real pow(Real x, Real y) {
  const Mask is_unusual = x == 0 || x * 0 + y * 0 != 0 || select(x < 0, y - round(y), 0) != 0;
  if (!hn::AllFalse(kFloats, is_unusual.lanes)) return lane_by_lane(x, y, powf);
  const Real magnitude = pow_of_positive(abs(x), y);
  const Real of_negative = select(y == 2 * round(y * 0.5f), magnitude, -magnitude);
  return select(x < 0, of_negative, magnitude);
}

HWY_INLINE Real tanh(Real x) { return select(x == x, hn::Tanh(kFloats, x.lanes), x); }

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
  const Real magnitude = 1 - polynomial * exp_of_moderate(select(square < 30, -square, -30));
  const Real series = x * (1.128379167f + square * (-0.376126389f + square * 0.112837917f));
  return select(square < 0.015f, series, select(x < 0, -magnitude, magnitude));
}

}  // namespace math
}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
