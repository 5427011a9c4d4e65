#pragma once

#include <string>

#include "tensor/files.h"

namespace wick::data {

constexpr int64_t kLongestTokenizerFile = 1 << 26;

/// The bytes of one of a tokenizer's files. Throws if a Git LFS pointer stands in its place.
std::string read_tokenizer_file(const Path& file);

}  // namespace wick::data
