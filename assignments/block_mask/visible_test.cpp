#include "checks.h"
#include "optim/sgd.h"

using namespace wick;
using namespace wick::assignment;

namespace {

Tensor example() { return tensor({4, -2, 1, 0, 2, 2, 4, -1, 2, -2, 1, -1, 3, 3, 5}, {3, 5}); }

}  // namespace

TEST("scores of whole blocks") {
  const Tensor weight = tensor({1, -3, 0, 0, 2, 2, 0, 4}, {2, 4});
  expect_shape("the scores of 2 by 2", block_scores(weight, {2, 2}), {1, 2});
  expect_close("the scores of 2 by 2", block_scores(weight, {2, 2}), {2, 1});
  expect_close("the scores of 1 by 2", block_scores(weight, {1, 2}), {2, 0, 2, 2});
}

TEST("scores at the edges") {
  const Tensor scores = block_scores(example(), {2, 2});
  expect_shape("the example's scores", scores, {2, 3});
  expect_close("the example's scores", scores, {3, 1, 2, 1, 3, 5});
}

TEST("an exact count of blocks") {
  expect_close("the example's mask without one block",
               mask_of(unmasked(example()), Amount::count(1), {2, 2}),
               {1, 1, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1, 1, 1, 1});
  expect_close("the example's mask without half its blocks",
               mask_of(unmasked(example()), 0.5, {2, 2}),
               {1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 1, 1, 1});
  expect_close("the mask without 3 of 4 equal blocks",
               mask_of(unmasked(ones({2, 4})), Amount::count(3), {1, 2}), {0, 0, 0, 0, 0, 0, 1, 1});
}

TEST("masks stack") {
  const Tensor weight = tensor({1, 1, 9, 2, 3, 3, 8, 8}, {1, 8});
  const Tensor mask = tensor({0, 0, 0, 1, 1, 1, 1, 0}, {1, 8});
  const Given given("with a dead block, and three that score 1, 3 and 4 under their mask");
  expect_close("the mask without one more", mask_of({weight, mask}, Amount::count(1), {1, 2}),
               {0, 0, 0, 0, 1, 1, 1, 0});
  expect_close("the old mask, which should not change", mask, {0, 0, 0, 1, 1, 1, 1, 0});
}

TEST("several matrices compete") {
  const std::vector<Tensor> masks = mask_blocks(
      {unmasked(tensor({5, 5, 2, 2, 6, 6}, {1, 6})), unmasked(tensor({1, 1, 4, 4, 3, 3}, {3, 2}))},
      Amount::count(3), {1, 2});
  expect(masks.size() == 2, "there are {} masks for two matrices", masks.size());
  expect_close("the first mask", masks[0], {1, 1, 0, 0, 1, 1});
  expect_close("the second mask", masks[1], {0, 0, 1, 1, 0, 0});
}

TEST("training keeps the zeros") {
  nn::Sequential model = model_of({randn({4, 6}), randn({2, 4})});
  optim::SGD optimizer(model.parameters(), {.lr = 0.01, .momentum = 0.9});
  prune_blocks(model, 0.5, {2, 2}, Ranking::per_layer);
  const auto weight = [&] { return model.layers().front().as<nn::Linear>()->weight(); };
  const Tensor before = clone(weight().detach());
  expect_close("the number of zeros in layer 0", sum(before == 0).item(), 12);

  for (int step = 0; step < 3; ++step) {
    optimizer.zero_grad();
    backward(mean(square(model(randn({8, 6})))));
    optimizer.step();
  }
  expect_close("the number of zeros after training", sum(weight() == 0).item(), 12);
  expect(amax(abs(weight() - before)).item() > 0,
         "the survivors did not learn. Are they still the parameters that the optimizer has?");
}

TEST("block sparse rows: the example") {
  const Tensor pruned = tensor({4, -2, 0, 0, 0, 2, 4, 0, 0, 0, 0, 0, 3, 3, 5}, {3, 5});
  const BlockSparse packed = pack_blocks(pruned, {2, 2});
  expect_close("starts", tensor(packed.starts), {0, 1, 3});
  expect_close("columns", tensor(packed.columns), {0, 1, 2});
  expect_close("values", tensor(packed.values), {4, -2, 2, 4, 3, 3, 0, 0, 5, 0, 0, 0});
  expect_close("the product", block_linear(tensor({1, 2, 3, 4, 5}, {1, 5}), packed), {0, 10, 46});
}
