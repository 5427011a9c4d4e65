#pragma once

#include "workflows/model_config.h"

// From IDX files or pictures to what a model of images takes.
namespace wick {

struct LabelledImages {
  data::Dataset dataset;             ///< of u8 pixels
  std::vector<std::string> classes;  ///< the name of each label
  bool are_named = false;            ///< IDX files only number them
};

/// A folder of IDX files, or of pictures in a subfolder for each class. An empty path stands for
/// the bundled MNIST.
LabelledImages read_images(const Path& folder, data::Part part, data::Framing framing);

/// An MLP or a CNN with the inputs and classes that `images` need.
Architecture fitted_to(const LabelledImages& images, Architecture architecture);

/// Such a folder's u8 pixels for the model of `config`, with that model's numbers for the classes.
data::Dataset pixels_for(const ModelConfig& config, const Path& folder, data::Part part);

/// u8 [files, 28, 28]: picture files as that model sees them, before they are normalised.
Tensor pictures_for(const ModelConfig& config, const std::vector<std::string>& files);

}  // namespace wick
