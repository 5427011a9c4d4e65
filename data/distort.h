#pragma once

#include "tensor/tensor.h"

namespace wick::data {

/// f32 [images, height, width] on the CPU, each turned, sheared, scaled and shifted a little at
/// random, so that a model never sees the same one twice. At a `strength` of 1 that is by up to 12
/// degrees, 10%, 10% and 2 pixels. At 0, the result is `images` itself.
Tensor distort(const Tensor& images, double strength);

}  // namespace wick::data
