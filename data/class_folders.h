#pragma once

#include <string>
#include <vector>

#include "data/sources.h"

// Examples that are kept one to a file, in a folder for each class: aclImdb/train/pos/0_9.txt.
namespace wick::data {

/// Whether a file's name, in lower case, ends in .csv or .tsv, perhaps with .gz after it.
bool is_table(std::string_view name);

/// Whether there is such a file right in `folder`.
bool has_table(const Path& folder);

/// Goes down from `folder` to where the tables or the class folders of `part` are: into a subfolder
/// "train" or "test", and through a folder that only wraps another, as unpacking an archive leaves.
Path find_part(const Path& folder, Part part);

/// What the files in class folders are.
struct ExampleKind {
  const char* noun;    ///< for errors: "text"
  const char* format;  ///< for errors: "a .txt file"
  bool (*fits)(const Path& file);
};

/// Whether `file` ends in .txt or has no extension, perhaps with .gz after it.
bool is_text(const Path& file);

struct ExampleFile {
  Path path;
  std::string label;  ///< the name of its folder
};

/// The files in the subfolders of `folder`, sorted by name. Files beside those are no examples.
std::vector<ExampleFile> list_class_folders(const Path& folder, const ExampleKind& kind);

}  // namespace wick::data
