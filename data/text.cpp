#include "data/text.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <climits>
#include <clocale>
#include <cwchar>
#include <cwctype>

#include "data/sources.h"
#include "kernels/runtime/error.h"

namespace wick::data {
namespace {

constexpr int64_t kLongestFile = 1 << 30;
constexpr std::string_view kByteOrderMark = "\uFEFF";

constexpr auto kWideSpaces = std::to_array<std::string_view>(
    {"\u0085", "\u00A0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005",
     "\u2006", "\u2007", "\u2008", "\u2009", "\u200A", "\u2028", "\u2029", "\u202F", "\u205F",
     "\u3000"});

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

/// Makes this thread's C library read and write UTF-8, whatever the user's locale is.
class Utf8Scope {
 public:
  Utf8Scope() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    check(utf8 != nullptr, "this system lacks the locale C.UTF-8");
    previous_ = uselocale(utf8);
  }
  ~Utf8Scope() { uselocale(previous_); }
  Utf8Scope(const Utf8Scope&) = delete;
  Utf8Scope& operator=(const Utf8Scope&) = delete;

 private:
  locale_t previous_;
};

/// The length of the character at the front of `bytes`, or 0 if no valid one is there.
size_t leading_character(std::string_view bytes) {
  constexpr wchar_t kLastCharacter = 0x10FFFF;
  if (is_ascii(bytes.front())) return 1;
  const Utf8Scope utf8;
  wchar_t character = 0;
  std::mbstate_t state{};
  const size_t length = std::mbrtowc(&character, bytes.data(), bytes.size(), &state);
  return length <= bytes.size() && character <= kLastCharacter ? length : 0;
}

bool is_control(std::string_view character) {
  return character < " " || (character >= "\x7F" && character < "\u00A0");
}

/// From one encoding to another.
class Converter {
 public:
  Converter(const char* to, const std::string& from) : iconv_(iconv_open(to, from.c_str())) {
    check(reinterpret_cast<intptr_t>(iconv_) != -1,
          "unknown --encoding '{}': 'iconv -l' lists the names", from);
  }
  ~Converter() { iconv_close(iconv_); }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;

  /// Returns false if it had to stop at bytes that are not valid.
  bool append(std::string bytes, std::string& text) const {
    std::array<char, 1 << 14> piece;
    char* in = bytes.data();
    for (size_t left = bytes.size(); left > 0;) {
      char* out = piece.data();
      size_t room = piece.size();
      const bool valid =
          iconv(iconv_, &in, &left, &out, &room) != static_cast<size_t>(-1) || errno == E2BIG;
      text.append(piece.data(), out);
      if (!valid) return false;
    }
    return true;
  }

 private:
  iconv_t iconv_;
};

}  // namespace

std::string read_text(const Path& path, const std::string& encoding) {
  std::string text;
  if (!Converter("UTF-8", encoding).append(Reader(path).read_all(kLongestFile), text)) {
    fail(
        "{}, line {}: this is not {} text: name the file's encoding with --encoding, such as GBK, "
        "windows-1252 or UTF-16",
        path.string(), std::ranges::count(text, '\n') + 1, encoding);
  }
  check(text.find('\0') == std::string::npos,
        "{} has zero bytes, which {} text does not: if it is text, name its encoding with "
        "--encoding, such as UTF-16LE",
        path.string(), encoding);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

void check_utf8(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    const size_t length = is_ascii(text[at]) ? 1 : leading_character(text.substr(at));
    if (length == 0)
      fail("the text is not valid UTF-8 at byte {}: {}", at + 1, escaped(text.substr(at, 20)));
    at += length;
  }
}

std::string valid_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t length = leading_character(bytes);
    text += length > 0 ? bytes.substr(0, length) : "\uFFFD";
    bytes.remove_prefix(std::max<size_t>(length, 1));
  }
  return text;
}

std::string escaped(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::string_view character = bytes.substr(0, leading_character(bytes));
    const bool visible = !character.empty() && !is_control(character);
    text += visible ? character : fmt::format("\\x{:02X}", static_cast<uint8_t>(bytes.front()));
    bytes.remove_prefix(visible ? character.size() : 1);
  }
  return text;
}

// A character of n bytes, for n from 2 to 4, starts with n one-bits. The others have only one.
size_t whole_characters(std::string_view bytes) {
  for (int back = 1; back <= 3 && back <= std::ssize(bytes); ++back) {
    const int ones = std::countl_one(static_cast<uint8_t>(bytes[bytes.size() - back]));
    if (ones != 1) return ones > back && ones <= 4 ? bytes.size() - back : bytes.size();
  }
  return bytes.size();
}

std::string plain_line_ends(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  char before = 0;
  for (const char c : text) {
    if (c != '\n' || before != '\r') plain += c == '\r' ? '\n' : c;
    before = c;
  }
  return plain;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    replaced.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return replaced.append(text);
}

std::string lowercase(std::string_view text) {
  const Utf8Scope utf8;
  std::string lower;
  lower.reserve(text.size());
  while (!text.empty()) {
    const char first = text.front();
    wchar_t letter = 0;
    std::mbstate_t state{};
    const size_t length =
        is_ascii(first) ? 1 : std::mbrtowc(&letter, text.data(), text.size(), &state);
    if (length == 1 ||
        length > text.size()) {  // ASCII, or a byte that is no UTF-8 and stays as it is
      lower += first >= 'A' && first <= 'Z' ? static_cast<char>(first - 'A' + 'a') : first;
      text.remove_prefix(1);
      continue;
    }
    std::array<char, MB_LEN_MAX> encoded{};
    lower.append(encoded.data(),
                 std::wcrtomb(encoded.data(), static_cast<wchar_t>(std::towlower(letter)), &state));
    text.remove_prefix(length);
  }
  return lower;
}

std::string plain_spelling(std::string_view text) {
  const Utf8Scope utf8;
  const Converter converter("ASCII//TRANSLIT", "UTF-8");
  std::string plain;
  const bool known =
      converter.append(std::string(text), plain) && plain.find('?') == std::string::npos;
  return lowercase(known ? plain : text);
}

size_t leading_space(std::string_view text) {
  if (text.empty()) return 0;
  const char first = text.front();
  if (is_ascii(first))
    return (first >= '\t' && first <= '\r') || (first >= '\x1C' && first <= ' ') ? 1 : 0;
  for (const std::string_view space : kWideSpaces) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

std::string_view trim(std::string_view text) {
  while (const size_t space = leading_space(text)) text.remove_prefix(space);
  size_t end = 0;
  for (size_t at = 0; at < text.size();) {
    const size_t space = leading_space(text.substr(at));
    at += std::max<size_t>(space, 1);
    if (space == 0) end = at;
  }
  return text.substr(0, end);
}

}  // namespace wick::data
