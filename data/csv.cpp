#include "data/csv.h"

#include <csv.h>

#include <algorithm>
#include <utility>

#include "data/text.h"
#include "kernels/runtime/error.h"

namespace wick::data {
namespace {

/// Collects what libcsv reports.
class Parser {
 public:
  Parser(CsvDialect dialect, int64_t first_line, CsvLimits limits)
      : limits_(limits), line_(first_line), row_{first_line, {}} {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser_, dialect.separator);
    csv_set_quote(&parser_, dialect.quoting ? '"' : '\0');
    csv_set_blk_size(&parser_, 1 << 16);
  }
  ~Parser() { csv_free(&parser_); }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  void feed(std::string_view line) {
    const size_t parsed = csv_parse(&parser_, line.data(), line.size(), end_field, end_row, this);
    check(parsed == line.size(),
          "line {}: a quote is out of place in this row: a field that holds one must be in quotes, "
          "with its own doubled",
          row_.line);
    check_limits();
    ++line_;
  }

  std::vector<CsvRow> finish() {
    const int status = csv_fini(&parser_, end_field, end_row, this);
    check(status == 0, "line {}: a quoted field is never closed", row_.line);
    check_limits();
    return std::move(rows_);
  }

 private:
  // No exception may pass through the C library, so its callbacks only note an excess.
  void check_limits() const {
    check(!too_wide_, "line {} has more than the limit of {} fields", line_, limits_.columns);
    check(fields_ <= limits_.fields, "it has more than the limit of {} fields in all",
          limits_.fields);
  }

  static void end_field(void* field, size_t size, void* self) {
    auto& parser = *static_cast<Parser*>(self);
    parser.too_wide_ |= parser.row_.fields.size() == parser.limits_.columns;
    if (!parser.too_wide_)
      parser.row_.fields.emplace_back(std::string_view(static_cast<const char*>(field), size));
  }

  static void end_row(int /*terminator*/, void* self) {
    auto& parser = *static_cast<Parser*>(self);
    CsvRow row = std::exchange(parser.row_, {parser.line_ + 1, {}});
    const auto is_blank = [](const std::string& field) { return trim(field).empty(); };
    if (std::ranges::all_of(row.fields, is_blank)) return;
    parser.fields_ += row.fields.size();
    parser.rows_.push_back(std::move(row));
  }

  csv_parser parser_{};
  CsvLimits limits_;
  size_t fields_ = 0;
  bool too_wide_ = false;
  int64_t line_;
  CsvRow row_;
  std::vector<CsvRow> rows_;
};

}  // namespace

std::vector<CsvRow> parse_csv(std::string_view text, CsvDialect dialect, int64_t first_line,
                              CsvLimits limits) {
  Parser parser(dialect, first_line, limits);
  while (!text.empty()) parser.feed(take_line(text));
  return parser.finish();
}

}  // namespace wick::data
