#include "workflows/images.h"

#include <algorithm>

#include "autograd/ops.h"
#include "data/labels.h"

namespace wick {
namespace {

Shape shape_of_one(const data::Dataset& images) {
  return std::get<Tensor>(images.inputs).shape().without(0);
}

void check_fits(const ModelConfig& config, const Shape& image) {
  const Shape wanted = config.image_shape();
  check(image.numel() == wanted.numel(), "the images have {} pixels, and the model takes {}",
        image.numel(), wanted.numel());
  if (wanted.rank() == 3 && image.rank() == 2)
    check(image == wanted.without(0), "the images are {}, and the model takes {}", image,
          wanted.without(0));
}

}  // namespace

LabelledImages read_images(const Path& folder, data::Part part, data::Framing framing) {
  check(!std::filesystem::is_regular_file(folder),
        "{} is a file, and a model of images needs a folder of IDX files or of pictures",
        folder.string());
  if (!folder.empty() && data::holds_pictures(folder, part)) {
    const data::LabelledPictures pictures = data::load_pictures(folder, part, framing);
    const data::Labels classes = data::classes_in(pictures.labels);
    return {{pictures.pixels, data::class_ids(pictures.labels, classes)}, classes, true};
  }
  LabelledImages images{data::load_pixels(folder.empty() ? data::mnist_folder() : folder, part),
                        {}};
  const auto highest = amax(images.dataset.labels).item<int64_t>();
  for (int64_t label = 0; label <= highest; ++label)
    images.classes.push_back(std::to_string(label));
  return images;
}

Architecture fitted_to(const LabelledImages& images, Architecture architecture) {
  const Shape image = shape_of_one(images.dataset);
  const int64_t classes = std::ssize(images.classes);
  check(classes >= 2, "every image has the label '{}', and a classifier needs two classes",
        images.classes.front());
  if (auto* cnn = std::get_if<nn::CNNOptions>(&architecture)) {
    check(image.rank() == 2, "a cnn takes grey images [height, width], not {}", image);
    cnn->image_height = image[0];
    cnn->image_width = image[1];
    cnn->classes = classes;
  } else {
    auto& mlp = std::get<nn::MLPOptions>(architecture);
    mlp.inputs = image.numel();
    mlp.classes = classes;
  }
  return architecture;
}

data::Dataset pixels_for(const ModelConfig& config, const Path& folder, data::Part part) {
  LabelledImages images = read_images(folder, part, config.framing);
  check_fits(config, shape_of_one(images.dataset));
  const auto is_number = [](const std::string& label) {
    return label.find_first_not_of("0123456789") == std::string::npos;
  };
  const bool numbers_are_places =
      !images.are_named && !std::ranges::all_of(config.labels, is_number);
  if (numbers_are_places) {
    check(images.classes.size() <= config.labels.size(),
          "the images have {} classes, and the model knows {}", images.classes.size(),
          config.labels.size());
    return images.dataset;
  }
  data::Labels names;
  for (const int64_t label : images.dataset.labels.to_vector<int64_t>())
    names.push_back(images.classes[label]);
  return {images.dataset.inputs, data::class_ids(names, config.labels)};
}

Tensor pictures_for(const ModelConfig& config, const std::vector<std::string>& files) {
  check_fits(config, {data::kPictureSide, data::kPictureSide});
  std::vector<Tensor> pictures;
  pictures.reserve(files.size());
  for (const std::string& file : files)
    pictures.push_back(data::load_picture(file, config.framing));
  return stack(pictures);
}

}  // namespace wick
