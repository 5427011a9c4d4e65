#pragma once

#include <vector>

#include "kernels/random/philox.h"
#include "tensor/tensor.h"

namespace wick {

/// Restarts the random numbers. Without a call, the seed is 0: every run is the same.
void manual_seed(uint64_t seed);

/// A stream that no op has used since the last `manual_seed`.
kernels::RandomStream next_random_stream();

/// How far the random numbers have come: the stream that is next. Setting it repeats what followed.
using RandomState = kernels::RandomStream;
RandomState random_state();
void set_random_state(RandomState state);

/// f32, uniform in [0, 1). A seed gives the same bits on every device.
Tensor rand(const Shape& shape, Device device = Device::cpu);

/// f32, normal with mean 0 and deviation 1. Devices agree up to the rounding of log and cos.
Tensor randn(const Shape& shape, Device device = Device::cpu);

/// 0 to count - 1 in a random order.
std::vector<int64_t> permutation(int64_t count,
                                 kernels::RandomStream stream = next_random_stream());

}  // namespace wick
