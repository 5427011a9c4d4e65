#include "data/digit.h"

#include <cmath>

#include "data/ink.h"
#include "data/strokes.h"

namespace wick::data {
namespace {

// MNIST's measures, in its pixels.
constexpr int kFrameSide = 28;
constexpr int kDigitSide = 20;
constexpr double kStrokeWidth = 2.1;

int rounded(double value) { return static_cast<int>(std::lround(value)); }

// Shrunk to 20 pixels, a ballpoint's line would all but vanish. Dilating adds the same to the
// strokes and to the digit, so we solve (width + added) / (size + added) = share.
GreyImage thicken(const GreyImage& digit) {
  const double share = kStrokeWidth / kDigitSide;
  const int size = box_around(digit, kSurelyInk).longer_side();
  const double added = (share * size - stroke_width(digit)) / (1 - share);
  const int radius = std::max(0, rounded(added / 2));
  return dilate(pad(digit, radius), radius);
}

GreyImage fit_and_centre(const GreyImage& digit) {
  double mass = 0, moment_x = 0, moment_y = 0;
  for (int y = 0; y < digit.height; ++y) {
    for (int x = 0; x < digit.width; ++x) {
      mass += digit.at(x, y);
      moment_x += digit.at(x, y) * (x + 0.5);
      moment_y += digit.at(x, y) * (y + 0.5);
    }
  }

  // A digit that fits already, but for its soft edges, would only be blurred by resizing.
  const int size = box_around(digit, kSurelyInk).longer_side();
  const bool fits = size >= kDigitSide - 2 && size <= kDigitSide;
  const double scale = fits ? 1 : static_cast<double>(size) / kDigitSide;

  // MNIST has the centre of mass in the middle of pixel (14, 14).
  const int left = rounded(moment_x / mass - 14.5 * scale);
  const int top = rounded(moment_y / mass - 14.5 * scale);
  const int side = rounded(kFrameSide * scale);
  return resize(crop(digit, {left, top, left + side, top + side}), kFrameSide, kFrameSide);
}

}  // namespace

GreyImage prepare_digit(const GreyImage& picture) {
  GreyImage ink = find_ink(picture);
  // In a tight crop, a stroke along the edge passes for a shadow, until there is paper around it.
  if (is_tight_crop(ink)) ink = find_ink(picture, picture.longer_side() / 4);
  return fit_and_centre(thicken(isolate_digit(ink)));
}

}  // namespace wick::data
