#include "data/text.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <climits>
#include <cwchar>
#include <cwctype>

#include "data/sources.h"
#include "kernels/runtime/error.h"
#include "report/characters.h"

namespace wick::data {
namespace {

constexpr std::string_view kByteOrderMark = "\uFEFF";

constexpr auto kWideSpaces = std::to_array<std::string_view>(
    {"\u0085", "\u00A0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005",
     "\u2006", "\u2007", "\u2008", "\u2009", "\u200A", "\u2028", "\u2029", "\u202F", "\u205F",
     "\u3000"});

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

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

std::string read_text(const Path& path, const std::string& encoding, int64_t limit) {
  std::string text;
  if (!Converter("UTF-8", encoding).append(Reader(path).read_all(limit), text)) {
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
  if (text.find('\r') != std::string::npos) text = plain_line_ends(text);
  return text;
}

std::string read_example(const Path& path, const std::string& encoding) {
  std::string text = read_text(path, encoding);
  while (text.ends_with('\n')) text.pop_back();
  return text;
}

void check_utf8(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    const size_t length = is_ascii(text[at]) ? 1 : report::leading_character(text.substr(at));
    if (length == 0)
      fail("the text is not valid UTF-8 at byte {}: {}", at + 1,
           report::escaped(text.substr(at, 20)));
    at += length;
  }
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

std::string_view take_line(std::string_view& text) {
  auto length = static_cast<size_t>(
      std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin());
  length += text.substr(length).starts_with("\r\n") ? 2 : 1;
  const std::string_view line = text.substr(0, length);
  text.remove_prefix(line.size());
  return line;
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
  const report::Utf8Scope utf8;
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
  const report::Utf8Scope utf8;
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
