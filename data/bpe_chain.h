#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// What training and encoding share: words whose tokens are joined two at a time.
namespace wick::data {

/// The ids of two neighbours.
struct Pair {
  int64_t left, right;

  bool operator==(const Pair&) const = default;
  bool operator<(const Pair& other) const {
    return left != other.left ? left < other.left : right < other.right;
  }
};

struct PairHash {
  size_t operator()(const Pair& pair) const noexcept { return pair.left << 32 | pair.right; }
};

/// Words as linked lists of tokens. A token's place is that of its first byte, and never changes,
/// so joining two tokens takes the same few steps however long their word is.
class Chain {
 public:
  static constexpr int64_t kNone = -1;

  /// Adds a word at the end, with one token for each byte.
  void append(std::string_view word) {
    const int64_t first = places();
    const int64_t last = first + std::ssize(word) - 1;
    tokens_.resize(last + 1);
    for (int64_t at = first; at <= last; ++at) {
      tokens_[at] = {.id = static_cast<unsigned char>(word[at - first]),
                     .previous = at == first ? kNone : at - 1,
                     .next = at == last ? kNone : at + 1};
    }
  }

  int64_t places() const { return std::ssize(tokens_); }
  int64_t id(int64_t at) const { return tokens_[at].id; }

  /// The places of the neighbours, or kNone at the ends of a word.
  int64_t previous(int64_t at) const { return tokens_[at].previous; }
  int64_t next(int64_t at) const { return tokens_[at].next; }

  /// The token at this place and the next one, if there are both.
  std::optional<Pair> pair(int64_t at) const {
    if (at == kNone || next(at) == kNone) return {};
    return Pair{id(at), id(next(at))};
  }

  /// Puts one token in the place of the pair at `at`.
  void join(int64_t at, int64_t new_id) {
    const int64_t right = next(at);
    const int64_t after = next(right);
    tokens_[at].id = new_id;
    tokens_[at].next = after;
    if (after != kNone) tokens_[after].previous = at;
    tokens_[right] = {};
  }

 private:
  struct Token {
    int64_t id = kNone, previous = kNone, next = kNone;
  };

  std::vector<Token> tokens_;
};

}  // namespace wick::data
