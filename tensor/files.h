#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

// Reading and writing bytes. Every error names the file and the system's reason.
namespace wick {

using Path = std::filesystem::path;

/// The folder with wick's own files, such as the bundled digits: the install's share/wick, or else
/// the checkout that it was built from. The environment variable WICK_ROOT can name another.
Path source_root();

/// An open file.
class File {
 public:
  /// `mode` is that of fopen.
  File(Path path, const char* mode);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  const Path& path() const { return path_; }
  int64_t size() const;
  void read(int64_t position, void* to, int64_t bytes);
  void write(const void* from, int64_t bytes);

  /// Replaces bytes of a file that is open for update, without the buffer that `write` has.
  void write_at(int64_t position, const void* from, int64_t bytes);

  /// Fills this empty file with all of `source`. The bytes do not pass through the program.
  void copy_from(const File& source);

  /// Shows these bytes in memory for as long as the pointer has an owner. A page is read when it
  /// is first touched, and becomes a private copy when it is first written to.
  std::shared_ptr<void> map(int64_t position, int64_t bytes) const;

  /// Returns once all that was written is on the disk.
  void sync();

 private:
  [[noreturn]] void fail_to(std::string_view action) const;

  Path path_;
  std::FILE* file_;
};

/// The whole file. One of over `limit` bytes is refused before it is read.
std::string read_file(const Path& path, int64_t limit);

/// Whether a file that starts so is the stub that Git LFS leaves in the place of a large one.
bool is_lfs_pointer(std::string_view start);

/// Writes the whole file, or leaves what was there. Folders on the way are made.
void write_file(const Path& path, std::string_view content);

/// Has `write` make a file or a folder under a temporary name, and then renames it to `path`.
/// Whenever the program fails or is killed, `path` is either what it was or complete.
void write_atomically(const Path& path, const std::function<void(const Path&)>& write);

/// Whether this is what such a write leaves behind if it is killed.
bool is_abandoned_write(const Path& path);

/// Removes those from the folder that `path` is in. A write that is still going on is left alone.
void remove_abandoned_writes_beside(const Path& path);

}  // namespace wick
