#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "checks.h"

using namespace wick;
using namespace wick::assignment;

namespace {

constexpr BlockSize kBlockSizes[] = {{1, 1}, {2, 2}, {3, 2}, {1, 4}, {4, 3}, {16, 16}};

struct Block {
  double total = 0;
  bool alive = false;
  std::vector<int64_t> places;

  double score() const { return total / std::ssize(places); }
};

/// By block row and block column. Each weight finds its block, so the edges are no special case.
using Blocks = std::map<std::pair<int64_t, int64_t>, Block>;

Blocks reference_blocks(const MaskedWeight& matrix, BlockSize size) {
  const std::vector<float> weight = matrix.weight.to_vector();
  const std::vector<float> mask = matrix.mask.to_vector();
  const int64_t columns = matrix.weight.size(1);
  Blocks blocks;
  for (int64_t i = 0; i < std::ssize(weight); ++i) {
    Block& block = blocks[{i / columns / size.rows, i % columns / size.columns}];
    block.total += std::abs(weight[i]) * mask[i];
    block.alive |= mask[i] != 0;
    block.places.push_back(i);
  }
  return blocks;
}

std::vector<std::vector<double>> reference_masks(const std::vector<MaskedWeight>& matrices,
                                                 Amount amount, BlockSize size) {
  std::vector<std::vector<double>> masks;
  std::vector<std::tuple<double, int64_t, size_t, std::vector<int64_t>>> order;
  for (const MaskedWeight& matrix : matrices) {
    for (const auto& [position, block] : reference_blocks(matrix, size)) {
      if (block.alive)
        order.emplace_back(block.score(), -std::ssize(block.places), masks.size(), block.places);
    }
    masks.push_back(matrix.mask.to_vector<double>());
  }
  std::ranges::sort(order);
  order.resize(amount.of(std::ssize(order)));
  for (const auto& [score, area, matrix, places] : order) {
    for (const int64_t place : places) masks[matrix][place] = 0;
  }
  return masks;
}

void check_masks(const std::vector<MaskedWeight>& matrices) {
  for (const BlockSize block : kBlockSizes) {
    for (const double share : {0.0, 0.1, 0.35, 0.5, 0.9, 1.0}) {
      const Given given("pruning {} of the blocks of {} by {}", share, block.rows, block.columns);
      const auto wanted = reference_masks(matrices, share, block);
      const std::vector<Tensor> masks = mask_blocks(matrices, share, block);
      expect(masks.size() == wanted.size(), "there are {} masks for {} matrices", masks.size(),
             wanted.size());
      for (size_t i = 0; i < masks.size(); ++i) {
        expect_shape(fmt::format("mask {}", i), masks[i], matrices[i].weight.shape());
        expect_close(fmt::format("mask {}", i), masks[i], wanted[i], 0);
      }
    }
  }
}

/// Ones and zeros, with about this share of ones.
Tensor coins(const Shape& shape, double share) { return to(rand(shape) < share, DType::f32); }

void check_model(Ranking ranking) {
  const Given given("ranking {}", ranking == Ranking::global ? "globally" : "per layer");
  const std::vector<Tensor> weights = {eighths({7, 9}), eighths({6, 7}), eighths({5, 6}) / 2};
  nn::Sequential model = model_of(weights);
  nn::prune::l1(model, 0.4, {"0"});
  std::vector<MaskedWeight> matrices = {{weights[0], clone(mask_in(model, 0))},
                                        unmasked(weights[2])};

  for (int time = 1; time <= 2; ++time) {
    const Given then("after l1 on layer 0, and {} of prune_blocks on layers 2 and 0", time);
    prune_blocks(model, 0.4, {2, 3}, ranking, {"2", "0"});
    const auto together = reference_masks(matrices, 0.4, {2, 3});
    for (int i = 0; i < 2; ++i) {
      const auto alone = reference_masks({matrices[i]}, 0.4, {2, 3});
      const Tensor mask = mask_in(model, 2 * i);
      expect_close(fmt::format("the mask of layer {}", 2 * i), mask,
                   ranking == Ranking::global ? together[i] : alone[0], 0);
      matrices[i].mask = clone(mask);
    }
  }
  expect(!is_masked(model, 1), "layer 1 was not named, but has a mask");
  const NamedTensors state = model.state_dict();
  expect_close("2.weight_orig", state.at("2.weight_orig"), weights[2].to_vector<double>(), 0);
  expect_close("2.bias", state.at("2.bias"), {1, 1, 1, 1, 1}, 0);
}

void check_packing(const Tensor& weight, BlockSize size) {
  const Given given("with a matrix {} in blocks of {} by {}", weight.shape(), size.rows,
                    size.columns);
  const std::vector<float> dense = weight.to_vector();
  const int64_t width = weight.size(1);
  std::vector<double> starts = {0}, columns, values;
  for (const auto& [position, block] : reference_blocks(unmasked(weight), size)) {
    if (position.second == 0) starts.push_back(starts.back());
    if (block.total == 0) continue;
    ++starts.back();
    columns.push_back(position.second);
    const size_t first = values.size();
    values.resize(first + size.rows * size.columns);
    for (const int64_t i : block.places)
      values[first + i / width % size.rows * size.columns + i % width % size.columns] = dense[i];
  }

  const BlockSparse packed = pack_blocks(weight, size);
  expect(packed.shape == weight.shape(), "`shape` is {}", packed.shape);
  expect_close("starts", tensor(packed.starts), starts, 0);
  expect_close("columns", tensor(packed.columns), columns, 0);
  expect_close("values", tensor(packed.values), values, 0);
  const Tensor x = transpose(eighths({width, 3}));
  const Tensor out = block_linear(x, packed);
  expect_shape("the product", out, {3, weight.size(0)});
  expect_close("the product", out, linear(x, weight).to_vector<double>());
}

}  // namespace

