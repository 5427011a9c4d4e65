#pragma once

#include "kernels/runtime/portable.h"

// The two 16-bit floats. They only store: arithmetic widens them to float first. Narrowing rounds
// to the nearest value, and ties to the even one.
namespace wick {

// GCC calls none of sim's hooks for a plain struct that is passed by value, so there they copy
// themselves.
#ifdef WICK_SIM_KERNELS
#define WICK_VISIBLE_COPY(Half)                                  \
  WICK_HOST_DEVICE Half(const Half& other) : bits(other.bits) {} \
  Half& operator=(const Half& other) = default; /* NOLINT(bugprone-macro-parentheses) */
#else
#define WICK_VISIBLE_COPY(Half)
#endif

/// bfloat16, the upper half of a float: 8 bits of exponent and 7 of fraction.
struct BFloat16 {
  uint16_t bits;

  BFloat16() = default;
  WICK_VISIBLE_COPY(BFloat16)

  WICK_HOST_DEVICE explicit BFloat16(float value) {
    const auto wide = same_bits<uint32_t>(value);
    const uint32_t almost_half = 0x7FFF + ((wide >> 16) & 1);  // a tie carries only when odd
    bits = value != value ? 0x7FC0 : (wide + almost_half) >> 16;
  }

  WICK_HOST_DEVICE explicit operator float() const {
    return same_bits<float>(uint32_t{bits} << 16);
  }
};

/// IEEE half precision: 5 bits of exponent and 10 of fraction. Its largest value is 65504.
struct Float16 {
  uint16_t bits;

  Float16() = default;
  WICK_VISIBLE_COPY(Float16)

  WICK_HOST_DEVICE explicit Float16(float value) {
    const uint32_t sign = (same_bits<uint32_t>(value) >> 16) & 0x8000;
    const uint32_t wide = same_bits<uint32_t>(value) & 0x7FFFFFFF;
    const auto magnitude = same_bits<float>(wide);
    if (value != value) {
      bits = 0x7E00;
    } else if (magnitude >= 65520.0f) {
      bits = sign | kInfinity;
    } else if (magnitude < 0x1p-14f) {
      // Subnormals are multiples of 2^-24, and so are the floats next to 0.5: adding it rounds.
      bits = sign | (same_bits<uint32_t>(magnitude + 0.5f) - same_bits<uint32_t>(0.5f));
    } else {
      const uint32_t almost_half = 0xFFF + ((wide >> 13) & 1);
      bits = sign | ((wide - kExponentShift + almost_half) >> 13);
    }
  }

  WICK_HOST_DEVICE explicit operator float() const {
#ifdef __CUDA_ARCH__
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits));
    return wide;
#else
    // It has no branches, so that a loop over it is vectorised.
    const uint32_t rest = bits & 0x7FFF;
    const uint32_t normal = (rest << 13) + (rest >= kInfinity ? 2 : 1) * kExponentShift;
    const auto subnormal =
        same_bits<uint32_t>(static_cast<float>(static_cast<int32_t>(rest)) * 0x1p-24f);
    const uint32_t is_subnormal = rest < 0x400 ? ~0U : 0;
    return same_bits<float>((subnormal & is_subnormal) | (normal & ~is_subnormal) |
                            (bits & 0x8000U) << 16);
#endif
  }

 private:
  static constexpr uint32_t kInfinity = 0x7C00;
  static constexpr uint32_t kExponentShift = (127 - 15) << 23;  // the two formats' biases
};

}  // namespace wick
