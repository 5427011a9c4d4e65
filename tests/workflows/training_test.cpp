// What a training step asks of a GPU, counted on the device that runs its kernels.
#include "workflows/training.h"

#include "kernels/runtime/sim/profile.h"
#include "nn/nn.h"
#include "tests/support.h"

namespace wick::test {
namespace {

data::Dataset texts() {
  return {nn::pack(to(rand({4, 5}) * 9, DType::i64)), tensor<int64_t>({0, 1, 1, 0})};
}

constexpr nn::LiteTransformerOptions kTiny{
    .vocab_size = 9, .width = 8, .layers = 4, .heads = 2, .max_length = 5};

int64_t waits_in_steps(nn::Module&& model, const data::Dataset& examples, FitOptions options) {
  model.to(gpu);
  options.batch = 2;
  Training training(model, examples, options);
  const int64_t before = kernels::memory_statistics(gpu).copies_to_host;
  for (int step = 0; step < 3; ++step) training.step();
  const int64_t after = kernels::memory_statistics(gpu).copies_to_host;
  training.losses();
  CHECK(kernels::memory_statistics(gpu).copies_to_host > after);
  return after - before;
}

TEST_CASE("a training step never waits for the GPU", "[workflows][devices]") {
  const data::Dataset images{randn({4, 1, 16, 16}), texts().labels};
  for (const DType dtype : {DType::f32, DType::bf16}) {
    const FitOptions options{.clip_norm = 1, .dtype = dtype};
    CHECK(waits_in_steps(nn::MLP({.inputs = 256, .width = 4}), images, options) == 0);
    CHECK(
        waits_in_steps(nn::CNN({.image_height = 16, .image_width = 16, .channels = 2, .width = 4}),
                       images, options) == 0);
    CHECK(waits_in_steps(nn::LiteTransformer(kTiny), texts(), options) == 0);
    CHECK(waits_in_steps(nn::LiteLanguageModel(kTiny), {texts().inputs}, options) == 0);
  }
}

TEST_CASE("a step of the Tiny Transformer takes few launches", "[workflows]") {
  for (const auto& [dtype, most] : {std::pair{DType::f32, 160}, {DType::bf16, 190}}) {
    nn::LiteTransformer model(kTiny);
    model.to(Device::sim);
    Training training(model, texts(), {.dtype = dtype});
    training.step();
    const kernels::sim::Profile profile;
    training.step();
    CHECK(profile.launches() <= most);
  }
}

}  // namespace
}  // namespace wick::test
