#include "nn/prune/prune.h"

#include "nn/nn.h"
#include "nn/prune/gradual.h"
#include "nn/prune/shrink.h"
#include "optim/optim.h"
#include "tests/support.h"

namespace wick::test {
namespace {

namespace prune = nn::prune;
using prune::Amount;
using Sizes = std::map<std::string, int64_t>;

constexpr nn::MLPOptions kSmall{.inputs = 20, .width = 9, .classes = 4};

int64_t zeros_in(const nn::Module& model) {
  const nn::ParameterCount count = nn::count_parameters(model.state_dict());
  return count.parameters - count.nonzero;
}

Tensor state_of(const nn::Module& model, const std::string& name) {
  return model.state_dict().at(name).detach();
}

/// A matrix "0" and a convolution's weight "1", as in the fixture.
nn::Sequential two_weights(Device device) {
  const NamedTensors weights = fixture("pruning", "dense.", device);
  return nn::Sequential(nn::Linear(weights.at("0.weight"), Tensor()),
                        nn::Linear(weights.at("1.weight"), Tensor()));
}

TEST_CASE("each method gives PyTorch's masks, also on top of another", "[nn][devices]") {
  using Step = std::pair<std::string, std::function<void(nn::Module&)>>;
  const std::vector<Step> steps = {
      {"rows", [](nn::Module& m) { prune::ln_structured(m, 0.25); }},
      {"share", [](nn::Module& m) { prune::l1(m, 0.3); }},
      {"columns",
       [](nn::Module& m) {
         prune::ln_structured(m, Amount::count(2), {1, 1});
       }},
      {"count", [](nn::Module& m) { prune::l1(m, Amount::count(5), {"1"}); }},
      {"largest",
       [](nn::Module& m) {
         prune::ln_structured(m, 0.4, {INFINITY, -1});
       }},
      {"global", [](nn::Module& m) { prune::global_l1(m, Amount::count(17)); }},
      {"rows_again", [](nn::Module& m) { prune::ln_structured(m, 0.5); }}};
  on_every_device([&](Device device) {
    nn::Sequential model = two_weights(device);
    for (const auto& [name, step] : steps) {
      INFO(name);
      step(model);
      for (const std::string mask : {"0.weight_mask", "1.weight_mask"})
        CHECK_CLOSE(state_of(model, mask), fixture("pruning", name + '.').at(mask), 0);
    }
  });
}

TEST_CASE("two of four neighbouring inputs or channels stay", "[nn][devices]") {
  on_every_device([](Device device) {
    nn::Sequential model = two_weights(device);
    prune::two_of_four(model);
    for (const auto& [name, mask] : fixture("pruning", "two_of_four."))
      CHECK_CLOSE(state_of(model, name), mask, 0);
  });

  nn::Sequential odd;
  odd.add(nn::Linear(tensor({4, -3, 2, 1, 1, -5, 6}, {1, 7}), Tensor()));
  for (int repeat = 0; repeat < 2; ++repeat) {
    prune::two_of_four(odd);
    CHECK_CLOSE(state_of(odd, "0.weight_mask"), tensor({1, 1, 0, 0, 0, 1, 1}, {1, 7}), 0);
  }
}

TEST_CASE("random masks have the exact count and follow the seed", "[nn]") {
  const auto mask_for = [](uint64_t seed) {
    manual_seed(seed);
    nn::MLP model(kSmall);
    prune::random(model, 0.5, {"fc1"});
    prune::random(model, 0.5, {"fc1"});
    CHECK(zeros_in(model) == 135);
    return state_of(model, "fc1.weight_mask");
  };
  CHECK_CLOSE(mask_for(1), mask_for(1), 0);
  CHECK(difference(mask_for(1), mask_for(2)) != kNoDifference);
}

TEST_CASE("a name selects a layer or all that lie in a module", "[nn]") {
  nn::Sequential model;
  model.add("block1", nn::MLP(kSmall));
  model.add("block10", nn::MLP(kSmall));
  CHECK(prune::select(model, {}).size() == 6);
  CHECK(prune::select(model, {"block1", "block1.fc2"}).size() == 3);
  CHECK(prune::select(model, {"block10.fc2"}).at(0).first == "block10.fc2");
  CHECK_FAILS(prune::select(model, {"block"}), "block1.fc1, block1.fc2");
  prune::mask_zeros(model, {});
  CHECK(prune::remove(model).empty());
}

TEST_CASE("gradual pruning follows the cubic and never unmasks", "[nn]") {
  const prune::GradualSchedule schedule{.final_sparsity = 0.8, .first_step = 10, .last_step = 30};
  CHECK_CLOSE({schedule.sparsity_at(0), schedule.sparsity_at(20), schedule.sparsity_at(99)},
              std::vector<double>{0, 0.7, 0.8}, 1e-12);
  CHECK(prune::GradualSchedule{0.5, 3, 3}.sparsity_at(3) == 0.5);

  nn::MLP model(kSmall);  // 297 weights
  for (const auto& [sparsity, zeros] : {std::pair{0.0, 0}, {0.7, 208}, {0.8, 238}, {0.1, 238}}) {
    prune::global_l1_to(model, sparsity);
    CHECK(model.state_dict().contains("fc3.weight_mask"));
    CHECK(zeros_in(model) == zeros);
  }
}

TEST_CASE("a shrunk model gives the same outputs, and loads into a resized one", "[nn][devices]") {
  on_every_device([](Device device) {
    nn::MLP model(kSmall);
    model.to(device);
    prune::ln_structured(model, Amount::count(4), {.dim = 0}, {"fc1"});
    prune::ln_structured(model, Amount::count(3), {.dim = 1}, {"fc3"});
    prune::l1(model, Amount::count(7), {"fc1"});
    const Tensor x = randn({5, 20}, device);
    const Tensor before = model(x);

    CHECK(prune::shrink(model) == Sizes{{"fc1", 5}, {"fc2", 6}});
    CHECK_CLOSE(model(x), before);
    CHECK(zeros_in(model) == 7);
    CHECK(model.parameters().size() == 6);
    CHECK(prune::shrink(model).empty());

    nn::MLP loaded(kSmall);
    loaded.to(device);
    prune::resize(loaded, "fc1", 5);
    prune::resize(loaded, "fc2", 6);
    loaded.load_state_dict(model.state_dict());
    CHECK_CLOSE(loaded(x), before);
  });
}

TEST_CASE("shrinking spreads to the layers before, and leaves one unit", "[nn]") {
  nn::MLP model(kSmall);
  prune::l1(model, 1.0, {"fc2"});
  const Tensor x = randn({5, 20});
  const Tensor before = model(x);
  CHECK(prune::shrink(model) == Sizes{{"fc1", 1}, {"fc2", 1}});
  CHECK_CLOSE(model(x), before);

  // Unit 1 of the second layer has no output, and only it listens to unit 1 of the first.
  nn::Sequential chain(nn::Linear(3, 2), nn::ReLU(),
                       nn::Linear(tensor({1, 0, 0, 1}, {2, 2}), Tensor()), nn::ReLU(),
                       nn::Linear(tensor({1, 0}, {1, 2}), Tensor()));
  CHECK(prune::shrink(chain) == Sizes{{"0", 1}, {"2", 1}});
}

TEST_CASE("a constant unit stays if there is no bias to take it over", "[nn]") {
  nn::Sequential model(nn::Linear(tensor({0, 0, 1}, {3, 1}), tensor({2, 0, 1})), nn::GELU(),
                       nn::Dropout(), nn::Linear(3, 2, false));
  model.eval();
  const Tensor before = model(ones({1, 1}));
  CHECK(prune::shrink(model) == Sizes{{"0", 2}});
  CHECK_CLOSE(model(ones({1, 1})), before);
}

TEST_CASE("hidden layers are found at any depth, and only they can be resized", "[nn]") {
  nn::LiteTransformer model({.vocab_size = 5, .width = 8, .layers = 2, .heads = 2});
  const prune::Layers hidden = prune::hidden_layers(model);
  CHECK(std::ranges::count(hidden, "blocks.1.ffn.net.0") == 1);
  CHECK(std::ranges::count(hidden, "blocks.1.ffn.net.2") == 0);

  nn::MLP mlp(kSmall);
  CHECK(prune::hidden_layers(mlp) == prune::Layers{"fc1", "fc2"});
  CHECK_FAILS(prune::resize(mlp, "fc3", 2), "no hidden layer");
  CHECK_FAILS(prune::resize(mlp, "fc1", 10), "1 to 9 units");
}

TEST_CASE("global masks are PyTorch's, also when they stack", "[nn][devices]") {
  on_every_device([](Device device) {
    nn::MLP model(kSmall);
    model.load_state_dict(fixture("compression", "dense."));
    model.to(device);
    for (const char* stage : {"pruned_once.", "pruned_twice."}) {
      prune::global_l1(model, 0.5);
      const NamedTensors expected = fixture("compression", stage);
      CHECK(model.state_dict().size() == expected.size());
      for (const auto& [name, x] : model.state_dict()) CHECK_CLOSE(x, expected.at(name), 0);
    }
  });
}

TEST_CASE("the count is exact among ties, and a half goes to the even number", "[nn]") {
  for (const auto& [weights, pruned] : {std::pair{5, 2}, {7, 4}, {100, 50}}) {
    nn::Sequential model;
    model.add(nn::Linear(ones({1, weights}), Tensor()));
    prune::global_l1(model, 0.5);
    CHECK(zeros_in(model) == pruned);
  }
}

TEST_CASE("masks hold through training, and zeros regrow once they are removed", "[nn][devices]") {
  nn::MLP model(kSmall);
  model.to(gpu);
  optim::AdamW optimizer(model.parameters(), {.lr = 0.01});
  const auto train = [&] {
    for (int step = 0; step < 3; ++step) {
      optimizer.zero_grad();
      backward(cross_entropy(model(randn({4, 20}, gpu)), arange(4, {DType::i64, gpu})));
      optimizer.step();
    }
  };
  train();  // so that the optimizer has momentum for the weights that will be masked
  prune::global_l1(model, 0.6);
  const NamedTensors before = nn::apply_masks(model.state_dict());
  train();
  CHECK(prune::remove(model) == std::vector<std::string>{"fc1", "fc2", "fc3"});
  CHECK(zeros_in(model) == 178);
  CHECK_CLOSE(model.state_dict().at("fc1.weight") == 0, before.at("fc1.weight") == 0, 0);
  CHECK(difference(model.state_dict().at("fc3.weight"), before.at("fc3.weight")) != kNoDifference);
  train();
  CHECK(zeros_in(model) < 178);
}

TEST_CASE("a state that PyTorch saved with masks attached loads as their product", "[nn]") {
  NamedTensors state = fixture("compression", "pruned_once.");
  nn::MLP model(kSmall);
  model.load_state_dict(state);
  CHECK_CLOSE(model.state_dict().at("fc2.weight"),
              state.at("fc2.weight_orig") * state.at("fc2.weight_mask"), 0);
  state.erase("fc2.weight_mask");
  CHECK_FAILS(model.load_state_dict(state), "missing: fc2.weight; unknown: fc2.weight_orig");
}

TEST_CASE("what cannot be pruned is refused", "[nn]") {
  nn::MLP model(kSmall);
  nn::Linear alone(2, 2);
  CHECK_FAILS(prune::global_l1(model, 50), "from 0 to 1");
  CHECK_FAILS(prune::global_l1(alone, 0.5), "no float Linear layers inside");
  CHECK_FAILS(prune::mask_zeros(model, {"relu1"}), "named 'relu1'");
  CHECK_FAILS(prune::l1(model, Amount::count(40)), "cannot mask 40 of the 36");
  CHECK_FAILS(prune::ln_structured(model, 0.5, {.n = 0}), "above 0");
  CHECK_FAILS(prune::ln_structured(model, 0.5, {.dim = 2}), "ln_structured");
  CHECK(prune::remove(model).empty());  // none of them has left a mask behind
  assign(model.state_dict().at("fc2.weight").detach(), NAN);
  CHECK_FAILS(prune::global_l1(model, 0.5), "fc2 has weights that are not finite");
}

}  // namespace
}  // namespace wick::test
