// The tiles of matmul/cpu_tiles.h, on bytes. With VNNI, one instruction multiplies 64 pairs and
// adds them up in fours. Elsewhere Highway widens first, so the sums never saturate.
#include "kernels/quant/quant.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/quant/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/simd_math.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

#include "kernels/elementwise/formulas.h"
#include "kernels/quant/codes.h"

constexpr hn::ScalableTag<int32_t> kSums;
constexpr hn::ScalableTag<uint8_t> kCodes;
constexpr hn::ScalableTag<int8_t> kWeights;

constexpr int kCodeRows = 6;
constexpr int kSumVectors = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3_DL ? 2 : 4;

/// Writes a whole vector. The codes past a row's end meet weights of zero.
HWY_INLINE void store_codes(uint8_t* to, Real codes) {
  const auto whole = hn::ConvertInRangeTo(kSums, codes.lanes);
  hn::StoreU(hn::TruncateTo(kBytes, hn::BitCast(hn::ScalableTag<uint32_t>(), whole)), kBytes, to);
}

Coding fit_to_row(Floats in, int64_t length) {
  Real low = 0;
  Real high = 0;
  for (const Chunk at : Chunks{length}) {
    low = math::min(low, at.load(in));
    high = math::max(high, at.load(in));
  }
  return QuantizeRows::fit(hn::ReduceMin(kFloats, low.lanes), hn::ReduceMax(kFloats, high.lanes));
}

template <bool kIsBf16>
void quantize_row(const QuantizeRows& job, int64_t row) {
  const int64_t length = job.out.length;
  const Floats in((job.in + row * length).address, kIsBf16);
  uint8_t* codes = job.out.codes(row);
  const Coding coding = job.dynamic ? fit_to_row(in, length) : job.fixed;
  const Real inverse_scale = 1 / coding.scale;
  const Real zero_point = static_cast<float>(coding.zero_point);
  Real poison = 0;  // stays 0 while all is finite
  for (const Chunk at : Chunks{length}) {
    const Real x = at.load(in);
    poison = hn::Or(poison.lanes, (x - x).lanes);  // NOLINT(misc-redundant-expression)
    store_codes(codes + at.start, to_byte(formula::quantize(x, inverse_scale, zero_point)));
  }
  job.out.coding(row) = {coding.scale + sum_of_lanes(poison), coding.zero_point};
}

/// sums[kRows][kVectors * kLanes] = rows of codes times the weights of the outputs from `output`
/// on.
template <int kRows, int kVectors>
HWY_NOINLINE void multiply_codes(int32_t* sums, const Int8Linear& job, int64_t row,
                                 int64_t output) {
  hn::Vec<decltype(kSums)> tile[kRows * kVectors];
#pragma GCC unroll 24
  for (auto& sum : tile) sum = hn::Zero(kSums);

  const uint8_t* codes = job.in.codes(row);
  const int64_t stride = CodeRows::row_bytes(job.in.length);
  const int8_t* weights = job.weight_quad(output, 0);
  for (int64_t k = 0; k < job.in.length; k += Int8Linear::kQuad) {
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) {
      int32_t quad = 0;
      memcpy(&quad, codes + r * stride + k, sizeof(quad));
      const auto four_codes = hn::BitCast(kCodes, hn::Set(kSums, quad));
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        const auto four_weights =
            hn::LoadU(kWeights, weights + k * Int8Linear::kPanel + v * kLanes * Int8Linear::kQuad);
        tile[r * kVectors + v] =
            hn::SumOfMulQuadAccumulate(kSums, four_codes, four_weights, tile[r * kVectors + v]);
      }
    }
  }
#pragma GCC unroll 24
  for (int i = 0; i < kRows * kVectors; ++i) hn::StoreU(tile[i], kSums, sums + i * kLanes);
}

/// From a tile's sums to its floats or codes.
template <int kRows>
HWY_INLINE void finish_tile(const Int8Linear& job, const int32_t* sums, int64_t row, int64_t output,
                            int64_t width) {
  for (const Chunk at : Chunks{width}) {
    const int64_t column = output + at.start;
    const auto weight_sums = load_some(kSums, job.weight_sums + column, at.count);
    const Real scale = at.load(job.scales + output);
    const Real bias = at.load(job.bias + output);
    for (int r = 0; r < kRows; ++r) {
      const Coding coding = job.in.coding(row + r);
      const auto whole = hn::Sub(hn::LoadU(kSums, sums + r * round_up(width, kLanes) + at.start),
                                 hn::Mul(hn::Set(kSums, coding.zero_point), weight_sums));
      const Real sum = hn::ConvertTo(kFloats, whole);
      if (job.out) {
        at.store(job.out + ((row + r) * job.outputs + output),
                 formula::activate(job.activation, multiply_add(sum, coding.scale * scale, bias)));
      } else {
        store_codes(job.out_codes.codes(row + r) + column, requantize(job, sum, bias, scale));
      }
    }
  }
}

template <int kRows>
void multiply_rows(const Int8Linear& shared_job, int64_t row, int64_t output, int64_t width) {
  static constexpr std::array kTiles = {&multiply_codes<kRows, 1>, &multiply_codes<kRows, 2>,
                                        &multiply_codes<kRows, kSumVectors - 1>,
                                        &multiply_codes<kRows, kSumVectors>};
  int32_t sums[kRows * kSumVectors * kLanes];
  kTiles[ceil_div(width, kLanes) - 1](sums, shared_job, row, output);
  const Int8Linear job = shared_job;  // a copy that no store can change stays in registers
  finish_tile<kRows>(job, sums, row, output, width);
}

// A strip of rows stays in the cache while it meets one run of outputs after another.
void multiply_strip(const Int8Linear& job, int64_t first, int64_t end) {
  for (int64_t output = 0; output < job.outputs; output += kSumVectors * kLanes) {
    const int64_t width = lesser(kSumVectors * kLanes, job.outputs - output);
    int64_t row = first;
    for (; row + kCodeRows <= end; row += kCodeRows)
      multiply_rows<kCodeRows>(job, row, output, width);
    for (; row + 2 <= end; row += 2) multiply_rows<2>(job, row, output, width);
    if (row < end) multiply_rows<1>(job, row, output, width);
  }
  for (int64_t row = first; !job.out && row < end; ++row) job.pass_coding_on(row);
}

void int8_layers(const Int8Layers& job) {
  constexpr int64_t kStripRows = 4 * kCodeRows;
  const auto quantize = job.input.in.is_bf16 ? quantize_row<true> : quantize_row<false>;
  int64_t cost = job.input.out.length;
  for (const Int8Linear& layer : job.layers) cost += layer.outputs * (1 + layer.in.length / 64);
  parallel_for(job.input.rows, cost, [&](int64_t begin, int64_t end) HWY_ATTR {
    for (int64_t first = begin; first < end; first += kStripRows) {
      const int64_t last = lesser(first + kStripRows, end);
      for (int64_t row = first; row < last; ++row) quantize(job.input, row);
      for (const Int8Linear& layer : job.layers) multiply_strip(layer, first, last);
    }
  });
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(int8_layers, Int8Layers);
}  // namespace wick::kernels::cpu
#endif
