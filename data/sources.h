#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensor/files.h"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name

// Finding a data set's files and reading them, gzipped or not.
namespace wick::data {

enum class Part { train, test };

std::string to_string(Part part);

/// Where `./run download NAME` puts its folder NAME: wick/ in $XDG_CACHE_HOME, or else in ~/.cache.
Path download_folder();

/// What is in `folder`, sorted by name. Left out are hidden files, those that systems and editors
/// add on their own, and x.gz beside x.
std::vector<Path> list_folder(const Path& folder);

/// The part that a folder is named for: "train" or "training", "test" or "testing".
std::optional<Part> part_of_folder(const Path& folder);

/// The one file in `folder` for `part` whose lower-cased name passes `fits`. A part is a subfolder
/// "train" or "test", or is in the names: "train", and "test" or "t10k". A lone file whose name
/// says neither serves both. `what` describes the file in errors.
Path find_file(const Path& folder, Part part, std::string_view what,
               const std::function<bool(std::string_view)>& fits);

/// Reads a file from front to back, and unpacks it on the way if it is gzipped.
class Reader {
 public:
  explicit Reader(Path path);
  ~Reader();
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  /// No more than this can come out of the file, whatever its content claims.
  double most_bytes() const;

  /// Returns how many bytes it read, which is under `bytes` only at the end.
  int64_t read(void* to, int64_t bytes);

  /// All that is left. Throws if that is more than `limit` bytes.
  std::string read_all(int64_t limit);

 private:
  Path path_;
  gzFile_s* file_;
};

}  // namespace wick::data
