#include "data/labels.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <set>
#include <variant>

#include "data/text.h"
#include "tensor/create.h"

namespace wick::data {
namespace {

constexpr size_t kMostClasses = 10'000;

// As pandas, R, databases and spreadsheets write them. "none" and "na" are more often real classes.
constexpr auto kMissingValues = std::to_array<std::string_view>(
    {"NaN",  "nan",    "NAN",     "-nan",    "NA",     "<NA>",   "N/A",
     "n/a",  "None",   "NULL",    "null",    "(null)", "\\N",    "?",
     "#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!",  "#NAME?", "#NUM!"});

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

bool is_number(const ClassKey& key) { return std::holds_alternative<int64_t>(key); }

}  // namespace

Labels classes_in(const Labels& labels) {
  std::map<ClassKey, std::string> spellings;
  for (const std::string& label : labels) {
    const ClassKey key = key_of(label);
    const auto* number = std::get_if<int64_t>(&key);
    spellings.try_emplace(key, number != nullptr ? std::to_string(*number) : label);
    check(spellings.size() <= kMostClasses,
          "there are over {} different labels: is --label-column right?", kMostClasses);
  }
  Labels names;
  for (const auto& [key, spelling] : spellings) names.push_back(spelling);
  return names;
}

Tensor class_ids(const Labels& labels, const Labels& classes) {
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

// "pos." beside "pos" is far more likely a slip than a class of its own, but it could be either.
void check_classes_differ(const Labels& classes) {
  std::map<std::string, std::string> seen;
  for (const std::string& name : classes) {
    std::string plain = plain_spelling(name);
    if (plain.ends_with('.')) plain.pop_back();
    const auto [first, is_new] = seen.try_emplace(plain, name);
    check(
        is_new,
        "the labels '{:.60}' and '{:.60}' look alike, but are not the same characters: spell them "
        "the same, or make them clearly differ",
        first->second, name);
  }
}

std::optional<Doubt> find_doubtful_label(const Labels& column, const Labels& kept) {
  std::set<ClassKey> certain;
  for (const std::string& label : kept) certain.insert(key_of(label));
  std::vector<ClassKey> keys;
  std::map<ClassKey, int64_t> counts;
  for (const std::string& label : column) ++counts[keys.emplace_back(key_of(label))];

  // A label that only one row has stands out, unless the table is tiny or has many rare classes.
  int64_t repeated = 0;
  bool only_numbers_repeat = true;
  for (const auto& [key, count] : counts) {
    if (count == 1) continue;
    ++repeated;
    only_numbers_repeat &= is_number(key);
  }
  const auto is_alone = [&](const ClassKey& key) { return repeated >= 2 && counts.at(key) == 1; };
  const bool has_rare_classes =
      keys.size() > 2 && std::any_of(keys.begin() + 1, keys.end() - 1, is_alone);

  for (size_t row = 0; row < keys.size(); ++row) {
    if (certain.contains(keys[row])) continue;
    if (std::ranges::count(kMissingValues, column[row]) > 0)
      return Doubt{row, "usually marks a missing value"};
    if (!is_alone(keys[row])) continue;
    if (!has_rare_classes)
      return Doubt{row, "is in no other row, as in a row of units or of totals"};
    if (only_numbers_repeat && !is_number(keys[row]))
      return Doubt{row, "is in no other row, and the classes are whole numbers"};
  }
  return {};
}

}  // namespace wick::data
