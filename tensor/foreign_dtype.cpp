#include "tensor/foreign_dtype.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace wick {
namespace {

/// A sign, 4 bits of exponent and 3 of fraction. It has no infinities.
struct Float8E4M3 {
  uint8_t bits;

  explicit operator float() const {
    const int exponent = bits >> 3 & 15;
    const int fraction = bits & 7;
    const float size = exponent == 0 ? std::ldexp(static_cast<float>(fraction), -9)
                                     : std::ldexp(static_cast<float>(8 + fraction), exponent - 10);
    return (bits & 127) == 127 ? NAN : bits >= 128 ? -size : size;
  }
};

/// The upper byte of an f16.
struct Float8E5M2 {
  uint8_t bits;

  explicit operator float() const {
    return static_cast<float>(std::bit_cast<Float16>(static_cast<uint16_t>(bits << 8)));
  }
};

template <class From, class To>
Tensor convert_all(const Tensor& bytes) {
  Tensor out = Tensor::empty({bytes.numel() / int64_t{sizeof(From)}}, {dtype_of<To>()});
  const auto* from = bytes.data<uint8_t>();
  To* to = out.mutable_data<To>();
  for (int64_t i = 0; i < out.numel(); ++i) {
    From value;
    std::memcpy(&value, from + i * sizeof(From), sizeof(From));
    to[i] = static_cast<To>(value);
  }
  return out;
}

template <class From, class To>
constexpr ForeignDType foreign(std::string_view name) {
  return {name, sizeof(From), dtype_of<To>(), convert_all<From, To>};
}

constexpr std::array kForeign = {
    foreign<double, float>("F64"),         foreign<int16_t, int32_t>("I16"),
    foreign<uint16_t, int32_t>("U16"),     foreign<uint32_t, int64_t>("U32"),
    foreign<Float8E4M3, float>("F8_E4M3"), foreign<Float8E5M2, float>("F8_E5M2")};

}  // namespace

const ForeignDType* find_foreign_dtype(std::string_view name) {
  const auto* found = std::ranges::find(kForeign, name, &ForeignDType::name);
  return found != kForeign.end() ? found : nullptr;
}

}  // namespace wick
