#pragma once

#include "data/dataset.h"
#include "data/sources.h"

namespace wick::data {

/// An IDX file of unsigned bytes, MNIST's format, as a u8 tensor. It may be gzipped, and may hold
/// up to 2 GiB.
Tensor read_idx(const Path& path);

/// A pixel becomes (pixel / 255 - mean) / deviation. The defaults are MNIST's own statistics.
struct Normalisation {
  double mean = 0.1307;
  double deviation = 0.3081;
};

/// f32, for u8 `pixels`.
Tensor normalised(const Tensor& pixels, Normalisation normalisation);

/// The same for labelled u8 images.
Dataset normalised(const Dataset& images, Normalisation normalisation);

/// `normalised(images.select(examples))`, without the copy in between.
Dataset normalised(const Dataset& images, const std::vector<int64_t>& examples,
                   Normalisation normalisation);

/// The images and labels of `part` in a folder of IDX files. The inputs are u8
/// [examples, height, width].
Dataset load_pixels(const Path& folder, Part part);

/// The same, normalised.
Dataset load_images(const Path& folder, Part part, Normalisation normalisation = {});

/// Whether there is an IDX file of images right in `folder`.
bool has_idx_file(const Path& folder);

/// The folder of the MNIST files that come with wick.
Path mnist_folder();

}  // namespace wick::data
