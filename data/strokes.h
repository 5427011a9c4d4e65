#pragma once

#include "data/grey_image.h"

namespace wick::data {

/// The mean width in pixels of the white strokes in an image with a black margin.
double stroke_width(const GreyImage& ink);

/// Whether the longest stroke fills most of the image, and touches its edge.
bool is_tight_crop(const GreyImage& ink);

/// The strokes of the one digit in what `find_ink` returned, without specks, and with a narrow
/// margin. Throws if there is no digit, or more than one.
GreyImage isolate_digit(const GreyImage& ink);

}  // namespace wick::data
