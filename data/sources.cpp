#include "data/sources.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "data/text.h"
#include "kernels/runtime/error.h"

namespace wick::data {
namespace {

namespace fs = std::filesystem;

// By whole words: "imdbTest.csv" is a test set, and "testimonials.csv" is not.
std::optional<Part> part_named_in(const std::string& name) {
  std::string words = " ";
  char before = ' ';
  for (const unsigned char c : name) {
    if (std::isupper(c) != 0 && std::islower(before) != 0) words += ' ';
    words += before = std::isalpha(c) != 0 ? static_cast<char>(c) : ' ';
  }
  words = lowercase(words) + ' ';
  const auto has = [&](const char* word) {
    return words.find(fmt::format(" {} ", word)) != std::string::npos;
  };
  if (has("train") || has("training")) return Part::train;
  if (has("test") || has("testing") || lowercase(name).find("t10k") != std::string::npos)
    return Part::test;
  return {};
}

bool is_clutter(const Path& path) {
  const std::string name = lowercase(path.filename().string());
  const bool is_packed_copy =
      name.ends_with(".gz") && fs::is_regular_file(path.parent_path() / path.stem());
  return is_packed_copy || name.starts_with('.') || name.ends_with('~') || name == "__macosx" ||
         name == "thumbs.db" || name == "desktop.ini" || name.ends_with(":zone.identifier");
}

}  // namespace

std::string to_string(Part part) { return part == Part::train ? "train" : "test"; }

Path download_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache != '\0') return Path(cache) / "wick";
  const char* home = std::getenv("HOME");
  if (home == nullptr) fail("there is no folder for downloads: set HOME or XDG_CACHE_HOME");
  return Path(home) / ".cache/wick";
}

std::vector<Path> list_folder(const Path& folder) {
  std::error_code error;
  std::vector<Path> entries(fs::directory_iterator(folder, error), fs::directory_iterator{});
  check(!error, "cannot open {}: {}", folder.string(), error.message());
  std::erase_if(entries, is_clutter);
  std::sort(entries.begin(), entries.end());
  return entries;
}

std::optional<Part> part_of_folder(const Path& folder) {
  const std::string name = lowercase(folder.filename().string());
  if (name == "train" || name == "training") return Part::train;
  if (name == "test" || name == "testing") return Part::test;
  return {};
}

Path find_file(const Path& folder, Part part, std::string_view what,
               const std::function<bool(std::string_view)>& fits) {
  check(fs::is_directory(folder), "there is no folder {}", folder.string());
  const std::string part_name = to_string(part);
  std::vector<Path> named;
  std::vector<Path> unnamed;
  bool has_parts = false;
  for (const Path& entry : list_folder(folder)) {
    if (fs::is_directory(entry) && part_of_folder(entry) == part)
      return find_file(entry, part, what, fits);
    if (!fs::is_regular_file(entry) || !fits(lowercase(entry.filename().string()))) continue;
    const std::optional<Part> its_part = part_named_in(entry.filename());
    has_parts |= its_part.has_value();
    if (its_part == part) named.push_back(entry);
    if (!its_part) unnamed.push_back(entry);
  }

  const std::vector<Path>& found = has_parts ? named : unnamed;
  check(!found.empty(), "{} has no {} for the part '{}'", folder.string(), what, part_name);
  check(found.size() == 1, "{} has more than one {} for the part '{}': {} and {}", folder.string(),
        what, part_name, found.front().filename().string(), found.back().filename().string());
  return found.front();
}

Reader::Reader(Path path) : path_(std::move(path)), file_(gzopen(path_.c_str(), "rb")) {
  if (file_ == nullptr) fail("cannot open {}: {}", path_.string(), std::strerror(errno));
  gzbuffer(file_, 1 << 17);
}

Reader::~Reader() { gzclose(file_); }

double Reader::most_bytes() const {
  constexpr double kBestRatio = 1032;  // of deflate, which is gzip's method
  if (!fs::is_regular_file(path_)) return INFINITY;
  return static_cast<double>(fs::file_size(path_)) * (gzdirect(file_) != 0 ? 1 : kBestRatio);
}

int64_t Reader::read(void* to, int64_t bytes) {
  const size_t count = gzfread(to, 1, bytes, file_);
  int status = Z_OK;
  const char* reason = gzerror(file_, &status);  // it starts with the path
  check(status == Z_OK, "cannot read {}", reason);
  return static_cast<int64_t>(count);
}

std::string Reader::read_all(int64_t limit) {
  const auto check_size = [&](uintmax_t bytes) {
    check(bytes <= static_cast<uintmax_t>(limit), "{} holds more than the limit of {} MiB",
          path_.string(), limit >> 20);
  };
  if (fs::is_regular_file(path_)) check_size(fs::file_size(path_));

  std::string content;
  std::array<char, 1 << 16> piece;
  while (const int64_t count = read(piece.data(), std::ssize(piece))) {
    check_size(content.size() + count);
    content.append(piece.data(), count);
  }
  return content;
}

}  // namespace wick::data
