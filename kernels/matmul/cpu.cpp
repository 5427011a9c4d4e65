// The outer part of the CPU's matrix product. Each thread takes a rectangle of the result and
// works through it in blocks that fit its caches. cpu_tiles.h does the arithmetic.
#include "kernels/matmul/matmul.h"
#include "kernels/runtime/cpu/scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/matmul/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/matmul/cpu_tiles.h"
#include "kernels/runtime/cpu/simd_math.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

#include "kernels/elementwise/formulas.h"

constexpr int64_t kBlockDepth = 512;  // six rows of this many words fit L1 beside a panel's stream
constexpr int64_t kBlockWords = 128 << 10;  // a packed block of b stays in L2
constexpr int64_t kStripRows = 48;          // a strip of the result is activated while in cache
constexpr int64_t kFewRows = 3;             // up to here, any packing costs more than it saves
constexpr int64_t kSmallBatch = 128;        // up to here, a is packed in the place of b,
constexpr int64_t kLongSum = 256;  // if the sums are long enough to pay for transposing the result
constexpr int64_t kMultipliesPerElement = 16;  // what takes as long as one element of a plain loop

/// A part of the result.
struct Rectangle {
  int64_t row, rows, column, columns;
};

/// A part of an f32 result.
Rows result_rows(const Matmul& job, Rectangle part) {
  return Rows{job.out.f32(), job.columns}.from(part.row, part.column);
}

/// Activates finished sums, and puts them into the result, unless they are there already.
void finish(const Matmul& job, Rectangle part, Rows sums) {
  const Activation activation = job.activation;
  const Floats first = job.out + (part.row * job.columns + part.column);
  if (activation == Activation::none && first.address == sums.data) return;
  for (int64_t r = 0; r < part.rows; ++r) {
    const int64_t offset = (part.row + r) * job.columns + part.column;
    if (job.pre_activation) copy_floats(job.pre_activation + offset, sums[r], part.columns);
    const MutableFloats out = job.out + offset;
    for (const Chunk at : Chunks{part.columns})
      at.store(out, formula::activate(activation, at.load(sums[r])));
  }
}

/// The size of equal blocks, none over `limit`, that cover `length`.
int64_t even_block(int64_t length, int64_t limit, int64_t multiple) {
  return round_up(ceil_div(length, ceil_div(length, limit / multiple * multiple)), multiple);
}

/// What to fetch while `strip` of `part` is multiplied, at the depths from `k` to `k + depth`: what
/// `finish` will write, the next strip of a, and this strip's share of the next block of b. It
/// stays within the part, because a line that was fetched from another core has to be won back.
Upcoming look_ahead(const Matmul& job, Rectangle part, Rectangle strip, int64_t k, int64_t depth) {
  Upcoming upcoming;
  const bool is_last_strip = strip.row + strip.rows == part.row + part.rows;
  const bool is_last_block = k + depth == job.depth;
  if (is_last_block) {
    for (const Floats result : {job.out.is_bf16 ? job.out : MutableFloats(), job.pre_activation}) {
      if (result)
        upcoming.add(Matrix{result, job.columns}.from(strip.row, strip.column), strip.rows,
                     strip.columns);
    }
  }
  if (!is_last_strip || !is_last_block) {
    const int64_t row = is_last_strip ? part.row : strip.row + kStripRows;
    const int64_t first = is_last_strip ? k + depth : k;
    upcoming.add(job.a.from(row, first), lesser(kStripRows, part.row + part.rows - row),
                 lesser(depth, job.depth - first));
  }
  const int64_t next_column = is_last_block ? strip.column + strip.columns : strip.column;
  const int64_t columns = lesser(strip.columns, part.column + part.columns - next_column);
  const int64_t share = round_up(ceil_div(columns, ceil_div(part.rows, kStripRows)), kLanes);
  const int64_t done = (strip.row - part.row) / kStripRows * share;
  upcoming.add(job.b.from(is_last_block ? 0 : k + depth, next_column + done), depth,
               lesser(share, columns - done));
  return upcoming;
}

