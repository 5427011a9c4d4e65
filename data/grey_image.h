#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

// A picture in memory, and the few things that are done to one.
namespace wick::data {

/// Pixels row by row, from 0 for black to 255 for white.
struct GreyImage {
  GreyImage(int width, int height, uint8_t grey = 0)
      : width(width), height(height), pixels(int64_t{width} * height, grey) {}

  uint8_t& at(int x, int y) { return pixels[y * width + x]; }
  uint8_t at(int x, int y) const { return pixels[y * width + x]; }
  const uint8_t* row(int y) const { return &pixels[y * width]; }
  bool contains(int x, int y) const { return x >= 0 && x < width && y >= 0 && y < height; }
  int longer_side() const { return std::max(width, height); }

  int width, height;
  std::vector<uint8_t> pixels;
};

/// The columns from `left` and the rows from `top`, up to but without `right` and `bottom`.
struct Box {
  int left = 0, top = 0, right = 0, bottom = 0;

  int width() const { return right - left; }
  int height() const { return bottom - top; }
  int longer_side() const { return std::max(width(), height()); }

  /// Grows to hold `other` too.
  void include(const Box& other);
};

/// The smallest box around the pixels that are at least as bright as `grey`.
Box box_around(const GreyImage& image, uint8_t grey);

/// What is in `box`. Where that reaches beyond the image, the result is `outside`.
GreyImage crop(const GreyImage& image, const Box& box, uint8_t outside = 0);

/// The image in a frame of the grey `outside`. A negative `margin` takes a frame off.
GreyImage pad(const GreyImage& image, int margin, uint8_t outside = 0);

GreyImage resize(const GreyImage& image, int width, int height);

/// The negative.
GreyImage invert(GreyImage image);

/// Each pixel becomes the brightest of those up to `radius` away along both axes.
GreyImage dilate(GreyImage image, int radius);

/// Each pixel becomes the darkest of them.
GreyImage erode(const GreyImage& image, int radius);

}  // namespace wick::data
