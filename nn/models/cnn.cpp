#include "nn/models/cnn.h"

#include "autograd/ops/shape.h"
#include "nn/convolution.h"
#include "nn/layers.h"

namespace wick::nn {

constexpr int64_t kWindow = 5;

int64_t CNNOptions::features() const {
  const auto shrunk = [](int64_t side) { return (side - kWindow + 1) / 2; };
  return 2 * channels * shrunk(shrunk(image_height)) * shrunk(shrunk(image_width));
}

CNN::CNN(CNNOptions options) : image_{1, options.image_height, options.image_width} {
  check(options.image_height >= 16 && options.image_width >= 16,
        "CNN: needs images of at least 16 x 16, not {} x {}", options.image_height,
        options.image_width);
  add("conv1", Conv2d(1, options.channels, kWindow));
  add("relu1", ReLU());
  add("pool1", MaxPool2d(2));
  add("conv2", Conv2d(options.channels, 2 * options.channels, kWindow));
  add("relu2", ReLU());
  add("pool2", MaxPool2d(2));
  add("flatten", Flatten());
  add("fc1", Linear(options.features(), options.width));
  add("relu3", ReLU());
  add("fc2", Linear(options.width, options.classes));
}

Tensor CNN::forward(const Tensor& x) {
  check(x.rank() >= 2 && x.shape().without(0).numel() == image_.numel(),
        "CNN: takes a batch of images of {} x {}, not {}", image_[1], image_[2], x.shape());
  return Sequential::forward(reshape(x, image_.inserting(0, x.size(0))));
}

}  // namespace wick::nn
