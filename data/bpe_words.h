#pragma once

#include <string>
#include <string_view>
#include <vector>

// What happens to a text before any merge, in training and in encoding alike.
namespace wick::data {

/// The text as it is, or in lower case. Throws unless it is valid UTF-8.
std::string normalise(std::string_view text, bool to_lowercase);

/// Cuts valid UTF-8 as GPT-2 does, and loses nothing: "It's 42!" gives "It", "'s", " 42" and "!".
/// No merge reaches from one of these words into the next. They point into `text`.
std::vector<std::string_view> split_words(std::string_view text);

/// Sets each digit apart: "in 42!" gives "in ", "4", "2" and "!". SmolLM2 does this first.
std::vector<std::string_view> split_digits(std::string_view text);

}  // namespace wick::data