void multiply_blocked(const Matmul& job, Rectangle part) {
  const bool pairs = uses_pairs(job.a.data);
  const int64_t block_words = even_block(words_for(job.depth, pairs), kBlockDepth, kLanes);
  const int64_t block_depth = pairs ? 2 * block_words : block_words;
  const int64_t block_columns = even_block(part.columns, kBlockWords / block_words, kPanelWidth);
  // The sums of a bf16 result wait in f32 until they are finished: a strip's, or with several
  // blocks of depth, all rows'.
  const int64_t waiting = !job.out.is_bf16 ? 0 : job.depth <= block_depth ? kStripRows : part.rows;
  float* packed_b = scratch((block_columns + kStripRows) * block_words + waiting * block_columns);
  float* packed_a = packed_b + block_columns * block_words;
  const Rows unfinished{packed_a + kStripRows * block_words, block_columns};

  for (int64_t c = part.column; c < part.column + part.columns; c += block_columns) {
    for (int64_t k = 0; k < job.depth; k += block_depth) {
      const Panels b{packed_b, lesser(block_depth, job.depth - k),
                     lesser(block_columns, part.column + part.columns - c), pairs};
      b.pack(job.b.from(k, c));

      for (int64_t r = 0; r < part.rows; r += kStripRows) {
        const Rectangle strip{part.row + r, lesser(kStripRows, part.rows - r), c, b.columns};
        const Words a = left_factor(job.a.from(strip.row, k), strip.rows, b.depth, pairs, packed_a);
        const Rows sums = waiting > 0 ? unfinished.from(r % waiting, 0) : result_rows(job, strip);
        const Words bias = job.bias != nullptr ? Words{job.bias + c, 0} : kZeros;
        multiply_panels(sums, k == 0 ? bias : sums.words(), a, b, strip.rows, b.depth, b.columns,
                        look_ahead(job, part, strip, k, b.depth));
        if (k + b.depth == job.depth) finish(job, strip, sums);
      }
    }
  }
}

// A linear layer on very few examples: plain dot products, which read the weights in one stream.
void multiply_by_dots(const Matmul& job, Rectangle part) {
  for (int64_t c = part.column; c < part.column + part.columns; ++c) {
    const Floats b = job.b.at(0, c);
    const float bias = job.bias != nullptr ? job.bias[c] : 0;
    for (int64_t r = part.row; r < part.row + part.rows; ++r) {
      const Floats a = job.a.at(r, 0);
      const auto add = [=](Real sum, Chunk at) HWY_ATTR { return sum + at.load(a) * at.load(b); };
      job.out.f32()[r * job.columns + c] = sum_over(job.depth, add) + bias;
    }
  }
  finish(job, part, result_rows(job, part));
}

/// Adds to `part` the products at the depths from `k` to `k + kDepth`.
template <int kDepth>
void add_scaled_rows(const Matmul& job, Rectangle part, int64_t k) {
  const Words b{job.b.at(k, part.column).f32(), job.b.row_stride};
  const float* bias = job.bias != nullptr ? job.bias + part.column : nullptr;
  for (int64_t r = 0; r < part.rows; ++r) {
    Real scales[kDepth];
    for (int i = 0; i < kDepth; ++i) scales[i] = job.a.at(part.row + r, k + i)[0];
    float* out = result_rows(job, part)[r];

    for (const Chunk at : Chunks{part.columns}) {
      Real sum = k > 0 ? at.load(out) : bias != nullptr ? at.load(bias) : 0;
#pragma GCC unroll 8
      for (int i = 0; i < kDepth; ++i) sum = multiply_add(scales[i], at.load(b.at(i, 0)), sum);
      at.store(out, sum);
    }
  }
}

// With very few rows, or a depth of 1, the rows of b are scaled and added as they lie.
void multiply_by_rows(const Matmul& job, Rectangle part) {
  int64_t k = 0;
  for (; k + 8 <= job.depth; k += 8) add_scaled_rows<8>(job, part, k);
  for (; k < job.depth; ++k) add_scaled_rows<1>(job, part, k);
  finish(job, part, result_rows(job, part));
}

