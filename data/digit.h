#pragma once

#include "data/grey_image.h"

namespace wick::data {

/// The digit in a picture, as MNIST would have it: 28 x 28, white on black, fitted to 20 x 20 and
/// centred by its mass. Throws if there is no digit, or more than one.
GreyImage prepare_digit(const GreyImage& picture);

}  // namespace wick::data
