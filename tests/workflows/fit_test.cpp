#include "workflows/fit.h"

#include <csignal>
#include <nlohmann/json.hpp>

#include "autograd/graph.h"
#include "nn/nn.h"
#include "tests/support.h"
#include "workflows/op_profile.h"

namespace wick::test {
namespace {

data::Dataset two_clouds(int64_t count) {
  const Tensor labels = to(rand({count}) < 0.5, DType::i64);
  return {randn({count, 4}) + 4 * unsqueeze(labels, 1), labels};
}

nn::MLP small_mlp() { return nn::MLP({4, 8, 1, 2}); }

TEST_CASE("fit learns, counts its steps, and gives the same bits for the same seed",
          "[workflows]") {
  const auto train = [] {
    manual_seed(1);
    nn::MLP model = small_mlp();
    const FitResult result = fit(model, two_clouds(200), two_clouds(100),
                                 {.steps = 150, .batch = 16, .lr = 0.02, .quiet = true});
    CHECK(result.steps == 150);
    CHECK(result.epochs.size() == 12);
    CHECK(result.epochs.back().validation->accuracy > 0.97);
    return model.parameters()[0];
  };
  CHECK_CLOSE(train(), train(), 0);
}

TEST_CASE("the validation data chooses the epoch that is kept", "[workflows]") {
  manual_seed(1);
  nn::MLP model = small_mlp();
  const data::Dataset train = two_clouds(200);
  const data::Dataset contrary{train.inputs, 1 - train.labels};
  const FitResult result =
      fit(model, train, contrary, {.epochs = 8, .lr = 0.03, .keep_best = true, .quiet = true});
  const double kept = evaluate(model, contrary).accuracy;
  CHECK(kept == result.epochs.at(result.kept_epoch).validation->accuracy);
  CHECK(kept > result.epochs.back().validation->accuracy);
  for (const Epoch& epoch : result.epochs) CHECK(kept > epoch.validation->accuracy - 0.036);
}

/// In eval mode, it gets the next number of `right` answers, which are all 0, each time.
struct Scripted : nn::Module {
  Tensor forward(const Tensor& x) override {
    if (is_training()) return x * weight;
    const Tensor is_wrong = unsqueeze(arange(x.size(0)) >= right.at(next++), 1);
    return is_wrong * tensor({0, 2}) + tensor({1, 0});
  }