// A linear layer on a small batch. Its weights would have to be transposed to be packed, so it is
// cheaper to pack the examples instead, compute b' a', and transpose the small result.
void multiply_flipped(const Matmul& job, Rectangle part) {
  const int64_t height = round_up(part.rows, kLanes);
  const Rows flipped{scratch<float, 1>((part.columns + kPanelWidth) * height), height};
  multiply_blocked({flipped.data, job.b.from(0, part.column).transposed(),
                    job.a.from(part.row, 0).transposed(), part.columns, job.depth, height},
                   {0, part.columns, 0, part.rows});

  // Two threads share the cache line where their columns meet, so each writes to it only once.
  const Rows sums{flipped[part.columns], kPanelWidth};
  for (int64_t c = 0; c < part.columns; c += kPanelWidth) {
    const Rectangle panel{part.row, part.rows, part.column + c,
                          lesser(kPanelWidth, part.columns - c)};
    pack_rows(sums, flipped.from(c, 0).matrix().transposed(), panel.rows, panel.columns,
              Pairing::none);
    for (int64_t r = 0; r < panel.rows && job.bias != nullptr; ++r) {
      for (const Chunk at : Chunks{panel.columns})
        at.store(sums[r], at.load(sums[r]) + at.load(job.bias + panel.column));
    }
    finish(job, panel, sums);
  }
}

/// A cut of the result into `down` x `across` rectangles.
struct Grid {
  int64_t down, across;

  /// The size of a rectangle that is not at an edge. Rows are shared out evenly, as by any other
  /// kernel, so that the next one finds them in the same core's cache.
  int64_t rows(const Matmul& job) const { return ceil_div(job.rows, down); }
  int64_t columns(const Matmul& job) const {
    return round_up(ceil_div(job.columns, across), kLanes);
  }

  /// The cut into at most `parts` whose slowest thread finishes first. Threads share nothing, so
  /// each packs for itself. Reading a takes as long as some 32 more columns would, and
  /// transposing b as long as 40 more rows.
  static Grid best(const Matmul& job, int64_t parts) {
    const auto time = [&](Grid grid) {
      return (grid.rows(job) + (job.b.column_stride == 1 ? 0 : 40)) * (grid.columns(job) + 32);
    };
    Grid best{parts, 1};
    for (int64_t across = 2; across <= parts; ++across) {
      if (time({parts / across, across}) < time(best)) best = {parts / across, across};
    }
    return best;
  }

  Rectangle part(const Matmul& job, int64_t index) const {
    const int64_t row = index / across * rows(job);
    const int64_t column = index % across * columns(job);
    return {row, lesser(rows(job), job.rows - row), column,
            lesser(columns(job), job.columns - column)};
  }
};

using Method = void (*)(const Matmul&, Rectangle);

/// The way for a single, thin product, or null if the blocked one is best.
Method method_if_thin(const Matmul& job) {
  if (job.batch > 1 || job.out.is_bf16) return nullptr;
  const bool is_linear_layer = job.a.column_stride == 1 && job.b.row_stride == 1;
  if (job.rows <= kFewRows && is_linear_layer) return multiply_by_dots;
  const bool has_plain_rows = job.b.column_stride == 1 && !job.b.data.is_bf16;
  if ((job.rows <= kFewRows || job.depth == 1) && has_plain_rows) return multiply_by_rows;
  const bool is_small_batch =
      job.rows <= kSmallBatch && job.rows < job.columns && job.depth >= kLongSum;
  return is_linear_layer && is_small_batch ? multiply_flipped : nullptr;
}

void matmul(const Matmul& job) {
  const int64_t cost = (job.rows + kTileRows) * job.depth * job.columns / kMultipliesPerElement;
  if (const Method multiply = method_if_thin(job)) {
    // Threads take whole rows of an outer product, so that they write to different cache lines.
    const bool is_outer = job.rows > kFewRows && job.depth == 1;
    const int64_t count = is_outer ? job.rows : job.columns;
    const int64_t each = is_outer ? job.columns : ceil_div(cost, count);
    return parallel_for(count, each, [&](int64_t begin, int64_t end) HWY_ATTR {
      multiply(job, is_outer ? Rectangle{begin, end - begin, 0, job.columns}
                             : Rectangle{0, job.rows, begin, end - begin});
    });
  }

  const Grid grid = Grid::best(job, ceil_div(threads_for(job.batch * cost), job.batch));
  const int64_t parts = grid.down * grid.across;

  parallel_for(job.batch * parts, ceil_div(cost, parts), [&](int64_t begin, int64_t end) HWY_ATTR {
    for (int64_t task = begin; task < end; ++task) {
      const Rectangle part = grid.part(job, task % parts);
      if (part.rows > 0 && part.columns > 0) multiply_blocked(job.item(task / parts), part);
    }
  });
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(matmul, Matmul);
}  // namespace wick::kernels::cpu
#endif
