#pragma once

#include <clocale>
#include <string>
#include <string_view>

// Showing text that comes from a file. Its bytes need not be UTF-8, and its control characters
// could clear a terminal, or make a picture invalid.
namespace wick::report {

/// Makes this thread's C library read and write UTF-8, whatever the user's locale is.
class Utf8Scope {
 public:
  Utf8Scope();
  ~Utf8Scope() { uselocale(previous_); }
  Utf8Scope(const Utf8Scope&) = delete;
  Utf8Scope& operator=(const Utf8Scope&) = delete;

 private:
  locale_t previous_;
};

/// The length of the character at the front of `bytes`, or 0 if no valid one is there.
size_t leading_character(std::string_view bytes);

/// Each byte that is not part of a whole character becomes U+FFFD.
std::string valid_utf8(std::string_view bytes);

/// The same, without control characters other than line ends and tabs.
std::string printable(std::string_view bytes);

/// The same, with a space in the place of every control character.
std::string one_line(std::string_view bytes);

/// For inspecting: bytes that are invalid, and those of control characters, become \xNN.
std::string escaped(std::string_view bytes);

}  // namespace wick::report
