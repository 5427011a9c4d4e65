#include "report/characters.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cwchar>
#include <stdexcept>

namespace wick::report {
namespace {

// UTF-8 sorts as the characters' numbers do.
bool is_control(std::string_view character) {
  const auto is_within = [&](std::string_view first, std::string_view last) {
    return character >= first && character <= last;
  };
  // NOLINTBEGIN(misc-misleading-bidirectional)
  return character < " " || is_within("\x7F", "\u009F") || is_within("\u2028", "\u202E") ||
         is_within("\u2066", "\u2069") ||  // break or reverse a line
         is_within("\uFFFE", "\uFFFF");    // XML forbids these
  // NOLINTEND(misc-misleading-bidirectional)
}

/// With `for_control(character)` in the place of each control character.
template <class Replace>
std::string cleaned(std::string_view bytes, const Replace& for_control) {
  std::string text;
  while (!bytes.empty()) {
    const std::string_view character = bytes.substr(0, leading_character(bytes));
    if (character.empty()) {
      text += "\uFFFD";
    } else {
      text += is_control(character) ? for_control(character) : character;
    }
    bytes.remove_prefix(std::max<size_t>(character.size(), 1));
  }
  return text;
}

}  // namespace

Utf8Scope::Utf8Scope() {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (utf8 == nullptr) throw std::runtime_error("this system lacks the locale C.UTF-8");
  previous_ = uselocale(utf8);
}

size_t leading_character(std::string_view bytes) {
  constexpr wchar_t kLastCharacter = 0x10FFFF;
  if (static_cast<uint8_t>(bytes.front()) < 0x80) return 1;
  const Utf8Scope utf8;
  wchar_t character = 0;
  std::mbstate_t state{};
  const size_t length = std::mbrtowc(&character, bytes.data(), bytes.size(), &state);
  return length <= bytes.size() && character <= kLastCharacter ? length : 0;
}

std::string valid_utf8(std::string_view bytes) {
  return cleaned(bytes, [](std::string_view control) { return control; });
}

std::string printable(std::string_view bytes) {
  return cleaned(bytes, [](std::string_view control) {
    return control == "\n" || control == "\t" ? control : "";
  });
}

std::string one_line(std::string_view bytes) {
  return cleaned(bytes, [](std::string_view /*control*/) { return " "; });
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

}  // namespace wick::report
