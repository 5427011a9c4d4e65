#include "data/distort.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/runtime/cpu/parallel.h"
#include "tensor/map.h"
#include "tensor/random.h"

namespace wick::data {
namespace {

constexpr float kMostAngle = 12 * std::numbers::pi / 180;
constexpr float kMostShear = 0.1;
constexpr float kMostScale = 0.1;
constexpr float kMostShift = 2;
constexpr int kDraws = 5;  // random numbers for each image

/// Where a pixel of the result comes from, with both places measured from the image's centre:
/// (x, y) comes from (xx x + xy y + shift_x, yx x + yy y + shift_y).
struct Warp {
  float xx, xy, shift_x;
  float yx, yy, shift_y;
};

Warp random_warp(const float* draws, float strength) {
  const auto up_to = [&](float most) { return (2 * *draws++ - 1) * most * strength; };
  const float angle = up_to(kMostAngle);
  const float shear = up_to(kMostShear);
  const float scale = std::exp(up_to(kMostScale));
  const float cosine = scale * std::cos(angle), sine = scale * std::sin(angle);
  return {cosine, shear * cosine - sine, up_to(kMostShift),
          sine,   shear * sine + cosine, up_to(kMostShift)};
}

float mix(float a, float b, float share_of_b) { return a + (b - a) * share_of_b; }

// A place falls between four pixels, which are mixed by how near they are.
void warp_image(float* out, const float* in, int height, int width, Warp warp) {
  const float last_x = width - 1, last_y = height - 1;
  const float centre_x = last_x / 2, centre_y = last_y / 2;
  for (int row = 0; row < height; ++row) {
    const float y = row - centre_y;
    const float start_x = warp.xy * y + warp.shift_x + centre_x - warp.xx * centre_x;
    const float start_y = warp.yy * y + warp.shift_y + centre_y - warp.yx * centre_x;
    for (int column = 0; column < width; ++column) {
      const float from_x = std::min(last_x, std::max(0.0F, start_x + warp.xx * column));
      const float from_y = std::min(last_y, std::max(0.0F, start_y + warp.yx * column));
      const int left = static_cast<int>(from_x), right = std::min(left + 1, width - 1);
      const int top = static_cast<int>(from_y), bottom = std::min(top + 1, height - 1);
      const float upper = mix(in[top * width + left], in[top * width + right], from_x - left);
      const float lower = mix(in[bottom * width + left], in[bottom * width + right], from_x - left);
      out[row * width + column] = mix(upper, lower, from_y - top);
    }
  }
}

}  // namespace

Tensor distort(const Tensor& images, double strength) {
  check(std::isfinite(strength) && strength >= 0, "distort: the strength must be 0 or more, not {}",
        strength);
  if (strength == 0) return images;
  check_dtype("distort", "images", images, DType::f32);
  check(images.rank() == 3 && images.device() == Device::cpu,
        "distort: needs [images, height, width] on cpu, not {} on {}", images.shape(),
        images.device());

  const int64_t count = images.size(0), height = images.size(1), width = images.size(2);
  const int64_t area = height * width;
  const std::vector<float> draws = rand({count, kDraws}).to_vector();
  const Tensor source = raw::contiguous(images);
  Tensor result = Tensor::empty(images.shape());
  const auto* in = source.data<float>();
  auto* out = result.mutable_data<float>();
  kernels::cpu::parallel_for(count, 8 * area, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const Warp warp = random_warp(&draws[i * kDraws], static_cast<float>(strength));
      warp_image(out + i * area, in + i * area, height, width, warp);
    }
  });
  return result;
}

}  // namespace wick::data
