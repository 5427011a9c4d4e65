#include "data/labelled_texts.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <variant>

#include "data/class_folders.h"
#include "data/csv.h"
#include "data/text.h"
#include "tensor/create.h"

namespace wick::data {
namespace {

using Names = std::vector<std::string>;

constexpr int64_t kLinesToFindHeaderIn = 100;
constexpr size_t kMostClasses = 10'000;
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
      check(
          field.find('\t') == std::string::npos || field.find_first_of("\r\n") == std::string::npos,
          "line {}: a quote opens a field that holds tabs and line ends, which may be several "
          "rows: save the file with commas, or remove the quote",
          line);
    }
  }
  return rows;
}

LabelledTexts read_rows(std::vector<CsvRow> rows, const Header& header) {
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
    result.texts.push_back(std::move(fields[header.text]));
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
        return read_rows(parse_table(from_here, *header, number), *header);
      }
    }
  }
  fail(
      "no header names a column '{}' and a column '{}': add one, or name yours with --text-column "
      "and --label-column. It starts: {:.60}",
      options.text_column.empty() ? "text" : options.text_column,
      options.label_column.empty() ? "label" : options.label_column, trim(take_line(content)));
}

/// What makes two labels the same class. Whole numbers sort before names.
using ClassKey = std::variant<int64_t, std::string>;

// Spreadsheets turn 1 into 1.0. But 01, or 1.10 beside 1.1, may be codes, and so stay names.
ClassKey key_of(std::string_view label) {
  int64_t number = 0;
  std::from_chars(label.data(), label.data() + label.size(), number);
  const std::string plain = std::to_string(number);
  const std::string_view rest = label.substr(std::min(plain.size(), label.size()));
  const bool only_zeros = rest.empty() || (rest.size() > 1 && rest[0] == '.' &&
                                           rest.find_first_not_of('0', 1) == std::string::npos);
  return label.starts_with(plain) && only_zeros ? ClassKey(number) : ClassKey(lowercase(label));
}

// "pos." beside "pos" is far more likely a slip than a class of its own, but it could be either.
void check_classes_differ(const Names& classes) {
  std::map<std::string, std::string> seen;
  for (const std::string& name : classes) {
    std::string plain = plain_spelling(name);
    if (plain.ends_with('.')) plain.pop_back();
    const auto [first, is_new] = seen.try_emplace(plain, name);
    check(is_new,
          "the labels '{:.60}' and '{:.60}' look alike: spell them the same, or make them clearly "
          "differ",
          first->second, name);
  }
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
  LabelledTexts examples;
  for (const auto& [file, label] : list_class_folders(folder, kTexts)) {
    examples.texts.push_back(read_text(file, encoding));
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

std::vector<std::string> LabelledTexts::classes() const {
  std::map<ClassKey, std::string> spellings;
  for (const std::string& label : labels) {
    const ClassKey key = key_of(label);
    const auto* number = std::get_if<int64_t>(&key);
    spellings.try_emplace(key, number != nullptr ? std::to_string(*number) : label);
    check(spellings.size() <= kMostClasses,
          "there are over {} different labels: is --label-column right?", kMostClasses);
  }
  Names names;
  for (const auto& [key, spelling] : spellings) names.push_back(spelling);
  return names;
}

Tensor LabelledTexts::label_ids(const std::vector<std::string>& classes) const {
  std::map<ClassKey, int64_t> places;
  std::string known;
  for (int64_t id = 0; id < std::ssize(classes); ++id) {
    places.emplace(key_of(classes[id]), id);
    known += (id > 0 ? ", " : "") + classes[id];
  }
  std::vector<int64_t> ids;
  for (const std::string& label : labels) {
    const auto place = places.find(key_of(label));
    check(place != places.end(), "the label '{:.60}' is not one of the model's: {:.200}", label,
          known);
    ids.push_back(place->second);
  }
  return tensor(ids);
}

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
