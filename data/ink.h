#pragma once

#include "data/grey_image.h"

namespace wick::data {

/// From this grey on, a pixel of `find_ink` is surely ink. Below it are soft edges and noise.
constexpr uint8_t kSurelyInk = 90;

/// What was written in a picture, as white on black, whatever the colours and the light were. A
/// blank page comes out black. The paper is taken to go on for `margin` pixels beyond each edge.
GreyImage find_ink(const GreyImage& picture, int margin = 0);

}  // namespace wick::data
