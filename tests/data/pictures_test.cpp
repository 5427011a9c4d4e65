#include "data/pictures.h"

#include <stb/stb_image_write.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include "data/images.h"
#include "tests/support.h"

namespace wick::data {
namespace {

using namespace std::string_literals;
using Bytes = std::vector<uint8_t>;
using Colour = std::array<int, 4>;

/// How much ink there is at a place, from 0 to 1.
using Drawing = std::function<double(double x, double y)>;

Bytes mnist(int index) {
  static const Tensor images = read_idx(mnist_folder() / "t10k-images-idx3-ubyte.gz");
  return slice(images, 0, index, index + 1).to_vector<uint8_t>();
}

Drawing digit(int index, double zoom = 1, int left = 0, int top = 0) {
  return [=, pixels = mnist(index)](double x, double y) {
    const double column = (x - left) / zoom, row = (y - top) / zoom;
    if (std::min(column, row) < 0 || std::max(column, row) >= 28) return 0.0;
    return pixels[static_cast<int>(row) * 28 + static_cast<int>(column)] / 255.0;
  };
}

/// Rectangles: left, top, right, bottom.
Drawing bars(const std::vector<std::array<int, 4>>& boxes) {
  return [=](double x, double y) {
    return std::ranges::any_of(boxes, [&](const auto& box) {
      return x >= box[0] && y >= box[1] && x < box[2] && y < box[3];
    });
  };
}

Drawing both(const Drawing& a, const Drawing& b) {
  return [=](double x, double y) { return std::max(a(x, y), b(x, y)); };
}

enum class Format { png, jpeg, bmp };

struct Scene {
  int width = 160, height = 120;
  Colour paper = {255, 255, 255, 255}, ink = {0, 0, 0, 255};
  double shade = 0;  ///< the share of the light that is lost at the right edge
  int noise = 0;
  Format format = Format::png;
};

std::string photograph(const Drawing& drawing, const Scene& scene = {}) {
  std::minstd_rand random(1);
  Bytes rgba;
  for (int y = 0; y < scene.height; ++y) {
    for (int x = 0; x < scene.width; ++x) {
      const double ink = drawing(x, y), light = 1 - scene.shade * x / scene.width;
      const int noise = static_cast<int>(random() % (2 * scene.noise + 1)) - scene.noise;
      for (int c = 0; c < 4; ++c) {
        const double value = std::lerp<double>(scene.paper[c], scene.ink[c], ink);
        rgba.push_back(std::clamp(std::lround(c < 3 ? value * light + noise : value), 0L, 255L));
      }
    }
  }
  std::string file;
  const auto append = [](void* to, void* bytes, int count) {
    static_cast<std::string*>(to)->append(static_cast<char*>(bytes), count);
  };
  const int width = scene.width, height = scene.height;
  switch (scene.format) {
    case Format::png:
      stbi_write_png_to_func(append, &file, width, height, 4, rgba.data(), 0);
      break;
    case Format::jpeg:
      stbi_write_jpg_to_func(append, &file, width, height, 4, rgba.data(), 95);
      break;
    case Format::bmp: stbi_write_bmp_to_func(append, &file, width, height, 4, rgba.data()); break;
  }
  return file;
}

Bytes load(const std::string& file, Framing framing = Framing::digit) {
  const test::Scratch scratch;
  const Tensor picture = load_picture(scratch.file("photo", file), framing);
  CHECK(picture.shape() == Shape{28, 28});
  return picture.to_vector<uint8_t>();
}

double dot(const Bytes& a, const Bytes& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The cosine: 1 for the same picture, and 0 if no ink is shared.
double likeness(const Bytes& a, const Bytes& b) {
  return dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
}

TEST_CASE("an MNIST image comes out as it went in", "[data]") {
  const Scene scene{28, 28, {0, 0, 0, 255}, {255, 255, 255, 255}};
  for (int index = 0; index < 20; ++index) {
    CAPTURE(index);
    const std::string file = photograph(digit(index), scene);
    CHECK(load(file, Framing::whole) == mnist(index));
    CHECK(likeness(load(file), mnist(index)) > 0.99);
  }
}

TEST_CASE("a digit is found whatever the paper, the ink and the light", "[data]") {
  const std::vector<Scene> scenes = {
      {.format = Format::bmp},
      {.paper = {170, 170, 160, 255}, .shade = 0.6, .noise = 12, .format = Format::jpeg},
      {.paper = {30, 60, 40, 255}, .ink = {230, 230, 230, 255}, .shade = 0.3, .noise = 6},
      {.ink = {230, 30, 30, 255}},
      {.ink = {255, 230, 0, 255}},
      {.paper = {0, 0, 0, 0}},
      {.paper = {255, 255, 255, 0}, .ink = {255, 255, 255, 255}}};
  const Drawing specks = bars({{10, 10, 13, 13}, {30, 100, 32, 102}, {150, 110, 153, 112}});
  for (int index = 0; index < std::ssize(scenes); ++index) {
    CAPTURE(index);
    const std::string file = photograph(both(digit(index, 3, 70, 5), specks), scenes[index]);
    CHECK(likeness(load(file), mnist(index)) > 0.85);
  }
}

TEST_CASE("the margin around a digit does not matter", "[data]") {
  const auto seven = [](int x, int y) {
    return bars(
        {{x, y, x + 40, y + 8}, {x + 32, y, x + 40, y + 30}, {x + 24, y + 26, x + 33, y + 60}});
  };
  CHECK(likeness(load(photograph(seven(0, 0), {40, 60})), load(photograph(seven(90, 20)))) > 0.99);
}

TEST_CASE("a thin line in a large photo gets MNIST's size, place and width", "[data]") {
  const Drawing ring = [](double x, double y) {
    return std::abs(std::hypot(x - 900, y - 150) - 120) < 1.5;
  };
  const Bytes pixels =
      load(photograph(ring, {.width = 1200, .height = 400, .format = Format::bmp}));
  double mass = 0, moment_x = 0, moment_y = 0;
  for (int y = 0; y < 28; ++y) {
    for (int x = 0; x < 28; ++x) {
      const double ink = pixels[y * 28 + x] / 255.0;
      mass += ink;
      moment_x += ink * x;
      moment_y += ink * y;
    }
  }
  CHECK(std::hypot(moment_x / mass - 14, moment_y / mass - 14) < 0.2);
  CHECK(std::abs(mass / (3.14 * 17.5) - 2.5) < 0.4);  // the area over the length
  CHECK(pixels[14 * 28 + 5] > 200);
  CHECK(pixels[14 * 28 + 3] < 20);
}

TEST_CASE("strokes that do not touch are one digit", "[data]") {
  const auto four = [](int gap) {
    return load(photograph(bars({{40, 20, 44, 65}, {40, 61, 80 - gap, 65}, {80, 20, 84, 100}})));
  };
  const auto five = [](int gap) {
    return load(photograph(bars({{54 + gap, 20, 95, 24},
                                 {50, 20, 54, 55},
                                 {50, 51, 85, 55},
                                 {81, 51, 85, 100},
                                 {50, 96, 85, 100}})));
  };
  CHECK(likeness(four(6), four(0)) > 0.95);
  CHECK(likeness(five(6), five(0)) > 0.95);
}

TEST_CASE("no digit, or several, is an error that says what to do", "[data]") {
  CHECK_FAILS(load(photograph(bars({}))), "photo: it looks blank");
  CHECK_FAILS(load(photograph(bars({}), {1, 1})), "blank");
  CHECK_FAILS(load(photograph(bars({{9, 9, 12, 12}}), {.shade = 0.5, .noise = 10})), "blank");
  CHECK_FAILS(load(photograph(both(digit(0, 3), digit(1, 3, 60, 10)))), "crop it to one");
  CHECK_FAILS(load(photograph(both(digit(0, 2), digit(1, 2, 0, 64)))), "--pictures whole");
}

TEST_CASE("a photo is turned as its EXIF tag says", "[data]") {
  // The tag names the sides on which the stored first row and first column belong. So a mark in the
  // first row, a quarter of the way along, belongs at this (x, y).
  constexpr std::array<std::array<int, 2>, 8> kPlaces = {
      {{7, 1}, {20, 1}, {20, 26}, {7, 26}, {1, 7}, {26, 7}, {26, 20}, {1, 20}}};
  const std::string jpeg = photograph(bars({{30, 0, 55, 15}}), {.format = Format::jpeg});
  for (char tag = 1; tag <= 8; ++tag) {
    CAPTURE(int{tag});
    const std::string exif = "\xFF\xE1\0\x22"s + "Exif\0\0MM\0*\0\0\0\x08"s +
                             "\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + tag + std::string(6, '\0');
    const auto [x, y] = kPlaces[tag - 1];
    CHECK(load(std::string(jpeg).insert(2, exif), Framing::whole)[y * 28 + x] < 30);
  }
}

TEST_CASE("a file that is no readable picture is refused with its cause", "[data]") {
  CHECK_FAILS(load(""), "photo: it is empty");
  CHECK_FAILS(load("<html>404</html>"), "not a JPEG, PNG");
  CHECK_FAILS(load("\0\0\0\030ftypheic"s), "HEIC, which wick cannot read: save it as JPEG or PNG");
  CHECK_FAILS(load("\0\0\0\030ftypavif"s), "AVIF");
  CHECK_FAILS(load("RIFF....WEBPVP8 "), "WebP");
  CHECK_FAILS(load_picture("missing.png", Framing::whole), "missing.png");
  for (const Format format : {Format::png, Format::jpeg, Format::bmp}) {
    const std::string file = photograph(digit(0, 4), {.format = format});
    CHECK_FAILS(load(file.substr(0, file.size() * 3 / 4)), "cut off");
    CHECK_FAILS(load(file.substr(0, 12)), "cut off");
  }
  CHECK_FAILS(load(photograph(digit(0)).replace(16, 8, "\0\0\x3E\x80\0\0\x3E\x80"s)),
              "16000 x 16000 pixels, and the limit is 250 million");
  CHECK_FAILS(load(photograph(digit(0)).replace(16, 8, "\0\0\x3A\x98\0\0\x3A\x98"s).substr(0, 100)),
              "100 bytes cannot hold 15000 x 15000 pixels");
}

TEST_CASE("pictures are read from class folders, in the order of their paths", "[data]") {
  const test::Scratch scratch;
  const std::vector names = {"train/cat/a.PNG", "train/cat/b.png", "train/dog/a.png",
                             "test/dog/a.png"};
  for (int i = 0; i < 4; ++i) scratch.file(names[i], photograph(digit(i, 4)));
  scratch.file("train/cat/.DS_Store", "left by macOS");

  const LabelledPictures train = load_pictures(scratch.path(), Part::train, Framing::whole);
  CHECK(train.labels == std::vector<std::string>{"cat", "cat", "dog"});
  for (int i = 0; i < 3; ++i) {
    CHECK(slice(train.pixels, 0, i, i + 1).to_vector<uint8_t>() ==
          load_picture(scratch / names[i], Framing::whole).to_vector<uint8_t>());
  }
  CHECK(load_pictures(scratch.path(), Part::test, Framing::digit).pixels.size(0) == 1);
  CHECK(load_pictures(scratch / "train", Part::test, Framing::digit).pixels.size(0) == 3);
  CHECK(holds_pictures(scratch.path(), Part::test));
  CHECK_FALSE(holds_pictures(mnist_folder(), Part::train));
  CHECK_FALSE(holds_pictures(scratch / "missing", Part::train));

  scratch.file("train/dog/IMG_1.HEIC", "\0\0\0\030ftypheic"s);
  CHECK_FAILS(load_pictures(scratch.path(), Part::train, Framing::whole),
              "IMG_1.HEIC: it is in the format HEIC");
  scratch.file("test/dog/notes.txt", "");
  CHECK_FAILS(load_pictures(scratch.path(), Part::test, Framing::whole), "notes.txt is not a JPEG");
  scratch.file("train-images-idx3-ubyte", "");
  CHECK_FALSE(holds_pictures(scratch.path(), Part::train));
}

}  // namespace
}  // namespace wick::data
