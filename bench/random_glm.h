#pragma once

#include "tensor/files.h"

namespace wick::bench {

/// Writes a folder with ChatGLM3-6B's config, names and sizes, and random f16 weights: 1.07 GB, and
/// 0.41 GB for each of its `layers`. Its tokenizer knows only the 256 bytes.
void write_random_glm(const Path& folder, int64_t layers = 28);

}  // namespace wick::bench
