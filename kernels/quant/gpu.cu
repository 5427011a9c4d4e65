#include "kernels/quant/quant.h"
#include "kernels/runtime/gpu.h"

namespace wick::kernels::WICK_GPU {

#include "kernels/elementwise/formulas.h"
#include "kernels/quant/codes.h"

// One warp per row. It fills the row up to whole quads, which the next kernel reads.
__global__ void quantize_rows_warp(QuantizeRows job) {
  const int64_t row = warp_number();
  if (row >= job.rows) return;
  const int64_t length = job.out.length;
  const Floats in = job.in + row * length;

  Coding coding = job.fixed;
  if (job.dynamic) {
    float low = 0;
    float high = 0;
    for (int64_t i = threadIdx.x; i < length; i += kWarpSize) {
      low = fminf(low, in[i]);
      high = fmaxf(high, in[i]);
    }
    coding = QuantizeRows::fit(-warp_max(-low), warp_max(high));
  }

  float poison = 0;  // stays 0 while all is finite
  for (int64_t i = threadIdx.x; i < round_up(length, Int8Linear::kQuad); i += kWarpSize) {
    const float x = i < length ? in[i] : 0;
    poison += 0 * x;
    job.out.codes(row)[i] = static_cast<uint8_t>(
        to_byte(formula::quantize(x, 1 / coding.scale, static_cast<float>(coding.zero_point))));
  }
  poison = warp_sum(poison);
  if (threadIdx.x == 0) job.out.coding(row) = {coding.scale + poison, coding.zero_point};
}

constexpr int kRowsPerThread = 4;

__device__ void store_sum(const Int8Linear& job, int64_t row, int64_t output, int centred_sum) {
  if (output >= job.outputs) {
    job.out_codes.codes(row)[output] = 0;
    return;
  }
  const Coding& coding = job.in.coding(row);
  const auto sum =
      static_cast<float>(centred_sum + int64_t{128 - coding.zero_point} * job.weight_sums[output]);
  if (job.out) {
    const float real = fmaf(sum, coding.scale * job.scales[output], job.bias[output]);
    job.out.set(row * job.outputs + output, formula::activate(job.activation, real));
  } else {
    job.out_codes.codes(row)[output] =
        static_cast<uint8_t>(requantize(job, sum, job.bias[output], job.scales[output]));
    if (output == 0) job.pass_coding_on(row);
  }
}

// A thread computes one output of four rows, four pairs per instruction. A warp's lanes read
// neighbouring weights, and all the same codes. __dp4a wants both sides signed, so flipping each
// code's top bit takes 128 off it, which `store_sum` puts right together with the zero point.
__global__ void int8_linear_dp4a(Int8Linear job) {
  const int64_t first = warp_number() * kRowsPerThread;
  const int64_t output = int64_t{blockIdx.y} * kWarpSize + threadIdx.x;
  const int64_t written = job.out ? job.outputs : round_up(job.outputs, Int8Linear::kQuad);
  if (first >= job.rows || output >= written) return;

  const int* weights = reinterpret_cast<const int*>(job.weight_quad(output, 0));
  const unsigned* codes[kRowsPerThread];
  for (int r = 0; r < kRowsPerThread; ++r)
    codes[r] = reinterpret_cast<const unsigned*>(job.in.codes(lesser(first + r, job.rows - 1)));

  int sums[kRowsPerThread] = {};
  const auto quads = static_cast<int>(job.quads());
#pragma unroll 4
  for (int quad = 0; quad < quads; ++quad) {
    const int four_weights = weights[quad * Int8Linear::kPanel];
    for (int r = 0; r < kRowsPerThread; ++r)
      sums[r] = __dp4a(static_cast<int>(codes[r][quad] ^ 0x80808080), four_weights, sums[r]);
  }
  for (int r = 0; r < kRowsPerThread; ++r) {
    if (first + r < job.rows) store_sum(job, first + r, output, sums[r]);
  }
}

void int8_layers(const Int8Layers& job) {
  launch_warps(quantize_rows_warp, job.input.rows, job.input);
  for (const Int8Linear& layer : job.layers) {
    const dim3 grid(ceil_div(layer.rows, kRowsPerThread * kWarpsPerBlock),
                    ceil_div(layer.outputs, kWarpSize));
    launch(int8_linear_dp4a, grid, dim3(kWarpSize, kWarpsPerBlock), layer);
  }
}

}  // namespace wick::kernels::WICK_GPU
