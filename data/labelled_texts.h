#pragma once

#include <string>
#include <vector>

#include "data/labels.h"
#include "data/sources.h"

namespace wick::data {

/// Texts, each with the name of its class as the file gives it.
struct LabelledTexts {
  std::vector<std::string> texts;
  Labels labels;

  /// `classes_in` and `class_ids` of its labels.
  Labels classes() const;
  Tensor label_ids(const Labels& classes) const;
};

struct TextOptions {
  /// By default, the columns with a usual name, such as "text" or "review", and "label".
  std::string text_column;
  std::string label_column;
  std::string encoding = "UTF-8";
  /// Classes that a CSV file may have although they look like a slip, such as "NA".
  Labels kept_labels = {};
};

/// Reads a CSV file, or the one for `part` in a folder. The separator is a comma, a semicolon, a
/// tab or a bar. Lines above the header and empty rows are skipped. A folder without such a file
/// has a subfolder for each class, with one text file for each example.
LabelledTexts load_texts(const Path& path, Part part, const TextOptions& options = {});

/// Whether `path` is for `load_texts`: a folder, or a .csv or .tsv file, gzipped or not. Any other
/// file is plain text.
bool holds_labelled_texts(const Path& path);

}  // namespace wick::data
