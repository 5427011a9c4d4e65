#include "report/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "report/characters.h"

namespace wick::report {

Table::Table(Row header) { add(std::move(header)); }

void Table::add(Row row) {
  if (!rows_.empty() && row.size() != rows_.front().size()) {
    throw std::invalid_argument(fmt::format("Table: a row of {} cells does not fit {} columns",
                                            row.size(), rows_.front().size()));
  }
  for (std::string& cell : row) cell = one_line(cell);
  rows_.push_back(std::move(row));
}

std::string Table::text() const {
  std::vector<size_t> widths(rows_.front().size());
  for (const Row& row : rows_) {
    for (size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
  }

  std::string text;
  for (const Row& row : rows_) {
    for (size_t c = 0; c < row.size(); ++c) {
      text += c == 0 ? fmt::format("{:<{}}", row[c], widths[c])
                     : fmt::format("  {:>{}}", row[c], widths[c]);
    }
    if (&row == &rows_.front()) text += '\n' + std::string(text.size(), '-');
    text += '\n';
  }
  return text;
}

}  // namespace wick::report
