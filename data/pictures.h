#pragma once

#include <string>
#include <vector>

#include "data/sources.h"
#include "tensor/tensor.h"

// Photos and drawings in JPEG, PNG, BMP or GIF files, as inputs for a model.
namespace wick::data {

enum class Framing {
  digit,  ///< find the one digit, and prepare it as MNIST's were
  whole,  ///< only make the picture grey and resize it
};

std::string to_string(Framing framing);

constexpr int64_t kPictureSide = 28;

/// u8 [28, 28]. An error names the file.
Tensor load_picture(const Path& path, Framing framing);

struct LabelledPictures {
  Tensor pixels;                    ///< u8 [pictures, 28, 28]
  std::vector<std::string> labels;  ///< the name of each picture's folder
};

/// The pictures of `part` in a folder that has a subfolder for each class, sorted by their paths.
LabelledPictures load_pictures(const Path& folder, Part part, Framing framing);

/// Whether `folder` is for `load_pictures`. One with IDX files is for `load_images`.
bool holds_pictures(const Path& folder, Part part);

}  // namespace wick::data
