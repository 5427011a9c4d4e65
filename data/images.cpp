#include "data/images.h"

#include <algorithm>
#include <array>

#include "data/text.h"
#include "tensor/index.h"
#include "tensor/map.h"
#include "tensor/views.h"

namespace wick::data {
namespace {

constexpr uint8_t kUnsignedBytes = 0x08;
constexpr double kMostBytes = 1U << 31;

bool is_idx_of(std::string_view kind, std::string_view name) {
  const auto has = [&](std::string_view word) { return name.find(word) != std::string_view::npos; };
  return has(kind) && (has("idx") || has("ubyte"));
}

Tensor read_named(const Path& folder, Part part, std::string_view kind) {
  return read_idx(find_file(folder, part, fmt::format("IDX file of {}s", kind),
                            [&](std::string_view name) { return is_idx_of(kind, name); }));
}

}  // namespace

// The header is two zero bytes, the type, the number of axes, and a big-endian size for each.
Tensor read_idx(const Path& path) {
  Reader reader(path);
  std::array<uint8_t, 4> word{};
  const bool is_idx = reader.read(word.data(), 4) == 4 && word[0] == 0 && word[1] == 0;
  const int rank = word[3];
  check(is_idx && rank >= 1 && rank <= kernels::kMaxRank, "{} is not an IDX file", path.string());
  check(word[2] == kUnsignedBytes,
        "{} holds the IDX type {:#04x}, and wick reads unsigned bytes, 0x08", path.string(),
        word[2]);

  Shape shape;
  double bytes = 1;
  for (int axis = 0; axis < rank; ++axis) {
    check(reader.read(word.data(), 4) == 4, "{} is cut off inside its header", path.string());
    shape.push_back(int64_t{word[0]} << 24 | word[1] << 16 | word[2] << 8 | word[3]);
    bytes *= static_cast<double>(std::max<int64_t>(shape[axis], 1));
  }
  check(bytes <= kMostBytes, "{} claims the shape {}, and the limit is 2 GiB", path.string(),
        shape);
  check(static_cast<double>(shape.numel()) <= reader.most_bytes(),
        "{} is cut off: it is too small for its shape {}", path.string(), shape);

  Tensor values = Tensor::empty(shape, {DType::u8});
  const int64_t found = reader.read(values.mutable_address(), values.bytes());
  check(found == values.bytes(), "{} is cut off: its shape {} needs {} bytes, and it has {}",
        path.string(), shape, values.bytes(), found);
  check(reader.read(word.data(), 1) == 0, "{} has more bytes than its shape {} needs",
        path.string(), shape);
  return values;
}

Tensor normalised(const Tensor& pixels, Normalisation normalisation) {
  const auto [mean, deviation] = normalisation;
  return raw::map(Formula::add_scaled, -mean / deviation, pixels, 1 / (255 * deviation));
}

Dataset normalised(const Dataset& images, Normalisation normalisation) {
  return {normalised(std::get<Tensor>(images.inputs), normalisation), images.labels};
}

Dataset normalised(const Dataset& images, const std::vector<int64_t>& examples,
                   Normalisation normalisation) {
  constexpr int64_t kAtOnce = 256;  // digits that stay in the cache
  const auto& pixels = std::get<Tensor>(images.inputs);
  const Tensor numbers = tensor(examples);
  const int64_t count = std::ssize(examples);
  const Tensor inputs = Tensor::empty(pixels.shape().with(0, count), {DType::f32});
  for (int64_t first = 0; first < count; first += kAtOnce) {
    const int64_t end = std::min(first + kAtOnce, count);
    const Tensor some = raw::take("select", pixels, 0, raw::slice(numbers, 0, first, end));
    assign(raw::slice(inputs, 0, first, end), normalised(some, normalisation));
  }
  return {inputs, raw::take("select", images.labels, 0, numbers)};
}

Dataset load_pixels(const Path& folder, Part part) {
  const Tensor pixels = read_named(folder, part, "image");
  const Tensor labels = read_named(folder, part, "label");
  check(pixels.rank() >= 2 && labels.shape() == Shape{pixels.size(0)},
        "{}: images of shape {} do not go with labels of shape {}", folder.string(), pixels.shape(),
        labels.shape());
  check(pixels.numel() > 0, "{} has no images", folder.string());
  return {pixels, raw::to(labels, DType::i64)};
}

Dataset load_images(const Path& folder, Part part, Normalisation normalisation) {
  return normalised(load_pixels(folder, part), normalisation);
}

bool has_idx_file(const Path& folder) {
  return std::ranges::any_of(list_folder(folder), [](const Path& file) {
    return is_idx_of("image", lowercase(file.filename().string()));
  });
}

Path mnist_folder() { return source_root() / "data/mnist"; }

}  // namespace wick::data
