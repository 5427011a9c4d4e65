#pragma once

#include <string>
#include <vector>

#include "data/sources.h"
#include "tensor/tensor.h"

namespace wick::data {

/// Texts, each with the name of its class as the file gives it.
struct LabelledTexts {
  std::vector<std::string> texts;
  std::vector<std::string> labels;

  /// The different labels: whole numbers by value, then names by the alphabet. "Pos" and "pos" are
  /// one class, and so are "1" and "1.0".
  std::vector<std::string> classes() const;

  /// i64 [texts]: each label's place in `classes`. Throws for one that is not there.
  Tensor label_ids(const std::vector<std::string>& classes) const;
};

struct TextOptions {
  /// By default, the columns with a usual name, such as "text" or "review", and "label".
  std::string text_column;
  std::string label_column;
  std::string encoding = "UTF-8";
};

/// Reads a CSV file, or the one for `part` in a folder. The separator is a comma, a semicolon, a
/// tab or a bar. Lines above the header and empty rows are skipped. A folder without such a file
/// has a subfolder for each class, with one text file for each example.
LabelledTexts load_texts(const Path& path, Part part, const TextOptions& options = {});

/// Whether `path` is for `load_texts`: a folder, or a .csv or .tsv file, gzipped or not. Any other
/// file is plain text.
bool holds_labelled_texts(const Path& path);

}  // namespace wick::data
