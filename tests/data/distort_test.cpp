#include "data/distort.h"

#include <cmath>
#include <numbers>

#include "tests/support.h"

namespace wick::data {
namespace {

TEST_CASE("distort repeats with the seed, and treats each image differently", "[data]") {
  const Tensor images = expand(rand({1, 9, 14}), {2, 9, 14});
  manual_seed(1);
  const Tensor first = distort(images, 1);
  CHECK(distort(images, 1).to_vector() != first.to_vector());
  CHECK(slice(first, 0, 0, 1).to_vector() != slice(first, 0, 1).to_vector());
  manual_seed(1);
  CHECK_CLOSE(distort(images, 1), first, 0);

  CHECK(distort(images, 0).shares_storage(images));
  CHECK_CLOSE(distort(images, 1e-7), images);
  CHECK_CLOSE(distort(full({3, 5, 1}, -0.4), 5), full({3, 5, 1}, -0.4));  // the edge goes on
  CHECK_FAILS(distort(zeros({2, 784}), 1), "not [2, 784]");
  CHECK_FAILS(distort(images, -1), "0 or more");
}

// In a ramp, a pixel's value is its column. So the result shows where each pixel came from.
TEST_CASE("distort turns, scales and shifts by as much as it says", "[data]") {
  constexpr int kCount = 500, kHeight = 15, kWidth = 21;
  manual_seed(2);
  const Tensor ramps = expand(arange(kWidth, {DType::f32}), {kCount, kHeight, kWidth});
  const std::vector<float> columns = distort(ramps, 1).to_vector();
  double most_shift = 0, most_slant = 0, most_scale = 0;
  for (int i = 0; i < kCount; ++i) {
    const float* centre = &columns[(i * kHeight + 7) * kWidth + 10];
    const double across = centre[1] - centre[0], down = centre[kWidth] - centre[0];
    most_shift = std::max(most_shift, std::abs(centre[0] - 10.0));
    most_slant = std::max(most_slant, std::abs(down / across));
    most_scale = std::max(most_scale, across);
  }
  CHECK(std::abs(most_shift - 2) < 0.05);
  CHECK(std::abs(most_slant - (std::tan(12 * std::numbers::pi / 180) + 0.1)) < 0.03);
  CHECK(std::abs(most_scale - 1.1) < 0.01);
}

}  // namespace
}  // namespace wick::data
