#include "data/pictures.h"

#include <set>

#include "data/class_folders.h"
#include "data/digit.h"
#include "data/images.h"
#include "data/picture_file.h"
#include "data/text.h"
#include "kernels/runtime/cpu/parallel.h"
#include "tensor/create.h"

namespace wick::data {
namespace {

namespace fs = std::filesystem;

/// Photos are shrunk to this first. That averages their noise away, and still shows a thin line.
constexpr int kWorkingSide = 1000;

// Formats that cannot be read are here too, so that they get the error that says what to do.
bool is_picture(const Path& file) {
  static const std::set<Path> extensions = {".jpg",  ".jpeg", ".jfif", ".png",  ".bmp", ".gif",
                                            ".heic", ".heif", ".avif", ".webp", ".tif", ".tiff"};
  return extensions.contains(lowercase(file.extension().string())) && fs::is_regular_file(file);
}

constexpr ExampleKind kPictures{"picture", "a JPEG, PNG, BMP or GIF file", is_picture};

GreyImage read_picture(const Path& path, Framing framing) {
  const std::string bytes = read_file(path, kMostPictureBytes);
  try {
    const GreyImage picture = decode_picture(bytes, kWorkingSide);
    return framing == Framing::digit ? prepare_digit(picture)
                                     : resize(picture, kPictureSide, kPictureSide);
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
}

}  // namespace

std::string to_string(Framing framing) { return framing == Framing::digit ? "digit" : "whole"; }

Tensor load_picture(const Path& path, Framing framing) {
  check(!fs::is_directory(path), "{} is a folder, where a picture should be", path.string());
  return tensor(read_picture(path, framing).pixels, {kPictureSide, kPictureSide});
}

LabelledPictures load_pictures(const Path& folder, Part part, Framing framing) {
  const Path classes = find_part(folder, part);
  const std::vector<ExampleFile> files = list_class_folders(classes, kPictures);
  check(!files.empty(), "{} has no subfolder of pictures for each class", classes.string());

  LabelledPictures result{
      Tensor::empty({std::ssize(files), kPictureSide, kPictureSide}, {DType::u8})};
  for (const ExampleFile& file : files) result.labels.push_back(file.label);

  // Errors are collected, so that which one is reported does not depend on the threads.
  auto* pixels = result.pixels.mutable_data<uint8_t>();
  std::vector<std::string> errors(files.size());
  kernels::cpu::parallel_tasks(std::ssize(files), thread_count(), [&](int64_t i) {
    try {
      const GreyImage picture = read_picture(files[i].path, framing);
      std::ranges::copy(picture.pixels, pixels + i * kPictureSide * kPictureSide);
    } catch (const Error& error) {
      errors[i] = error.what();
    }
  });
  std::erase(errors, "");
  if (!errors.empty())
    fail("{} ({} of {} pictures cannot be used)", errors.front(), errors.size(), files.size());
  return result;
}

bool holds_pictures(const Path& folder, Part part) {
  if (!fs::is_directory(folder) || has_idx_file(folder)) return false;
  const Path classes = find_part(folder, part);
  return !has_idx_file(classes) && std::ranges::any_of(list_folder(classes), [](const Path& entry) {
    return fs::is_directory(entry) && std::ranges::any_of(list_folder(entry), is_picture);
  });
}

}  // namespace wick::data
