#pragma once

#include <map>
#include <string>
#include <vector>

#include "tensor/files.h"

namespace wick::classroom {

constexpr const char* kVisibleTests = "visible_test.cpp";
constexpr const char* kHiddenTests = "hidden_test.cpp";

/// What is directly in a folder, in the order of the names, without those that start with a dot.
std::vector<Path> entries_of(const Path& folder);

/// The names of the files that a student writes: each .cpp or .cu file beside a header of its name.
std::vector<std::string> student_files(const Path& assignment);

/// The points of each test, from `points.json`.
std::map<std::string, double> read_points(const Path& instructor);

/// The text of the file `name` in a submission, in any letter case and however deep the folders
/// that it was packed in. Throws if it is not there, or there twice at the same depth.
std::string read_submitted(const Path& submission, const std::string& name);

}  // namespace wick::classroom