  std::vector<int> right;
  size_t next = 0;
  Tensor weight = add_parameter("weight", ones({2}));
};

TEST_CASE("a lead within the noise does not bring an earlier epoch back", "[workflows]") {
  const auto kept_of = [](const std::vector<int>& right) {
    Scripted model;
    model.right = right;
    const data::Dataset data{ones({100, 2}), zeros({100}, {DType::i64})};
    return fit(model, data, data, {.epochs = 3, .keep_best = true, .quiet = true}).kept_epoch;
  };
  CHECK(kept_of({80, 90, 88}) == 2);  // the noise of 90 in 100 is 3
  CHECK(kept_of({80, 90, 86}) == 1);
  CHECK(kept_of({90, 88, 86}) == 1);
}

TEST_CASE("from any checkpoint, a run ends with the same bits", "[workflows][devices]") {
  for (const Device device : {Device::cpu, gpu}) {
    const bool is_slow = device == Device::sim;
    const auto run = [&](const Checkpoints& checkpoints) {
      manual_seed(3);
      const int64_t length = is_slow ? 3 : 90;
      const data::Dataset texts{
          Sequences(to(rand({5 * length}) * 7, DType::i64), std::vector<int64_t>(5, length)),
          tensor<int64_t>({0, 1, 1, 0, 1})};
      nn::LiteTransformer model({.vocab_size = 7,
                                 .width = 8,
                                 .layers = 1,
                                 .heads = 1,
                                 .max_length = length,
                                 .dropout = 0.2});
      model.to(device);
      const FitResult result = fit(model, texts, texts,
                                   {.epochs = is_slow ? 1 : 3,
                                    .batch = 2,
                                    .token_dropout = 0.2,
                                    .dtype = DType::bf16,
                                    .keep_best = true,
                                    .quiet = true},
                                   checkpoints);
      NamedTensors end = model.state_dict();
      end["losses"] = tensor(result.losses);
      end["kept"] = tensor<int64_t>({static_cast<int64_t>(result.kept_epoch)});
      return end;
    };
    std::vector<NamedTensors> saved;
    const NamedTensors expected =
        run({[&](const NamedTensors& state) { saved.push_back(state); }, 1});
    REQUIRE(saved.size() == (is_slow ? 2 : 8));
    for (const NamedTensors& state : saved) {
      for (const auto& [name, x] : run({.resume_from = state})) {
        CAPTURE(to_string(device), &state - saved.data(), name);
        CHECK_CLOSE(x, expected.at(name), 0);
      }
    }
  }
}

TEST_CASE("Ctrl-C saves after the step that is under way", "[workflows]") {
  nn::MLP model = small_mlp();
  std::vector<int64_t> saved_steps;
  const auto save = [&](const NamedTensors& state) {
    saved_steps.push_back(state.at("losses").numel());
    if (saved_steps.size() == 1) std::raise(SIGINT);
  };
  CHECK_FAILS(fit(model, two_clouds(500), {}, {.quiet = true}, {save, 5}),
              "interrupted after step 6");
  CHECK(saved_steps == std::vector<int64_t>{5, 6});
}

/// Applies `op` to its input times a parameter.
struct Scaled : nn::Module {
  explicit Scaled(Tensor (*op)(const Tensor&)) : op(op) {}
  Tensor forward(const Tensor& x) override { return op(x * scale); }

  Tensor (*op)(const Tensor&);
  Tensor scale = add_parameter("scale", ones({2}));
};

TEST_CASE("a run that diverges names the step and the first op", "[workflows][devices]") {
  on_every_device([](Device device) {
    const auto train = [&](Tensor (*op)(const Tensor&), float poison) {
      const Tensor inputs = ones({4, 2});
      assign(select(inputs, 0, 2), poison);
      Scaled model(op);
      model.to(device);
      manual_seed(5);
      fit(model, {inputs, zeros({4}, {DType::i64})}, {}, {.batch = 1, .quiet = true});
    };
    manual_seed(5);
    const std::vector<int64_t> order = permutation(4);
    const auto step = std::ranges::find(order, 2) - order.begin() + 1;
    CHECK_FAILS(train(log, -1), fmt::format("in step {}: log (forward)", step));
    CHECK_FAILS(train(sqrt, 0), fmt::format("in step {}: sqrt (backward)", step));
  });
  nn::MLP model = small_mlp();
  CHECK_FAILS(fit(model, two_clouds(50), {}, {.lr = 1e30, .quiet = true}), "training has diverged");
}

TEST_CASE("a profile counts each op of each pass, on one timeline", "[workflows]") {
  nn::MLP model = small_mlp();
  const data::Dataset data = two_clouds(10);
  const OpProfile profile;
  fit(model, data, data, {.steps = 3, .quiet = true});

  std::map<std::string, int> calls;
  double end = 0;
  const nlohmann::json trace = nlohmann::json::parse(profile.trace());
  for (const auto& event : trace["traceEvents"]) {
    ++calls[event["name"]];
    CHECK(event["ts"].get<double>() >= end);
    end = event["ts"].get<double>() + event["dur"].get<double>();
  }
  CHECK(calls["linear"] == 3 * 2);
  CHECK(calls["linear backward"] == 3 * 5);  // the first layer's input needs no gradient
  CHECK(calls["cross_entropy"] == 3);
  CHECK(profile.table().find("optimizer") != std::string::npos);
}

}  // namespace
}  // namespace wick::test
