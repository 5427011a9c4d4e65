#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "kernels/runtime/device.h"
#include "kernels/runtime/dtype.h"

namespace wick {

/// What wick throws. The message is one line that names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<const Args&...> message, const Args&... args) {
  throw Error(fmt::format(message, args...));
}

/// Throws unless `holds`, in release builds too. The message is only built on failure.
template <class... Args>
void check(bool holds, fmt::format_string<const Args&...> message, const Args&... args) {
  if (!holds) fail<Args...>(message, args...);
}

/// Lets fmt print a type that has a `to_string`.
struct ToStringFormatter {
  static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }

  template <class T>
  auto format(const T& value, fmt::format_context& context) const {
    // Not fmt::format_to, which Clang cannot link to a fmt 9 that GCC has built.
    auto out = context.out();
    for (const char c : to_string(value)) *out++ = c;
    return out;
  }
};

}  // namespace wick

template <>
struct fmt::formatter<wick::Device> : wick::ToStringFormatter {};
template <>
struct fmt::formatter<wick::DType> : wick::ToStringFormatter {};
