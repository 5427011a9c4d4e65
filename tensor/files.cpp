#include "tensor/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "kernels/runtime/error.h"

namespace wick {
namespace {

namespace fs = std::filesystem;

const std::string kStagingPrefix = ".wick-partial-";

/// A folder's lock, if no one else has it. The system lets go of it when the process ends.
class Lock {
 public:
  explicit Lock(const Path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)),
        is_held_(descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {}
  ~Lock() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  bool is_held() const { return is_held_; }

 private:
  int descriptor_;
  bool is_held_;
};

/// Where `path` is written to: absolute, past any links, and without a slash at its end.
Path target_of(const Path& path) {
  const Path target = fs::weakly_canonical(fs::absolute(path));
  return target.has_filename() ? target : target.parent_path();
}

/// A new folder beside `neighbour`, and so on the same disk, removed with all that is left in it.
class Staging {
 public:
  explicit Staging(const Path& neighbour) {
    std::string name = neighbour.parent_path() / (kStagingPrefix + "XXXXXX");
    if (mkdtemp(name.data()) == nullptr)
      fail("cannot write {}: {}", neighbour.string(), std::strerror(errno));
    path_ = name;
    lock_.emplace(path_);
  }
  ~Staging() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  const Path& path() const { return path_; }

 private:
  Path path_;
  std::optional<Lock> lock_;
};

// rename() replaces a file in one step, but not a folder. Linux can swap two folders; on a file
// system that cannot, the old one steps aside under a name that a crash would leave in sight.
void replace_folder(const Path& fresh, const Path& old) {
  fs::permissions(fresh, fs::status(old).permissions());
  if (renameat2(AT_FDCWD, fresh.c_str(), AT_FDCWD, old.c_str(), RENAME_EXCHANGE) == 0) return;
  const Path aside = fmt::format("{}.replaced-{}", old.string(), getpid());
  fs::rename(old, aside);
  fs::rename(fresh, old);
  fs::remove_all(aside);
}

}  // namespace

__attribute__((weak)) const char* root_at_build_time() { return WICK_ROOT; }

Path source_root() {
  if (const char* chosen = std::getenv("WICK_ROOT")) return chosen;
  const Path program = std::filesystem::read_symlink("/proc/self/exe");
  const Path installed = program.parent_path().parent_path() / "share/wick";
  return std::filesystem::exists(installed) ? installed : root_at_build_time();
}

File::File(Path path, const char* mode) : path_(std::move(path)) {
  std::error_code ignored;
  check(!fs::is_directory(path_, ignored), "{} is a folder, not a file", path_.string());
  check(!fs::is_fifo(path_, ignored), "{} is a pipe, not a file: save its content first",
        path_.string());
  file_ = std::fopen(path_.c_str(), mode);
  if (file_ == nullptr) fail_to("open");
}

File::~File() { std::fclose(file_); }

int64_t File::size() const {
  struct stat status {};
  if (fstat(fileno(file_), &status) != 0) fail_to("read");
  return status.st_size;
}

void File::read(int64_t position, void* to, int64_t bytes) {
  for (int64_t done = 0; done < bytes;) {
    const ssize_t count =
        pread(fileno(file_), static_cast<char*>(to) + done, bytes - done, position + done);
    if (count < 0) fail_to("read");
    check(count > 0, "{} ends too early", path_.string());
    done += count;
  }
}

void File::write(const void* from, int64_t bytes) {
  if (bytes > 0 && std::fwrite(from, 1, bytes, file_) != static_cast<size_t>(bytes))
    fail_to("write");
}

void File::write_at(int64_t position, const void* from, int64_t bytes) {
  for (int64_t done = 0; done < bytes;) {
    const ssize_t count =
        pwrite(fileno(file_), static_cast<const char*>(from) + done, bytes - done, position + done);
    if (count <= 0) fail_to("write");
    done += count;
  }
}

void File::copy_from(const File& source) {
  const int from = fileno(source.file_);
  const int64_t bytes = source.size();
  for (off_t done = 0; done < bytes;) {
    // The first call lets the two files share blocks where the file system can do that, but it
    // refuses to go from one file system to another.
    ssize_t count = copy_file_range(from, &done, fileno(file_), nullptr, bytes - done, 0);
    if (count <= 0) count = sendfile(fileno(file_), from, &done, bytes - done);
    if (count < 0) fail_to("write");
    check(count > 0, "{} ends too early", source.path_.string());
  }
}

std::shared_ptr<void> File::map(int64_t position, int64_t bytes) const {
  // Touching a page past the end of the file would kill the program.
  check(position + bytes <= size(), "{} ends too early", path_.string());
  const int64_t lead = position % sysconf(_SC_PAGESIZE);  // a mapping starts with a whole page
  // Without MAP_NORESERVE, the system would count every page as memory that we are going to write.
  void* pages = mmap(nullptr, lead + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                     fileno(file_), position - lead);
  if (pages == MAP_FAILED) fail_to("map");
  return {static_cast<char*>(pages) + lead, [=](void*) { munmap(pages, lead + bytes); }};
}

void File::sync() {
  if (std::fflush(file_) != 0 || fsync(fileno(file_)) != 0) fail_to("write");
}

void File::fail_to(std::string_view action) const {
  const char* reason = std::strerror(errno);
  fail("cannot {} {}: {}", action, path_.string(), reason);
}

std::string read_file(const Path& path, int64_t limit) {
  File file(path, "rb");
  check(file.size() <= limit, "{} has {} bytes, and the limit is {}", path.string(), file.size(),
        limit);
  std::string content(file.size(), '\0');
  file.read(0, content.data(), std::ssize(content));
  return content;
}

bool is_lfs_pointer(std::string_view start) { return start.starts_with("version https://git-lfs"); }

void write_file(const Path& path, std::string_view content) {
  write_atomically(path, [&](const Path& temporary) {
    File file(temporary, "wb");
    file.write(content.data(), std::ssize(content));
    file.sync();
  });
}

bool is_abandoned_write(const Path& path) {
  return path.filename().string().starts_with(kStagingPrefix);
}

void remove_abandoned_writes_beside(const Path& path) {
  std::error_code ignored;
  for (const Path& entry : fs::directory_iterator(target_of(path).parent_path(), ignored)) {
    // An empty one may be so new that its writer has not locked it yet.
    if (is_abandoned_write(entry) && !fs::is_empty(entry, ignored) && Lock(entry).is_held())
      fs::remove_all(entry, ignored);
  }
}

void write_atomically(const Path& path, const std::function<void(const Path&)>& write) {
  const Path target = target_of(path);
  check(!fs::is_other(target), "cannot write {}: it is neither a file nor a folder", path.string());
  fs::create_directories(target.parent_path());

  const Staging staging(target);
  const Path temporary = staging.path() / target.filename();
  write(temporary);
  if (fs::is_directory(temporary) && fs::is_directory(target))
    return replace_folder(temporary, target);
  std::error_code error;
  fs::rename(temporary, target, error);
  check(!error, "cannot write {}: {}", path.string(), error.message());
}

}  // namespace wick
