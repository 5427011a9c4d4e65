#pragma once

#include "nn/sequential.h"

namespace wick::nn {

struct CNNOptions {
  int64_t image_height = 28;
  int64_t image_width = 28;
  int64_t channels = 16;  ///< of the first convolution; the second has twice as many
  int64_t width = 128;    ///< of the hidden Linear
  int64_t classes = 10;

  /// What the convolutions leave of an image.
  int64_t features() const;
};

/// conv1 and conv2, each 5 x 5 with ReLU and 2 x 2 max pooling, and then fc1, ReLU and fc2: grey
/// images [batch, ...] to logits [batch, classes].
class CNN : public Sequential {
 public:
  explicit CNN(CNNOptions options = {});
  Tensor forward(const Tensor& x) override;

 private:
  Shape image_;
};

}  // namespace wick::nn
