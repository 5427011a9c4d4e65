#include "tensor/random.h"

#include <atomic>
#include <numbers>
#include <numeric>

#include "kernels/random/random.h"
#include "tensor/map.h"

namespace wick {
namespace {

std::atomic<uint64_t> current_seed = 0;
std::atomic<uint64_t> streams_used = 0;

}  // namespace

void manual_seed(uint64_t seed) { set_random_state({seed, 0}); }

RandomState random_state() { return {current_seed, streams_used}; }

void set_random_state(RandomState state) {
  current_seed = state.seed;
  streams_used = state.number;
}

kernels::RandomStream next_random_stream() { return {current_seed, streams_used++}; }

Tensor rand(const Shape& shape, Device device) {
  Tensor out = Tensor::empty(shape, {.device = device});
  kernels::uniform(device, {out.mutable_data<float>(), out.numel(), next_random_stream()});
  return out;
}

// Box and Muller: a point at a uniform angle and a radius of sqrt(-2 log u) has normal coordinates.
Tensor randn(const Shape& shape, Device device) {
  const Tensor radius = rand(shape, device);
  raw::map_into(radius, Formula::subtract, 1, radius);  // never 0, whose logarithm is infinite
  raw::map_into(radius, Formula::log, radius);
  radius *= -2;
  raw::map_into(radius, Formula::sqrt, radius);

  Tensor out = rand(shape, device);
  out *= 2 * std::numbers::pi;
  raw::map_into(out, Formula::cos, out);
  out *= radius;
  return out;
}

// Fisher and Yates. std::shuffle would give another order with another standard library.
std::vector<int64_t> permutation(int64_t count, kernels::RandomStream stream) {
  check(count >= 0, "permutation: the count {} is negative", count);
  std::vector<int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int64_t i = count - 1; i > 0; --i) {
    const kernels::FourWords random = stream[i];
    std::swap(order[i], order[(uint64_t{random.words[0]} << 32 | random.words[1]) % (i + 1)]);
  }
  return order;
}

}  // namespace wick
