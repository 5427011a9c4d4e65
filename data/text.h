#pragma once

#include <string>
#include <string_view>

#include "tensor/files.h"

// Inside wick, all text is UTF-8.
namespace wick::data {

constexpr int64_t kMostTextBytes = 1 << 30;

/// A text file of up to `limit` bytes, gzipped or not, without its byte-order mark, and with LF for
/// each CR LF and CR. `encoding` is any name that `iconv -l` lists. Invalid bytes are an error.
std::string read_text(const Path& path, const std::string& encoding = "UTF-8",
                      int64_t limit = kMostTextBytes);

/// The same for a file that is one text to classify, without the line ends that editors add to it.
std::string read_example(const Path& path, const std::string& encoding);

/// Throws unless `text` is valid UTF-8, and names the first byte that is not.
void check_utf8(std::string_view text);

/// The length of the longest start of `bytes` that does not end inside a character. Text that
/// arrives bit by bit can be printed up to there, while the rest waits for more.
size_t whole_characters(std::string_view bytes);

/// With LF in the place of every CR LF and CR.
std::string plain_line_ends(std::string_view text);

/// Cuts the first line, with its end, off `text`.
std::string_view take_line(std::string_view& text);

/// With `to` in the place of every `from`, which must not be empty.
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Lower case in every alphabet that has one.
std::string lowercase(std::string_view text);

/// A short `text` without accents and with plain letters for wide ones, in lower case. If some of
/// it has no such spelling, as Chinese has not, it is only put in lower case.
std::string plain_spelling(std::string_view text);

/// The bytes of the white-space character at the front of `text`, or 0 if there is none. White
/// space is what Python's `str.split` takes it to be, so the no-break space counts.
size_t leading_space(std::string_view text);

/// Without white space at either end.
std::string_view trim(std::string_view text);

}  // namespace wick::data
