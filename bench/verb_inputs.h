#pragma once

#include "tensor/files.h"

namespace wick::bench {

/// Writes into `folder`, each `scale` times over:
///
///   digits/       MNIST's images and labels, for training and for testing
///   reviews.csv   2,500 of the reviews, and the same texts as plain.txt
///   texts/        100 of them, in a file each
///   batch         1,000 random images, for `wick forward`
void write_verb_inputs(const Path& folder, const Path& reviews, int scale);

}  // namespace wick::bench
