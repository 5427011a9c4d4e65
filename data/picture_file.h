#pragma once

#include <string_view>

#include "data/grey_image.h"

namespace wick::data {

/// The limits of a picture. The largest phone cameras have 200 million pixels.
constexpr int64_t kMostPictureBytes = int64_t{256} << 20;
constexpr int64_t kMostPicturePixels = 250'000'000;

/// The picture in the bytes of a JPEG, PNG, BMP or GIF file: grey, upright, opaque, and shrunk if a
/// side is over `longest_side`.
GreyImage decode_picture(std::string_view bytes, int longest_side);

}  // namespace wick::data
