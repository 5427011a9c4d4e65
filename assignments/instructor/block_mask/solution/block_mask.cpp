#include "block_mask.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "autograd/ops.h"
#include "kernels/runtime/portable.h"

namespace wick::assignment {
namespace {

void check_weight(const char* name, const Tensor& weight, BlockSize block) {
  check(block.rows >= 1 && block.columns >= 1, "{}: a block cannot be {} by {}", name, block.rows,
        block.columns);
  check(weight.rank() == 2, "{}: a weight of shape {} is no matrix", name, weight.shape());
  check(std::isfinite(amax(abs(weight)).item()), "{}: a weight is not finite", name);
}

/// [blocks down, blocks across].
Shape grid_of(const Tensor& x, BlockSize block) {
  return {ceil_div(x.size(0), block.rows), ceil_div(x.size(1), block.columns)};
}

/// A view of each block, row by row. `split` leaves the last part short, as the edges need.
std::vector<Tensor> blocks_of(const Tensor& x, BlockSize block) {
  std::vector<Tensor> blocks;
  for (const Tensor& strip : split(x.detach(), block.rows, 0)) {
    for (const Tensor& part : split(strip, block.columns, 1)) blocks.push_back(part);
  }
  return blocks;
}

float score_of(const Tensor& part) {
  double total = 0;
  for (const float value : part.to_vector()) total += std::abs(value);
  return static_cast<float>(total / part.numel());
}

bool is_all_zero(const Tensor& part) { return amax(abs(part)).item() == 0; }

struct Candidate {
  float score;
  Tensor mask;  ///< a view of the block in the new mask
};

bool goes_first(const Candidate& a, const Candidate& b) {
  return std::tuple(a.score, -a.mask.numel()) < std::tuple(b.score, -b.mask.numel());
}

MaskedWeight masked_weight_of(const nn::Child& child) {
  const Tensor weight = child.as<nn::Linear>()->weight();
  const auto* masked = child.as<nn::prune::MaskedLinear>();
  return {weight, masked != nullptr ? masked->mask() : ones(weight.shape())};
}

/// Adds what the stored block `n`, in this block row, gives for one example.
void add_block(float* out, const float* in, const BlockSparse& weight, int64_t block_row,
               int64_t n) {
  const BlockSize block = weight.block;
  const int64_t top = block_row * block.rows;
  const int64_t left = weight.columns[n] * block.columns;
  const int64_t rows = std::min(block.rows, weight.shape[0] - top);
  const int64_t columns = std::min(block.columns, weight.shape[1] - left);
  const float* values = &weight.values[n * block.rows * block.columns];
  for (int64_t r = 0; r < rows; ++r) {
    for (int64_t c = 0; c < columns; ++c)
      out[top + r] += values[r * block.columns + c] * in[left + c];
  }
}

}  // namespace

Tensor block_scores(const Tensor& weight, BlockSize block) {
  check_weight("block_scores", weight, block);
  std::vector<float> scores;
  for (const Tensor& part : blocks_of(weight, block)) scores.push_back(score_of(part));
  return tensor(scores, grid_of(weight, block));
}

std::vector<Tensor> mask_blocks(const std::vector<MaskedWeight>& matrices, nn::prune::Amount amount,
                                BlockSize block) {
  std::vector<Tensor> masks;
  std::vector<Candidate> alive;
  for (const auto& [weight, mask] : matrices) {
    check_weight("mask_blocks", weight, block);
    check(mask.shape() == weight.shape(), "mask_blocks: a mask of shape {} does not fit {}",
          mask.shape(), weight.shape());
    masks.push_back(clone(mask));
    const std::vector<float> scores = block_scores(weight * mask, block).to_vector();
    const std::vector<Tensor> parts = blocks_of(masks.back(), block);
    for (size_t i = 0; i < parts.size(); ++i) {
      if (!is_all_zero(parts[i])) alive.push_back({scores[i], parts[i]});
    }
  }

  // They were listed by matrix and row by row, and a stable sort leaves equals in that order.
  std::ranges::stable_sort(alive, goes_first);
  const int64_t count = amount.of(std::ssize(alive));
  for (int64_t i = 0; i < count; ++i) assign(alive[i].mask, 0);
  return masks;
}

void prune_blocks(nn::Module& model, nn::prune::Amount amount, BlockSize block, Ranking ranking,
                  const nn::prune::Layers& layers) {
  const NoGrad no_grad;
  const auto selected = nn::prune::select(model, layers);
  std::vector<MaskedWeight> matrices;
  matrices.reserve(selected.size());
  for (const auto& [name, child] : selected) matrices.push_back(masked_weight_of(*child));

  std::vector<Tensor> masks;
  if (ranking == Ranking::global) {
    masks = mask_blocks(matrices, amount, block);
  } else {
    for (const MaskedWeight& one : matrices) masks.push_back(mask_blocks({one}, amount, block)[0]);
  }

  // Only now, when nothing more can be refused, does the model change.
  for (size_t i = 0; i < masks.size(); ++i)
    assign(nn::prune::attach_mask(*selected[i].second).mask(), masks[i]);
}

BlockSparse pack_blocks(const Tensor& weight, BlockSize block) {
  check_weight("pack_blocks", weight, block);
  const Shape grid = grid_of(weight, block);
  const std::vector<Tensor> parts = blocks_of(weight, block);
  BlockSparse packed{.shape = weight.shape(), .block = block, .starts = {0}};
  for (int64_t row = 0; row < grid[0]; ++row) {
    for (int64_t column = 0; column < grid[1]; ++column) {
      const Tensor& part = parts[row * grid[1] + column];
      if (is_all_zero(part)) continue;
      const Tensor filled = zeros({block.rows, block.columns});
      assign(slice(slice(filled, 0, 0, part.size(0)), 1, 0, part.size(1)), part);
      for (const float value : filled.to_vector()) packed.values.push_back(value);
      packed.columns.push_back(column);
    }
    packed.starts.push_back(std::ssize(packed.columns));
  }
  return packed;
}

Tensor block_linear(const Tensor& x, const BlockSparse& weight) {
  const int64_t outputs = weight.shape[0];
  const int64_t inputs = weight.shape[1];
  check(x.rank() == 2 && x.size(1) == inputs, "block_linear: x must be [batch, {}], not {}", inputs,
        x.shape());
  const std::vector<float> in = x.to_vector();
  std::vector<float> out(x.size(0) * outputs);
  for (int64_t example = 0; example < x.size(0); ++example) {
    for (int64_t row = 0; row + 1 < std::ssize(weight.starts); ++row) {
      for (int64_t n = weight.starts[row]; n < weight.starts[row + 1]; ++n)
        add_block(&out[example * outputs], &in[example * inputs], weight, row, n);
    }
  }
  return tensor(out, {x.size(0), outputs});
}

}  // namespace wick::assignment
