#include "data/batches.h"
#include "tests/support.h"

namespace wick::data {
namespace {

std::vector<int> one_epoch(const Batches& batches) {
  std::vector<Tensor> seen;
  for (const auto& [inputs, labels] : batches) {
    CHECK_CLOSE(std::get<Tensor>(inputs), labels * 10);
    seen.push_back(labels);
  }
  CHECK(std::ssize(seen) == batches.size());
  return cat(seen).to_vector<int>();
}

TEST_CASE("each epoch has every example once, with its label, in a new seeded order", "[data]") {
  const Dataset dataset{arange(50) * 10, arange(50)};
  const std::vector<int> in_order = dataset.labels.to_vector<int>();
  CHECK(one_epoch(Batches(dataset, {.size = 8, .shuffle = false})) == in_order);

  const Batches batches(dataset, {.size = 8, .device = Device::sim});
  manual_seed(4);
  const std::vector<int> first = one_epoch(batches);
  CHECK(std::ranges::is_permutation(first, in_order));
  CHECK(one_epoch(batches) != first);
  manual_seed(4);
  CHECK(one_epoch(batches) == first);
}

TEST_CASE("selecting sequences packs them again", "[data]") {
  const Dataset dataset{Sequences(arange(6), {1, 0, 2, 3}), arange(4)};
  const auto chosen = std::get<Sequences>(dataset.select({3, 1, 0}).inputs);
  CHECK(chosen.values().to_vector<int>() == std::vector{3, 4, 5, 0});
  CHECK(chosen.lengths() == std::vector<int64_t>{3, 0, 1});
  CHECK_FAILS(dataset.select({4}), "out of range");
  CHECK_FAILS((Dataset{arange(3), arange(2)}.select({0})), "3 inputs but 2 labels");
}

TEST_CASE("the held-out part has each class's share, whatever the seed", "[data]") {
  const Tensor labels = to(arange(300) >= 200, DType::i64);
  const Split split = hold_out(labels, 0.1);
  CHECK(split.train.size() == 270);
  CHECK(std::ranges::count_if(split.validation, [](int64_t row) { return row >= 200; }) == 10);
  CHECK(std::ranges::find_first_of(split.train, split.validation) == split.train.end());
  manual_seed(99);
  CHECK(hold_out(labels, 0.1).validation == split.validation);
}

}  // namespace
}  // namespace wick::data
