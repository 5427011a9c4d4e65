#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wick::data {

/// A string with an id of its own, which no merge has to make.
struct AddedToken {
  std::string text;
  int64_t id;
  bool special;  ///< a marker for the model, such as <|endoftext|>, and no part of a language
};

/// Finds added tokens in a text, so that only what lies between them is split into words.
class AddedTokens {
 public:
  /// Some plain text, and the token that follows it. The last stretch has none.
  struct Stretch {
    std::string_view text;
    const AddedToken* token;
  };

  /// `token.text` must not be empty.
  void add(AddedToken token);

  /// The token with this text, or null.
  const AddedToken* find(std::string_view text) const;

  /// From left to right, and of two tokens that start in one place, the longer.
  std::vector<Stretch> split(std::string_view text, bool find_special) const;

 private:
  const AddedToken* longest_at_front(std::string_view text) const;

  std::vector<AddedToken> tokens_;
  std::bitset<256> first_bytes_;  ///< rules out most places at a glance
};

}  // namespace wick::data
