#include "data/ink.h"

namespace wick::data {
namespace {

// How much darker than the paper a mark is, from 0 to 255.
constexpr int kFaintestInk = 20;   // what is fainter is the paper's own pattern
constexpr int kPlainestInk = 120;  // what is darker is ink, however noisy the paper

/// The grey that this `share` of the values are below.
int quantile(std::vector<uint8_t> greys, double share) {
  const auto place = greys.begin() + static_cast<int64_t>(share * std::ssize(greys));
  std::ranges::nth_element(greys, place);
  return *place;
}

// The picture without its dark strokes. Dilating wipes out all that is dark and narrower than the
// window, and eroding puts the rest, such as the edge of a shadow, back in its place. The black
// frame keeps what is dark and runs out of the picture, such as a dim corner.
GreyImage bare_paper(const GreyImage& picture) {
  const int radius = picture.longer_side() / 6 + 1;
  return pad(erode(dilate(pad(picture, radius), radius), radius), -radius);
}

/// How much darker each pixel is than the paper around it.
GreyImage darkness(const GreyImage& picture) {
  GreyImage result = bare_paper(picture);
  for (size_t i = 0; i < result.pixels.size(); ++i) result.pixels[i] -= picture.pixels[i];
  return result;
}

// A dark 0 on white could also be a white spot in a dark ring. But ink is the rarer of the two, so
// it differs more from a blurred picture. The squares let a thin stroke outvote a wide, faint
// patch.
bool has_dark_ink(const GreyImage& picture) {
  const GreyImage blurred = resize(resize(picture, 4, 4), picture.width, picture.height);
  const GreyImage dark_marks = darkness(picture), light_marks = darkness(invert(picture));
  int64_t votes = 0;
  for (size_t i = 0; i < picture.pixels.size(); ++i) {
    const int64_t rarity = picture.pixels[i] - blurred.pixels[i];
    const int dark = dark_marks.pixels[i], light = light_marks.pixels[i];
    votes += rarity * rarity * (dark * dark - light * light);
  }
  return votes > 0;
}

// Makes the paper black and the ink white. Even in a tight crop, the faintest quarter of the
// pixels is paper. Its quantiles at 5% and 25% lie one standard deviation of the noise apart.
GreyImage stretch_contrast(GreyImage marks) {
  const int quartile = quantile(marks.pixels, 0.25);
  const int noise = quartile - quantile(marks.pixels, 0.05);
  const int paper = std::min(quartile + noise, kPlainestInk - kFaintestInk);
  const int faintest = std::min(paper + std::max(7 * noise, kFaintestInk), kPlainestInk);

  std::vector<uint8_t> inked = marks.pixels;
  std::erase_if(inked, [&](int grey) { return grey < faintest; });
  if (inked.empty()) return {marks.width, marks.height};

  const int white = quantile(inked, 0.85);
  const int black = std::min(paper + 2 * noise, (paper + white) / 2);
  for (uint8_t& grey : marks.pixels)
    grey = std::clamp(255 * (grey - black) / (white - black), 0, 255);
  return marks;
}

uint8_t grey_of_edge(const GreyImage& picture) {
  std::vector<uint8_t> edge;
  for (int x = 0; x < picture.width; ++x)
    edge.insert(edge.end(), {picture.at(x, 0), picture.at(x, picture.height - 1)});
  for (int y = 0; y < picture.height; ++y)
    edge.insert(edge.end(), {picture.at(0, y), picture.at(picture.width - 1, y)});
  return quantile(edge, 0.5);
}

}  // namespace

GreyImage find_ink(const GreyImage& picture, int margin) {
  const GreyImage page = pad(picture, margin, grey_of_edge(picture));
  const GreyImage marks = darkness(has_dark_ink(page) ? page : invert(page));
  return stretch_contrast(pad(marks, -margin));
}

}  // namespace wick::data
