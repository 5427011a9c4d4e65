#include "autograd/graph.h"
#include "nn/nn.h"
#include "nn/prune/prune.h"
#include "nn/prune/sparse_linear.h"
#include "nn/quant/quantize.h"
#include "tests/support.h"

namespace wick::test {
namespace {

constexpr nn::CNNOptions kTiny{
    .image_height = 16, .image_width = 20, .channels = 2, .width = 5, .classes = 3};

void check_against_pytorch(const std::string& name, nn::Module&& layer, Device device) {
  INFO(name);
  const NamedTensors expected = fixture("windows", name + '.', device);
  layer.load_state_dict(nn::below("state.", expected));
  layer.to(device);
  const Tensor x = with_grad(expected.at("input"));
  const Tensor out = layer(x);
  CHECK_CLOSE(out, expected.at("output"));
  backward(out, expected.at("grad"));
  CHECK_CLOSE(grad_of(x), expected.at("input_grad"));
  for (const auto& [part, parameter] : layer.named_parameters())
    CHECK_CLOSE(grad_of(parameter), expected.at(part + "_grad"));
}

TEST_CASE("convolutions and pooling, and their gradients, are PyTorch's",
          "[nn][devices][sanitize]") {
  on_every_device([](Device device) {
    check_against_pytorch("conv", nn::Conv2d(19, 3, 3), device);
    check_against_pytorch("strided_conv", nn::Conv2d(2, 5, 4, {.stride = 3, .padding = 2}), device);
    check_against_pytorch("max", nn::MaxPool2d(2), device);
    check_against_pytorch("overlapping_max", nn::MaxPool2d(3, {2, 1}), device);
    check_against_pytorch("mean", nn::AvgPool2d(3, {2, 1}), device);

    const NamedTensors conv = fixture("windows", "conv.", device);
    CHECK_CLOSE(conv2d(conv.at("input"), conv.at("state.weight"), conv.at("state.bias")),
                conv.at("output"));
    CHECK_CLOSE(flatten(max_pool2d(tensor({1, NAN, 3, 2}, {1, 1, 2, 2}, device), 2)),
                tensor({NAN}));
    CHECK(conv2d(zeros({0, 19, 3, 3}, {.device = device}), conv.at("state.weight")).shape() ==
          Shape{0, 3, 1, 1});
  });
}

TEST_CASE("images that do not fit are refused", "[nn]") {
  CHECK_FAILS(nn::Conv2d(3, 4, 3)(zeros({1, 2, 5, 5})), "[batch, 3, height, width]");
  CHECK_FAILS(conv2d(zeros({1, 2, 2, 5}), zeros({4, 2, 3, 3})), "a window of 3 does not fit");
  CHECK_FAILS(max_pool2d(zeros({1, 1, 4, 4}), 2, {.padding = 2}), "over half the size");
  CHECK_FAILS(nn::CNN()(zeros({2, 27, 28})), "images of 28 x 28");
}

TEST_CASE("every parameter of the CNN gets a gradient, also in bf16", "[nn][devices]") {
  for (const Device device : {Device::cpu, gpu}) {
    manual_seed(2);
    nn::CNN model(kTiny);
    model.to(device);
    const Tensor x = randn({2, 16, 20}, device);
    const Tensor exact = model(x).detach();
    const Autocast autocast(DType::bf16);
    CHECK_CLOSE(model(x), exact, 0.01);
    backward(sum(model(x)));
    CHECK(model.named_parameters().size() == 8);
    for (const auto& [name, parameter] : model.named_parameters()) {
      INFO(name);
      CHECK(amax(abs(grad_of(parameter))).item() > 0);
    }
  }
}

TEST_CASE("whatever compresses a Linear compresses a convolution", "[nn]") {
  const Tensor x = randn({9, 16, 20});
  const auto pruned = [] {
    manual_seed(2);
    auto model = std::make_unique<nn::CNN>(kTiny);
    nn::prune::l1(*model, 0.3, {"conv1", "conv2"});
    return model;
  };
  const Tensor expected = (*pruned())(x);

  const auto sparse = pruned();
  nn::prune::to_sparse(*sparse, 0.2);
  CHECK(sparse->state_dict().contains("conv2.weight_bitmap"));
  CHECK_CLOSE((*sparse)(x), expected);

  using nn::quant::Mode;
  for (const nn::quant::Config& config :
       {nn::quant::Config(), {Mode::dynamic}, {Mode::weights_only}, nn::quant::kFp16}) {
    const auto model = pruned();
    nn::quant::prepare(*model, {}, config);
    (*model)(x);
    nn::quant::convert(*model);
    CHECK(model->state_dict().at("conv2.weight").shape() == Shape{4, 2, 5, 5});
    CHECK_CLOSE((*model)(x), expected, 0.003);
  }
}

}  // namespace
}  // namespace wick::test
