#pragma once

#include <string>
#include <vector>

namespace wick::report {

/// Rows of text in aligned columns: the first to the left, the others to the right.
class Table {
 public:
  using Row = std::vector<std::string>;

  explicit Table(Row header);

  /// `row` has one cell per column of the header. Control characters become spaces.
  void add(Row row);

  /// One line per row, with a rule under the header.
  std::string text() const;

 private:
  std::vector<Row> rows_;
};

}  // namespace wick::report
