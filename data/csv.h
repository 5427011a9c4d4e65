#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wick::data {

struct CsvRow {
  int64_t line;  ///< where it starts
  std::vector<std::string> fields;
};

/// An empty field takes one byte in a file and 32 in memory, so a file's size is no bound.
struct CsvLimits {
  size_t columns = 16'384;  ///< as in a spreadsheet
  size_t fields = 50'000'000;
};

struct CsvDialect {
  char separator = ',';
  /// A field in double quotes may hold separators, line ends and doubled quotes.
  bool quoting = true;
};

/// The rows that are not empty. Lines end in LF, CR LF or CR, and count from `first_line`. A stray
/// quote is an error that names its line: reading past one could merge rows unnoticed.
std::vector<CsvRow> parse_csv(std::string_view text, CsvDialect dialect = {},
                              int64_t first_line = 1, CsvLimits limits = {});

}  // namespace wick::data
