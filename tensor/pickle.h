#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string_view>
#include <vector>

// Python's pickle is a program for a stack machine, and may call any function: that is why opening
// a stranger's file with it is dangerous. This reader calls none. It notes what would be called.
namespace wick::pickle {

constexpr int64_t kMostBytes = 16 << 20;
constexpr int64_t kMostValues = 2'000'000;  // a tensor takes about 20

enum class Kind { none, boolean, integer, real, text, tuple, list, dict, global, call, persistent };

/// A value does not own its items. However deep or circular they are, freeing them is one loop.
struct Value {
  Kind kind;
  int64_t integer = 0;
  std::string_view text;  ///< also the name of a global, or of the one that a call is to
  /// A dict has keys and values in turn. A call has one item, the tuple of its arguments, and a
  /// persistent object, which is stored outside the pickle, has its id.
  std::vector<const Value*> items;
};

struct Parsed {
  std::deque<Value> values;
  const Value* root = nullptr;
};

/// Reads protocols 2 to 5, as far as a state dict needs them. An OrderedDict becomes a dict, and
/// any other global that is not in `globals` is refused. The result points into both arguments.
Parsed parse(std::string_view bytes, std::span<const std::string_view> globals);

}  // namespace wick::pickle
