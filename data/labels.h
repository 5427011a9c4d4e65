#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensor/tensor.h"

// From labels, as a user's files spell them, to numbered classes.
namespace wick::data {

using Labels = std::vector<std::string>;

/// The different labels: whole numbers by value, then names by the alphabet. "Pos" and "pos" are
/// one class, and so are "1" and "1.0".
Labels classes_in(const Labels& labels);

/// i64 [labels]: each label's place in `classes`. Throws for one that is not there.
Tensor class_ids(const Labels& labels, const Labels& classes);

/// Throws if two differ only by accents, wide letters or a final full stop.
void check_classes_differ(const Labels& classes);

struct Doubt {
  size_t row;
  std::string_view reason;
};

/// The first label in a table's column that is more likely something else: a mark for a missing
/// value, a slip, a unit or a total. Those in `kept` are beyond doubt.
std::optional<Doubt> find_doubtful_label(const Labels& column, const Labels& kept);

}  // namespace wick::data
