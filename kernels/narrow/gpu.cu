#include "kernels/narrow/narrow.h"
#include "kernels/runtime/quad.h"

namespace wick::kernels::WICK_GPU {

#include "kernels/elementwise/formulas.h"

/// The element in the lowest bits of `word`.
__device__ __forceinline__ float decode(Element element, uint32_t word) {
  if (element == Element::i4) return static_cast<float>(word & 0xF) - 8;
  if (element == Element::i8) return static_cast<float>(static_cast<int8_t>(word));
  if (element != Element::f16) return same_bits<float>(word << (32 - bits_of(element)));
  Float16 half;
  half.bits = static_cast<uint16_t>(word);
  return static_cast<float>(half);
}

__device__ __forceinline__ float element_at(Element element, const uint8_t* row, unsigned index) {
  const int bits = bits_of(element);
  return decode(element, bits == 4    ? row[index / 2] >> (index % 2 * 4)
                         : bits == 8  ? row[index]
                         : bits == 16 ? reinterpret_cast<const uint16_t*>(row)[index]
                                      : reinterpret_cast<const uint32_t*>(row)[index]);
}

/// A warp walks along a row, and each lane calls `use(input, weight)`. In a sparse row, a lane
/// finds its value by counting the set bits of the lanes before it.
template <class Use>
__device__ __forceinline__ void for_weights(const NarrowWeights& w, int64_t output, Use use) {
  const uint8_t* row = w.row(output);
  const int64_t first_group = output * w.groups();
  unsigned passed = 0;
#pragma unroll 4
  for (unsigned first = 0; first < w.inputs; first += kWarpSize) {
    const unsigned input = first + threadIdx.x;
    bool is_stored = input < w.inputs;
    unsigned index = input;
    if (w.bitmap != nullptr) {
      is_stored = is_stored && (w.bitmap[(output * w.inputs + input) / 8] >> input % 8 & 1) != 0;
      const unsigned stored = __ballot_sync(kAllLanes, is_stored ? 1 : 0);
      index = passed + __popc(stored & ((1U << threadIdx.x) - 1));
      passed += __popc(stored);
    }
    if (input >= w.inputs) continue;
    const int64_t group = first_group + input / static_cast<unsigned>(w.group_size);
    const float code = is_stored ? element_at(w.element, row, index) : 0;
    use(input, (code - w.zero_point(group)) * w.scale(group));
  }
}

// One warp per row of weights.
__global__ void widen_weights_warp(WidenWeights job) {
  const int64_t row = warp_number();
  if (row >= job.count) return;
  for_weights(job.weights, job.first + row, [&](unsigned input, float weight) {
    job.out.set(row * job.weights.inputs + input, weight);
  });
}

__device__ __forceinline__ void finish(const NarrowLinear& job, int64_t row, int64_t output,
                                       float sum) {
  sum = warp_sum(sum) + (job.bias != nullptr ? job.bias[output] : 0);
  if (threadIdx.x == 0)
    job.out.set(row * job.weights.outputs + output, formula::activate(job.activation, sum));
}

// One warp per result. The results that share a row of weights are neighbours, so it is read from
// memory once.
__global__ void narrow_linear_warp(NarrowLinear job) {
  const NarrowWeights& w = job.weights;
  const int64_t output = warp_number() / job.rows;
  const int64_t row = warp_number() % job.rows;
  if (output >= w.outputs) return;
  float sum = 0;
  for_weights(w, output, [&](unsigned input, float weight) {
    sum += job.in[row * w.inputs + input] * weight;
  });
  finish(job, row, output, sum);
}

// The same for dense, aligned rows. A lane loads 16 bytes at once, because the memory only reaches
// its speed with that much on the way.
template <Element kElement>
__global__ void narrow_linear_wide_loads(NarrowLinear job) {
  constexpr int kBits = bits_of(kElement);
  constexpr unsigned kPerLoad = 128 / kBits;
  const NarrowWeights& w = job.weights;
  const int64_t output = warp_number() / job.rows;
  const int64_t row = warp_number() % job.rows;
  if (output >= w.outputs) return;

  const auto* loads = reinterpret_cast<const int4*>(w.row(output));
  const int64_t first_group = output * w.groups();
  float sum = 0;
#pragma unroll 4
  for (unsigned first = threadIdx.x * kPerLoad; first < w.inputs; first += kWarpSize * kPerLoad) {
    const int4 load = loads[first / kPerLoad];
    const int words[4] = {load.x, load.y, load.z, load.w};
    const int64_t group = first_group + first / static_cast<unsigned>(w.group_size);
    const float zero_point = w.zero_point(group);
    float part = 0;
#pragma unroll
    for (unsigned quad = 0; quad < kPerLoad; quad += 4) {
      const Quad x = Quad::load_whole(job.in + row * w.inputs + first + quad);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const unsigned bit = (quad + i) * kBits;
        const uint32_t word = static_cast<uint32_t>(words[bit / 32]) >> bit % 32;
        part += x[i] * (decode(kElement, word) - zero_point);
      }
    }
    sum += part * w.scale(group);
  }
  finish(job, row, output, sum);
}

void widen_weights(const WidenWeights& job) { launch_warps(widen_weights_warp, job.count, job); }

void narrow_linear(const NarrowLinear& job) {
  using enum Element;
  const NarrowWeights& w = job.weights;
  const bool is_aligned = w.inputs * bits_of(w.element) % 128 == 0 &&
                          Floats(w.data, false).is_aligned(16) && Floats(job.in).is_aligned(16);
  const auto kernel = w.bitmap != nullptr || !is_aligned ? narrow_linear_warp
                      : w.element == i4                  ? narrow_linear_wide_loads<i4>
                      : w.element == i8                  ? narrow_linear_wide_loads<i8>
                      : w.element == f16                 ? narrow_linear_wide_loads<f16>
                      : w.element == bf16                ? narrow_linear_wide_loads<bf16>
                                                         : narrow_linear_warp;
  launch_warps(kernel, job.rows * w.outputs, job);
}

}  // namespace wick::kernels::WICK_GPU
