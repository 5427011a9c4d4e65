#include "autograd/graph.h"
#include "nn/nn.h"
#include "nn/packing.h"
#include "nn/prune/prune.h"
#include "nn/prune/sparse_linear.h"
#include "nn/quant/quantize.h"
#include "optim/optim.h"
#include "tests/autograd/reference.h"
#include "tests/support.h"

namespace wick::test {
namespace {

using namespace nn::quant;

/// relu(x weight' + bias) in double precision.
std::vector<double> plain_layer(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  const auto array = [](const Tensor& any) {
    return reference::Array{any.shape(), any.to_vector<double>()};
  };
  return reference::elementwise(
             {reference::matmul(array(x), reference::transposed(array(weight))), array(bias)},
             [](double product, double b, double) { return std::max(product + b, 0.0); })
      .values;
}

std::unique_ptr<nn::Sequential> three_layers() {
  auto model = std::make_unique<nn::Sequential>(nn::Linear(70, 50), nn::ReLU(), nn::Linear(50, 37),
                                                nn::Linear(37, 37));
  model->load_state_dict(fixture("int8_engine", "float."));
  return model;
}

TEST_CASE("each preset gives the scales and codes of PyTorch's qconfig", "[nn]") {
  for (const std::string name : {"default", "fbgemm", "qnnpack", "onednn"}) {
    const auto model = three_layers();
    prepare(*model, {}, preset(name));
    (*model)(fixture("int8_engine").at("input"));
    convert(*model);
    for (const auto& [part, expected] : fixture("int8_engine", name + ".state.")) {
      CAPTURE(name, part);
      // Past the first layer, the floats that are observed differ in their last bits.
      const Tensor actual = model->state_dict().at(part);
      const bool is_inexact = part.ends_with("input_scale") && part[0] != '0';
      CHECK_CLOSE(actual, expected, is_inexact ? 1e-8 : 0);
    }
  }
}

TEST_CASE("int8 layers hand on exactly the codes of PyTorch's x86 engine",
          "[nn][devices][sanitize]") {
  on_every_device([](Device device) {
    for (const std::string name : {"default", "fbgemm"}) {
      const auto model = three_layers();
      const Tensor x = fixture("int8_engine").at("input");
      prepare(*model);
      (*model)(x);
      convert(*model);
      // The last layer is made to copy its input, so that the codes come out as they are.
      NamedTensors state = fixture("int8_engine", name + ".state.");
      state["3.weight"] = to(arange(37) == unsqueeze(arange(37), 1), DType::i8);
      state["3.weight_scale"] = ones({37});
      state["3.bias"] = zeros({37});
      model->load_state_dict(state);
      model->to(device);
      const Tensor steps =
          round(to((*model)(to(x, device)), Device::cpu) / state.at("3.input_scale"));
      CHECK_CLOSE(steps + state.at("3.input_zero_point"),
                  fixture("int8_engine").at(name + ".codes"), 0);
    }
  });
}

TEST_CASE("codes carry NaN and GELU from one int8 layer to the next", "[nn][devices]") {
  on_every_device([](Device device) {
    nn::Sequential model(nn::Linear(9, 21), nn::GELU(), nn::Linear(21, 3));
    model.to(device);
    const Tensor x = randn({7, 9}, device);
    prepare(model);
    const Tensor expected = clone(model(x).detach());
    convert(model);
    assign(select(select(x, 0, 4), 0, 2), INFINITY);
    assign(select(expected, 0, 4), NAN);
    CHECK_CLOSE(model(x), expected, 0.01);
  });
}

TEST_CASE("a dynamic layer fits each row by itself", "[nn][devices][sanitize]") {
  on_every_device([](Device device) {
    const nn::Linear dense(randn({5, 43}), zeros({5}));
    QuantizedLinear layer(dense, kDynamic);
    const Tensor weight = layer.weight();
    layer.to(device);
    const Tensor x = randn({4, 43});
    const Tensor sizes = tensor({1e-6, 1, 1e6, 0}, {4, 1});
    const Tensor out = to(layer.apply(to(x * sizes, device), Activation::relu), Device::cpu);
    CHECK_CLOSE((slice(out, 0, 0, 3) / slice(sizes, 0, 0, 3)).to_vector<double>(),
                plain_layer(slice(x, 0, 0, 3), weight, zeros({5})), 0.12);
    CHECK_CLOSE(select(out, 0, 3), zeros({5}), 0);
  });
}

TEST_CASE("narrow weights are within half a step, and are the ones multiplied",
          "[nn][devices][sanitize]") {
  on_every_device([](Device device) {
    for (const WeightFormat format :
         {WeightFormat{16}, {8}, {8, 32, false}, {4}, {4, 32}, {4, 64, false}}) {
      CAPTURE(format.bits, format.group_size, format.symmetric);
      // The second group's weights are far smaller than the first's.
      const Tensor size = where(arange(75) < 64, 1.0, 0.01);
      const Tensor exact = (2 * rand({6, 75}) - 1) * size;
      const Tensor bias = randn({6});
      nn::Linear dense(exact, bias);
      dense.to(device);
      NarrowLinear layer(dense, format);
      const Tensor error = abs(to(layer.weight(), Device::cpu) - exact);
      const double half_step = format.bits == 16 ? 0x1p-11 : 1.001 / ((1 << format.bits) - 1);
      CHECK(amax(error / (format.group_size > 0 ? size : ones({}))).item() <= half_step);
      CHECK(amax(error).item() > 0);

      for (const int64_t rows : {0, 1, 3, 9}) {
        const Tensor x = randn({rows, 75}, device);
        CHECK_CLOSE(layer.apply(x, Activation::relu).to_vector<double>(),
                    plain_layer(x, layer.weight(), bias), 1e-5);
      }
    }
  });
  CHECK_FAILS(NarrowLinear(nn::Linear(full({1, 1}, 7e4), Tensor()), {16}), "f16 ends at 65504");
  CHECK_FAILS(NarrowLinear(nn::Linear(4, 4), {4, 48}), "power of two");
}

TEST_CASE("a sparse layer gives the same bits with any number of threads", "[nn][devices]") {
  on_every_device([](Device device) {
    if (device != Device::cpu) return;
    nn::prune::SparseLinear layer(
        nn::Linear(randn({200, 300}) * (rand({200, 300}) < 0.5), randn({200})));
    const Tensor x = randn({17, 300});
    const int before = thread_count();
    set_thread_count(1);
    const Tensor alone = layer(x);
    set_thread_count(5);
    CHECK_CLOSE(layer(x), alone, 0);
    set_thread_count(before);
  });
}

TEST_CASE("a sparse layer computes what the dense one does", "[nn][devices][sanitize]") {
  on_every_device([](Device device) {
    // The first output has no weights at all.
    const Tensor weight = randn({19, 70}) * (rand({19, 70}) < unsqueeze(linspace(0, 0.8, 19), 1));
    const Tensor bias = randn({19});
    nn::prune::SparseLinear layer(nn::Linear(weight, bias));
    layer.to(device);
    CHECK_CLOSE(layer.weight(), weight, 0);
    for (const int64_t rows : {0, 1, 4, 19, device == Device::sim ? 2 : 211}) {
      const Tensor x = randn({rows, 70}, device);
      CHECK_CLOSE(layer.apply(x, Activation::relu).to_vector<double>(),
                  plain_layer(x, weight, bias), 1e-5);
    }
    CHECK_FAILS(backward(sum(layer(with_grad(randn({70}, device))))),
                "a sparse layer has no gradient");
  });
}

TEST_CASE("packed weights have the documented bytes, and damaged ones are refused", "[nn]") {
  const Tensor codes = to(tensor({-8, 7, 0, 0, 1, 0, 0, 0, -1}, {3, 3}), DType::i8);
  NamedTensors sparse = nn::to_sparse_tensors("weight", codes);
  CHECK(sparse.at("weight_bitmap").to_vector<int>() == std::vector{0b10011, 1});
  CHECK(sparse.at("weight_values").to_vector<int>() == std::vector{-8, 7, 1, -1});
  CHECK(nn::to_nibbles(codes).to_vector<int>() == std::vector{0xF0, 0x88, 0x98, 0x88, 0x88, 0x87});
  NamedTensors nibbles = {{"weight_nibbles", nn::to_nibbles(codes)},
                          {"weight_shape", tensor<int64_t>({3, 3})}};
  CHECK_CLOSE(nn::without_nibbles(nibbles).at("weight"), codes, 0);
  CHECK(nn::count_parameters(nibbles).nonzero == 4);
  CHECK(nn::count_parameters(sparse).parameters == 9);

  sparse["weight_values"] = zeros({3});
  CHECK_FAILS(nn::without_sparse_tensors(sparse), "asks for 4 values, and there are 3");
  nibbles["weight_shape"] = sparse["weight_shape"] = tensor<int64_t>({1 << 20, 1 << 20});
  CHECK_FAILS(nn::without_sparse_tensors(sparse), "does not have a bit for each");
  CHECK_FAILS(nn::without_nibbles(nibbles), "does not have four bits for each");
}

TEST_CASE("simulated rounding trains, keeps pruned zeros, and is what converting gives",
          "[nn][devices]") {
  for (const Device device : {Device::cpu, gpu}) {
    manual_seed(1);
    nn::MLP model({.inputs = 6, .width = 8, .layers = 1, .classes = 3});
    model.to(device);
    nn::prune::l1(model, 0.5);
    prepare(model, {}, {.observer = ObserverKind::moving_average});
    simulate(model);
    optim::AdamW optimizer(model.parameters(), {.lr = 0.05});
    const Tensor x = randn({3, 6}, device);
    std::vector<float> losses;
    for (int step = 0; step < 8; ++step) {
      const Tensor loss = cross_entropy(model(x), arange(3, {DType::i64, device}));
      optimizer.zero_grad();
      backward(loss);
      optimizer.step();
      losses.push_back(loss.item());
    }
    CHECK(losses.back() < losses.front() - 0.1);
    CHECK(amax(abs(grad_of(model.parameters()[0]))).item() > 0);

    model.eval();
    const Tensor simulated = model(x);
    convert(model);
    CHECK_CLOSE(model(x), simulated, 1e-5);
    CHECK(sum(model.state_dict().at("fc1.weight") == 0).item() >= 24);
  }
}

}  // namespace
}  // namespace wick::test
