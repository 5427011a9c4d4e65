#include "data/grey_image.h"

// Debian 13 has the headers of both versions, but only the first is in its library.
#if __has_include(<stb/stb_image_resize.h>)
#include <stb/stb_image_resize.h>
#define stbir_resize_uint8_linear stbir_resize_uint8
#define STBIR_1CHANNEL 1
#else
#include <stb/stb_image_resize2.h>
#endif

#include "kernels/runtime/error.h"

namespace wick::data {
namespace {

/// The brightest of each pixel and the two that are (dx, dy) before and after it.
GreyImage brightest_of_three(const GreyImage& image, int dx, int dy) {
  const int width = image.width, height = image.height;
  GreyImage result(width, height);
  for (int y = 0; y < height; ++y) {
    const uint8_t* before = image.row(std::max(y - dy, 0));
    const uint8_t* here = image.row(y);
    const uint8_t* after = image.row(std::min(y + dy, height - 1));
    uint8_t* out = &result.at(0, y);
    for (int x = 0; x < width; ++x) {
      const uint8_t others =
          std::max(before[std::max(x - dx, 0)], after[std::min(x + dx, width - 1)]);
      out[x] = std::max(here[x], others);
    }
  }
  return result;
}

}  // namespace

void Box::include(const Box& other) {
  *this = width() == 0 ? other
                       : Box{std::min(left, other.left), std::min(top, other.top),
                             std::max(right, other.right), std::max(bottom, other.bottom)};
}

Box box_around(const GreyImage& image, uint8_t grey) {
  Box box;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (image.at(x, y) >= grey) box.include({x, y, x + 1, y + 1});
    }
  }
  return box;
}

GreyImage crop(const GreyImage& image, const Box& box, uint8_t outside) {
  GreyImage result(box.width(), box.height(), outside);
  for (int y = box.top; y < box.bottom; ++y) {
    for (int x = box.left; x < box.right; ++x) {
      if (image.contains(x, y)) result.at(x - box.left, y - box.top) = image.at(x, y);
    }
  }
  return result;
}

GreyImage pad(const GreyImage& image, int margin, uint8_t outside) {
  return crop(image, {-margin, -margin, image.width + margin, image.height + margin}, outside);
}

GreyImage resize(const GreyImage& image, int width, int height) {
  if (width == image.width && height == image.height) return image;  // the filter would blur it
  GreyImage result(width, height);
  if (!stbir_resize_uint8_linear(image.pixels.data(), image.width, image.height, 0,
                                 result.pixels.data(), width, height, 0, STBIR_1CHANNEL))
    fail("there is no memory to resize {} x {} pixels", image.width, image.height);
  return result;
}

GreyImage invert(GreyImage image) {
  for (uint8_t& grey : image.pixels) grey = 255 - grey;
  return image;
}

// Three windows side by side make one that is three times as wide, so a radius of 121 takes five
// steps: 1, 3, 9, 27 and 81.
GreyImage dilate(GreyImage image, int radius) {
  for (int reached = 0; reached < radius;) {
    const int step = std::min(2 * reached + 1, radius - reached);
    image = brightest_of_three(brightest_of_three(image, step, 0), 0, step);
    reached += step;
  }
  return image;
}

GreyImage erode(const GreyImage& image, int radius) {
  return invert(dilate(invert(image), radius));
}

}  // namespace wick::data
