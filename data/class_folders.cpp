#include "data/class_folders.h"

#include <algorithm>

#include "data/text.h"
#include "kernels/runtime/error.h"
#include "report/characters.h"

namespace wick::data {
namespace {

namespace fs = std::filesystem;

std::string name_of(const Path& path) { return lowercase(path.filename().string()); }

Path unpacked(std::string_view name) {
  return name.ends_with(".gz") ? name.substr(0, name.size() - 3) : name;
}

std::vector<Path> subfolders(const Path& folder) {
  std::vector<Path> entries = list_folder(folder);
  std::erase_if(entries, [](const Path& entry) { return !fs::is_directory(entry); });
  return entries;
}

std::vector<Path> list_examples(const Path& class_folder, const ExampleKind& kind) {
  std::vector<Path> files = list_folder(class_folder);
  std::erase_if(files, [](const Path& file) { return unpacked(name_of(file)).stem() == "readme"; });
  check(!files.empty(), "the class folder {} has no {}s: fill it or remove it",
        class_folder.string(), kind.noun);
  for (const Path& file : files) {
    check(!fs::is_directory(file),
          "{} is a folder, where a {} should be: --data needs the folder whose subfolders are "
          "the classes, or 'train' and 'test'",
          file.string(), kind.noun);
    check(kind.fits(file), "{} is not {}, and a class folder may hold only those", file.string(),
          kind.format);
  }
  return files;
}

}  // namespace

bool is_text(const Path& file) {
  const Path extension = unpacked(name_of(file)).extension();
  return fs::is_regular_file(file) && (extension == ".txt" || extension.empty());
}

bool is_table(std::string_view name) {
  const Path extension = unpacked(name).extension();
  return extension == ".csv" || extension == ".tsv";
}

bool has_table(const Path& folder) {
  return std::ranges::any_of(list_folder(folder), [](const Path& file) {
    return is_table(name_of(file)) && fs::is_regular_file(file);
  });
}

Path find_part(const Path& folder, Part part) {
  const std::vector<Path> inner = subfolders(folder);
  bool has_other_part = false;
  for (const Path& subfolder : inner) {
    if (part_of_folder(subfolder) == part) return find_part(subfolder, part);
    has_other_part |= part_of_folder(subfolder).has_value();
  }
  if (has_table(folder)) return folder;
  check(!has_other_part, "{} has no folder for the part '{}'", folder.string(), to_string(part));

  const bool only_wraps =
      inner.size() == 1 && (has_table(inner[0]) || !subfolders(inner[0]).empty());
  return only_wraps ? find_part(inner[0], part) : folder;
}

std::vector<ExampleFile> list_class_folders(const Path& folder, const ExampleKind& kind) {
  std::vector<ExampleFile> files;
  for (const Path& subfolder : subfolders(folder)) {
    if (name_of(subfolder) == "unsup") continue;  // IMDB's reviews that have no label
    const std::string label(trim(subfolder.filename().native()));
    check(report::valid_utf8(label) == label && !label.empty(),
          "the name of the class folder '{}' is blank or not UTF-8: rename it",
          report::escaped(subfolder.string()));
    for (Path& file : list_examples(subfolder, kind)) files.push_back({std::move(file), label});
  }
  return files;
}

}  // namespace wick::data
