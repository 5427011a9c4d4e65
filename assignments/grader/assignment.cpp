#include "assignments/grader/assignment.h"

#include <strings.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "kernels/runtime/error.h"

namespace wick::classroom {

namespace fs = std::filesystem;
constexpr int64_t kLargestFile = 1 << 20;

std::vector<Path> entries_of(const Path& folder) {
  check(fs::is_directory(folder), "there is no folder {}", folder.string());
  std::vector<Path> entries;
  for (const Path& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.filename();
    if (!name.starts_with('.') && name != "__MACOSX") entries.push_back(entry);
  }
  std::ranges::sort(entries);
  return entries;
}

std::vector<std::string> student_files(const Path& assignment) {
  std::vector<std::string> names;
  for (const Path& file : entries_of(assignment)) {
    const bool is_source = file.extension() == ".cpp" || file.extension() == ".cu";
    if (is_source && fs::exists(Path(file).replace_extension(".h")))
      names.push_back(file.filename());
  }
  check(!names.empty() && fs::exists(assignment / kVisibleTests),
        "{} is no assignment: that has {}, and a source file with a header of its name",
        assignment.string(), kVisibleTests);
  return names;
}

std::map<std::string, double> read_points(const Path& instructor) {
  const Path file = instructor / "points.json";
  try {
    std::map<std::string, double> points = nlohmann::json::parse(read_file(file, kLargestFile));
    for (const auto& [test, worth] : points)
      check(worth >= 0, "{}: \"{}\" has negative points", file.string(), test);
    return points;
  } catch (const nlohmann::json::exception& error) {
    fail("{} should give a number for each test's name: {}", file.string(), error.what());
  }
}

std::string read_submitted(const Path& submission, const std::string& name) {
  for (std::vector<Path> folders = {submission}; !folders.empty();) {
    std::vector<Path> found;
    // Links are passed over: one could lead to the solution.
    for (const Path& folder : std::exchange(folders, {})) {
      for (const Path& entry : entries_of(folder)) {
        const fs::file_status kind = fs::symlink_status(entry);
        // The library that came with a handout has files of all kinds of names.
        if (fs::is_directory(kind) && !fs::exists(entry / "checksum.txt")) folders.push_back(entry);
        if (fs::is_regular_file(kind) && strcasecmp(entry.filename().c_str(), name.c_str()) == 0)
          found.push_back(entry);
      }
    }
    if (found.size() == 1) return read_file(found[0], kLargestFile);
    if (!found.empty()) {
      fail("{} was handed in twice, as {} and as {}", name,
           found[0].lexically_relative(submission).string(),
           found[1].lexically_relative(submission).string());
    }
  }
  fail("{} was not handed in", name);
}

}  // namespace wick::classroom
