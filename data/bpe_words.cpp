#include "data/bpe_words.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <memory>

#include "data/text.h"
#include "kernels/runtime/error.h"

namespace wick::data {
namespace {

// GPT-2's pattern. Its \s is spelled out as \t-\r\x85\p{Z}, which is Unicode's white space:
// PCRE2's own \s also takes in U+180E, and would give other ids than other programs do.
constexpr std::string_view kPattern =
    R"('s|'t|'re|'ve|'m|'ll|'d)"                  // the ends of English contractions
    R"(| ?\p{L}+)"                                // letters, with the space before them
    R"(| ?\p{N}+)"                                // digits
    R"(| ?[^\t-\r\x85\p{Z}\p{L}\p{N}]+)"          // other signs
    R"(|[\t-\r\x85\p{Z}]+(?![^\t-\r\x85\p{Z}]))"  // white space, less the last before a word
    R"(|[\t-\r\x85\p{Z}]+)";                      // that last one, if the word did not take it

PCRE2_SPTR bytes_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

const pcre2_code* compile(std::string_view pattern) {
  int error = 0;
  size_t place = 0;
  pcre2_code* code =
      pcre2_compile(bytes_of(pattern), pattern.size(), PCRE2_UTF, &error, &place, nullptr);
  check(code != nullptr, "PCRE2 cannot compile the pattern for words: error {}", error);
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);  // to machine code; if that fails, it is only slower
  return code;
}

/// `pattern` must match at least one character wherever it starts.
std::vector<std::string_view> split(std::string_view text, const pcre2_code* pattern) {
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const size_t* begin_and_end = pcre2_get_ovector_pointer(match.get());

  std::vector<std::string_view> words;
  for (size_t at = 0; at < text.size(); at = begin_and_end[1]) {
    // PCRE2 checks the UTF-8 from `at` to the end. For each word, that would take quadratic time.
    const int status = pcre2_match(pattern, bytes_of(text), text.size(), at,
                                   at == 0 ? 0 : PCRE2_NO_UTF_CHECK, match.get(), nullptr);
    check(status > 0, "cannot split the text into words: PCRE2 gives error {}", status);
    words.push_back(text.substr(at, begin_and_end[1] - at));
  }
  return words;
}

}  // namespace

std::string normalise(std::string_view text, bool to_lowercase) {
  check_utf8(text);
  if (!to_lowercase) return std::string(text);

  // For Unicode, one capital becomes two characters: İ is an i and a dot. The C library drops it.
  constexpr std::string_view kDottedI = "\u0130";
  std::string lower;
  for (size_t at = 0; (at = text.find(kDottedI)) != std::string_view::npos;) {
    lower += lowercase(text.substr(0, at)) + "i\u0307";
    text.remove_prefix(at + kDottedI.size());
  }
  return lower + lowercase(text);
}

std::vector<std::string_view> split_words(std::string_view text) {
  static const pcre2_code* const pattern = compile(kPattern);
  return split(text, pattern);
}

std::vector<std::string_view> split_digits(std::string_view text) {
  static const pcre2_code* const pattern = compile(R"(\p{N}|\P{N}+)");
  return split(text, pattern);
}

}  // namespace wick::data
