#include "data/labelled_texts.h"

#include <algorithm>
#include <optional>

#include "data/class_folders.h"
#include "data/csv.h"
#include "data/text.h"

namespace wick::data {
namespace {

using Names = std::vector<std::string>;

constexpr int64_t kLinesToFindHeaderIn = 100;
constexpr ExampleKind kTexts{"text", "a .txt file", is_text};

/// A column's name as it is compared. Where files were joined, it may have a byte-order mark.
std::string folded(std::string_view name) {
  constexpr std::string_view kMark = "\uFEFF";
  return lowercase(trim(name.substr(name.starts_with(kMark) ? kMark.size() : 0)));
}

/// The column called `wanted`; without that, the one called `usual[0]`; else one called any of
/// `usual`.
std::optional<size_t> find_column(const Names& header, const std::string& wanted,
                                  const Names& usual) {
  const Names best = {wanted.empty() ? usual.front() : folded(wanted)};
  for (const Names& names : {best, wanted.empty() ? usual : Names()}) {
    std::optional<size_t> found;
    for (size_t column = 0; column < header.size(); ++column) {
      if (std::ranges::count(names, folded(header[column])) == 0) continue;
      check(
          !found,
          "the columns '{}' and '{}' could both be the {}: choose with --{}-column, or rename one",
          header[found.value_or(0)], header[column], usual.front(), usual.front());
      found = column;
    }
    if (found) return found;
  }
  return {};
}

struct Header {
  char separator;
  size_t text, label;
};

std::optional<Header> as_header(std::string_view line, char separator, const TextOptions& options) {
  std::vector<CsvRow> rows;
  try {
    rows = parse_csv(line, {separator});
  } catch (const Error&) {
    return {};  // a title, or a header with another separator
  }
  if (rows.empty() || rows[0].fields.size() < 2) return {};
  const Names& names = rows[0].fields;
  auto text =
      find_column(names, options.text_column,
                  {"text", "review", "sentence", "content", "comment", "message", "tweet", "body"});
  auto label =
      find_column(names, options.label_column,
                  {"label", "labels", "sentiment", "class", "category", "target", "polarity"});
  // Of two columns, naming one with a flag names both.
  if (names.size() == 2 && text && !options.text_column.empty() && options.label_column.empty())
    label = 1 - *text;
  if (names.size() == 2 && label && !options.label_column.empty() && options.text_column.empty())
    text = 1 - *label;
  if (!text || !label || text == label) return {};
  return Header{separator, *text, *label};
}

// A file with tabs comes in two kinds: with quoting, as spreadsheets write it, or plain, where a
// quote is just a character. Where it could be either with different rows, it is refused.
std::vector<CsvRow> parse_table(std::string_view text, const Header& header, int64_t first_line) {
  if (header.separator != '\t') return parse_csv(text, {header.separator}, first_line);
  std::vector<CsvRow> rows;
  try {
    rows = parse_csv(text, {'\t'}, first_line);
  } catch (const Error&) {
    rows = parse_csv(text, {'\t', false}, first_line);
    for (const CsvRow& row : rows) {
      if (header.label < row.fields.size() && row.fields[header.label].starts_with('"')) throw;
    }
  }
  for (const auto& [line, fields] : rows) {
    for (const std::string& field : fields) {
      check(field.find('\t') == std::string::npos || field.find('\n') == std::string::npos,
            "line {}: a quote opens a field that holds tabs and line ends, which may be several "
            "rows: save the file with commas, or remove the quote",
            line);
    }
  }
  return rows;
}

// libcsv does this only for a field without quotes, and programs differ in which fields they quote.
std::string without_padding(std::string field) {
  field.erase(field.find_last_not_of(" \t") + 1);
  field.erase(0, field.find_first_not_of(" \t"));
  return field;
}

LabelledTexts read_rows(std::vector<CsvRow> rows, const Header& header, const Labels& kept) {
  const Names& names = rows.front().fields;
  const auto repeats_header = [&](const CsvRow& row) {  // as in files that were joined
    return row.fields.size() == names.size() &&
           folded(row.fields[header.label]) == folded(names[header.label]) &&
           folded(row.fields[header.text]) == folded(names[header.text]);
  };
  rows.erase(std::remove_if(rows.begin() + 1, rows.end(), repeats_header), rows.end());
  check(rows.size() > 1, "there are no rows under the header");

  // Some programs end every row with a separator. In one row alone, it is a text that was split.
  const bool all_end_empty = std::all_of(rows.begin() + 1, rows.end(), [&](const CsvRow& row) {
    return row.fields.size() == names.size() + 1 && row.fields.back().empty();
  });
  LabelledTexts result;
  for (size_t i = 1; i < rows.size(); ++i) {
    Names& fields = rows[i].fields;
    check((fields.size() <= names.size() || all_end_empty) &&
              fields.size() > std::max(header.text, header.label),
          "line {} has {} fields, and the header has {}. Is a text that holds the separator not in "
          "quotes?",
          rows[i].line, fields.size(), names.size());
    result.labels.emplace_back(trim(fields[header.label]));
    check(!result.labels.back().empty(), "line {} has no label", rows[i].line);
    result.texts.push_back(without_padding(std::move(fields[header.text])));
  }
  if (const std::optional<Doubt> doubt = find_doubtful_label(result.labels, kept)) {
    fail(
        "line {}: the label '{:.60}' {}: correct or remove the row, or if that is a class, name it "
        "with --keep-label",
        rows[doubt->row + 1].line, result.labels[doubt->row], doubt->reason);
  }
  return result;
}

/// The first line of `text`, and the next ones too while a quoted name runs on into them.
std::string_view first_record(std::string_view text) {
  std::string_view rest = text;
  for (int lines = 0; lines < 10; ++lines) {
    take_line(rest);
    const std::string_view record = text.substr(0, text.size() - rest.size());
    if (std::ranges::count(record, '"') % 2 == 0) return record;
  }
  return take_line(text);
}

LabelledTexts read_table(std::string_view content, const TextOptions& options) {
  check(!trim(content.substr(0, 1 << 16)).empty(), "it is empty");
  std::string_view rest = content;
  for (int64_t number = 1; number <= kLinesToFindHeaderIn && !rest.empty(); ++number) {
    const std::string_view from_here = rest;
    const std::string_view line = first_record(rest);
    take_line(rest);
    for (const char separator : {',', ';', '\t', '|'}) {
      if (const std::optional header = as_header(line, separator, options)) {
        return read_rows(parse_table(from_here, *header, number), *header, options.kept_labels);
      }
    }
  }
  fail(
      "no header names a column '{}' and a column '{}': add one, or name yours with --text-column "
      "and --label-column. It starts: {:.60}",
      options.text_column.empty() ? "text" : options.text_column,
      options.label_column.empty() ? "label" : options.label_column, trim(take_line(content)));
}

LabelledTexts load_table(const Path& file, const TextOptions& options) {
  const std::string content = read_text(file, options.encoding);
  try {
    LabelledTexts table = read_table(content, options);
    check(!std::ranges::all_of(table.texts, &std::string::empty),
          "every text is empty: is --text-column right?");
    check_classes_differ(table.classes());
    return table;
  } catch (const Error& error) {
    fail("{}: {}", file.string(), error.what());
  }
}

LabelledTexts load_class_folders(const Path& folder, const std::string& encoding) {
  const std::vector<ExampleFile> files = list_class_folders(folder, kTexts);
  const auto check_total = [&](uintmax_t bytes) {
    check(bytes <= kMostTextBytes, "the texts in {} hold more than the limit of {} MiB",
          folder.string(), kMostTextBytes >> 20);
  };
  uintmax_t stored = 0;
  for (const ExampleFile& file : files) check_total(stored += file_size(file.path));

  LabelledTexts examples;
  uintmax_t unpacked = 0;
  for (const auto& [file, label] : files) {
    examples.texts.push_back(read_example(file, encoding));
    check_total(unpacked += examples.texts.back().size());
    examples.labels.push_back(label);
  }
  check(!examples.texts.empty(), "{} has no CSV file, and no subfolder of texts for each class",
        folder.string());
  check(!std::ranges::all_of(examples.texts, &std::string::empty), "every text in {} is empty",
        folder.string());
  check_classes_differ(examples.classes());
  return examples;
}

}  // namespace

Labels LabelledTexts::classes() const { return classes_in(labels); }

Tensor LabelledTexts::label_ids(const Labels& classes) const { return class_ids(labels, classes); }

LabelledTexts load_texts(const Path& path, Part part, const TextOptions& options) {
  if (!std::filesystem::is_directory(path)) return load_table(path, options);
  const Path folder = find_part(path, part);
  return has_table(folder) ? load_table(find_file(folder, part, "CSV file", is_table), options)
                           : load_class_folders(folder, options.encoding);
}

bool holds_labelled_texts(const Path& path) {
  return std::filesystem::is_directory(path) || is_table(lowercase(path.filename().string()));
}

}  // namespace wick::data