TEST("scores of awkward matrices") {
  for (const Tensor& weight : {eighths({1, 1}), eighths({7, 10}), eighths({13, 1}), zeros({3, 5}),
                               transpose(eighths({5, 9}))}) {
    for (const BlockSize size : kBlockSizes) {
      const Given given("with a matrix {} in blocks of {} by {}", weight.shape(), size.rows,
                        size.columns);
      const Blocks blocks = reference_blocks(unmasked(weight), size);
      std::vector<double> wanted;
      for (const auto& [position, block] : blocks) wanted.push_back(block.score());
      const auto [last_row, last_column] = blocks.rbegin()->first;
      const Tensor scores = block_scores(weight, size);
      expect_shape("the scores", scores, {last_row + 1, last_column + 1});
      expect_close("the scores", scores, wanted);
    }
  }
}

TEST("many ties") {
  for (const Tensor& weight : {ones({7, 9}), zeros({5, 5}), coins({9, 11}, 0.5)}) {
    const Given given("with one matrix {} that has no mask", weight.shape());
    check_masks({unmasked(weight)});
  }
}

TEST("several matrices with masks") {
  const Tensor often_zero = eighths({5, 7}) * coins({5, 7}, 0.4);
  check_masks({{eighths({7, 5}), coins({7, 5}, 0.3)},
               {often_zero, transpose(coins({7, 5}, 0.7))},
               {eighths({2, 3}), zeros({2, 3})},
               unmasked(often_zero)});
}

TEST("named layers, pruned again and again") {
  check_model(Ranking::per_layer);
  check_model(Ranking::global);
}

TEST("block sparse rows: awkward and huge matrices") {
  for (const BlockSize size : kBlockSizes) {
    check_packing(eighths({11, 13}) * coins({11, 13}, 0.1), size);
    check_packing(transpose(tensor({1, -1, -2, 2, 0, 0}, {3, 2})), size);
    check_packing(zeros({3, 5}), size);
  }

  const int64_t side = 49'999;
  const Given given("with one block in the last corner of a matrix [{0}, {0}]", side);
  BlockSparse huge{
      {side, side}, {2, 2}, std::vector<int64_t>(side / 2 + 1), {side / 2}, {3, 0, 0, 0}};
  huge.starts.push_back(1);
  std::vector<double> wanted(side);
  wanted.back() = 6;
  expect_close("the product", block_linear(full({1, side}, 2), huge), wanted);
}

TEST("refusals") {
  const auto check_all_refuse = [](const char* what, const Tensor& weight, BlockSize block) {
    const Given given("with {}", what);
    expect_refusal("block_scores", [&] { block_scores(weight, block); });
    expect_refusal("mask_blocks", [&] { mask_blocks({unmasked(weight)}, 0.5, block); });
  };
  check_all_refuse("blocks of 0 rows", ones({4, 4}), {0, 2});
  check_all_refuse("blocks of -1 columns", ones({4, 4}), {2, -1});
  check_all_refuse("a weight with one axis", ones({4}), {2, 2});
  check_all_refuse("a weight with three axes", ones({2, 2, 2}), {2, 2});
  check_all_refuse("a NaN", tensor({1, NAN, 2, 3}, {2, 2}), {1, 1});
  check_all_refuse("an infinity", tensor({1, 2, 3, -INFINITY}, {2, 2}), {1, 1});

  const Tensor weight = ones({4, 4});
  expect_refusal("a mask [1, 4] for a weight [4, 4]", [&] {
    mask_blocks({{weight, ones({1, 4})}}, 0.5, {2, 2});
  });
  expect_refusal("5 of 4 blocks", [&] { mask_of(unmasked(weight), Amount::count(5), {2, 2}); });
  expect_refusal("a NaN under a mask", [] {
    mask_of({tensor({1, NAN}, {1, 2}), tensor({1, 0}, {1, 2})}, 0.5, {1, 1});
  });
  expect_refusal("packing blocks of 0 columns", [&] { pack_blocks(weight, {2, 0}); });
  expect_refusal("packing three axes", [] { pack_blocks(ones({2, 2, 2}), {2, 2}); });
  expect_refusal("packing a NaN", [] { pack_blocks(full({2, 2}, NAN), {2, 2}); });
  const BlockSparse packed = pack_blocks(weight, {2, 2});
  expect_refusal("an x [2, 5] for 4 inputs", [&] { block_linear(ones({2, 5}), packed); });
  expect_refusal("an x [2, 4, 4]", [&] { block_linear(ones({2, 4, 4}), packed); });
}

TEST("a refusal leaves the model as it was") {
  const auto check_untouched = [](const char* what, const Tensor& last, Ranking ranking) {
    const Given given("when the last of three layers {}", what);
    nn::Sequential model = model_of({ones({4, 4}), ones({4, 4}), last});
    nn::prune::l1(model, 0.0, {"0"});
    expect_refusal("pruning", [&] { prune_blocks(model, Amount::count(2), {2, 2}, ranking); });
    expect_close("the old mask of layer 0", mask_in(model, 0), std::vector<double>(16, 1));
    expect(!is_masked(model, 1) && !is_masked(model, 2), "a layer was given a mask");
  };
  check_untouched("has too few blocks", ones({2, 2}), Ranking::per_layer);
  for (const Ranking ranking : {Ranking::per_layer, Ranking::global}) {
    check_untouched("holds a NaN", full({4, 4}, NAN), ranking);
    check_untouched("has a weight with four axes", ones({4, 4, 3, 3}), ranking);
  }
}
