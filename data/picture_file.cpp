#include "data/picture_file.h"

#include <libexif/exif-data.h>
#include <stb/stb_image.h>

#include <cmath>
#include <memory>
#include <span>

#include "kernels/runtime/error.h"

namespace wick::data {
namespace {

struct Pixel {
  uint8_t grey, alpha;
};

const uint8_t* unsigned_data(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.data());
}

// By the first bytes, since a name can be wrong: phones and browsers save all kinds as .jpg.
void check_format(std::string_view bytes) {
  const auto has = [&](size_t place, std::string_view mark) {
    return bytes.size() >= place && bytes.substr(place).starts_with(mark);
  };
  const auto refuse_if = [](bool found, const char* format) {
    check(!found, "it is in the format {}, which wick cannot read: save it as JPEG or PNG", format);
  };
  refuse_if(has(4, "ftypavi"), "AVIF");
  refuse_if(has(4, "ftyphe") || has(4, "ftypmif1") || has(4, "ftypmsf1"), "HEIC");
  refuse_if(has(0, "RIFF") && has(8, "WEBP"), "WebP");
  refuse_if(has(0, "II*") || (has(0, "MM") && has(3, "*")), "TIFF");
  check(!bytes.empty(), "it is empty");
  check(has(0, "\xFF\xD8") || has(0, "\x89PNG") || has(0, "BM") || has(0, "GIF8"),
        "it is not a JPEG, PNG, BMP or GIF picture");
}

/// Hands bytes to stb_image, which by itself would make up the missing part of some files.
struct Feed {
  std::string_view rest;
  bool ran_out = false;

  static int read(void* self, char* to, int wanted) {
    auto& feed = *static_cast<Feed*>(self);
    feed.ran_out |= feed.rest.empty();
    const auto count = static_cast<int>(feed.rest.copy(to, wanted));
    skip(self, count);
    return count;
  }
  static void skip(void* self, int count) {
    std::string_view& rest = static_cast<Feed*>(self)->rest;
    rest.remove_prefix(std::min<size_t>(count, rest.size()));
  }
  static int at_end(void* self) { return static_cast<Feed*>(self)->rest.empty() ? 1 : 0; }
};

// The grey to put behind a transparent picture. If little of it shows, that is ink, and needs the
// opposite. If nearly all does, that is paper, as in a screenshot with round corners.
int ground_for(std::span<const Pixel> pixels) {
  int64_t light = 0, cover = 0;
  for (const auto [grey, alpha] : pixels) {
    light += grey * alpha;
    cover += alpha;
  }
  const auto mean_grey = static_cast<int>(light / std::max<int64_t>(cover, 1));
  if (cover > 0.8 * 255 * std::ssize(pixels)) return mean_grey;
  return mean_grey < 128 ? 255 : 0;
}

GreyImage decode(std::string_view bytes) {
  int width = 0, height = 0, channels = 0;
  check(stbi_info_from_memory(unsigned_data(bytes), static_cast<int>(bytes.size()), &width, &height,
                              &channels) != 0,
        "its header is damaged, cut off, or of a kind or size that wick cannot read");
  const int64_t count = std::abs(int64_t{width} * height);  // a BMP's height may be negative
  check(count > 0 && count <= kMostPicturePixels,
        "it has {} x {} pixels, and the limit is {} million", width, height,
        kMostPicturePixels / 1'000'000);
  constexpr int64_t kMostPixelsPerByte = 10'000;  // a blank PNG of one bit has about 8,000
  check(count <= kMostPixelsPerByte * std::ssize(bytes),
        "it is cut off: {} bytes cannot hold {} x {} pixels", bytes.size(), width, height);

  Feed feed{bytes};
  const stbi_io_callbacks callbacks{Feed::read, Feed::skip, Feed::at_end};
  const std::unique_ptr<void, decltype(&stbi_image_free)> decoded(
      stbi_load_from_callbacks(&callbacks, &feed, &width, &height, &channels, sizeof(Pixel)),
      stbi_image_free);
  check(decoded != nullptr && !feed.ran_out, "it is damaged or cut off: copy or save it again");

  const std::span pixels(static_cast<const Pixel*>(decoded.get()), count);
  const int ground = ground_for(pixels);
  GreyImage image(width, height);
  std::ranges::transform(pixels, image.pixels.begin(), [ground](Pixel pixel) {
    return (pixel.grey * pixel.alpha + ground * (255 - pixel.alpha)) / 255;
  });
  return image;
}

/// A camera stores its sensor's rows, and notes how it was held as a number from 1, upright, to 8.
int orientation_of(std::string_view bytes) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(unsigned_data(bytes), bytes.size()), exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

GreyImage turn_upright(const GreyImage& stored, int orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  const bool flip_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool flip_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const bool transpose = orientation >= 5;

  GreyImage upright = transpose ? GreyImage(stored.height, stored.width) : stored;
  for (int y = 0; y < stored.height; ++y) {
    for (int x = 0; x < stored.width; ++x) {
      (transpose ? upright.at(y, x) : upright.at(x, y)) =
          stored.at(flip_x ? stored.width - 1 - x : x, flip_y ? stored.height - 1 - y : y);
    }
  }
  return upright;
}

}  // namespace

GreyImage decode_picture(std::string_view bytes, int longest_side) {
  check_format(bytes);
  const GreyImage stored = decode(bytes);
  const double scale = std::min(1.0, static_cast<double>(longest_side) / stored.longer_side());
  const auto scaled = [&](int side) { return std::max<int>(1, std::lround(side * scale)); };
  return turn_upright(resize(stored, scaled(stored.width), scaled(stored.height)),
                      orientation_of(bytes));
}

}  // namespace wick::data
