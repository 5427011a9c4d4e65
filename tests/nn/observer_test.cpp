#include "nn/quant/observer.h"

#include <cmath>

#include "tests/support.h"

namespace wick::test {
namespace {

using namespace nn::quant;

constexpr ObserverKind kKinds[] = {ObserverKind::min_max, ObserverKind::moving_average,
                                   ObserverKind::percentile, ObserverKind::histogram};

TEST_CASE("after every batch, the scales and zero points are exactly PyTorch's", "[nn][devices]") {
  const std::map<std::string, std::pair<ObserverKind, ObserverOptions>> cases = {
      {"average", {ObserverKind::moving_average, {}}},
      {"average_per_channel", {ObserverKind::moving_average, {kInt8Codes, true, true}}},
      {"histogram", {ObserverKind::histogram, {}}},
      {"histogram_reduced", {ObserverKind::histogram, {.range = {0, 127}}}},
      {"histogram_symmetric", {ObserverKind::histogram, {kInt8Codes, true}}}};
  on_every_device([&](Device device) {
    for (const std::string data : {"growing.", "rectified.", "constant_first."}) {
      const NamedTensors expected = fixture("observers", data);
      const Tensor batches = to(expected.at("batches"), device);
      for (const auto& [name, setting] : cases) {
        INFO(data + name);
        const auto observer = make_observer(setting.first, setting.second);
        for (int64_t i = 0; i < batches.size(0); ++i) {
          observer->observe(select(batches, 0, i));
          const auto [scale, zero_point] = observer->quantizer();
          CHECK_CLOSE(flatten(scale), select(expected.at(name + ".scale"), 0, i), 0);
          CHECK_CLOSE(flatten(zero_point), select(expected.at(name + ".zero_point"), 0, i), 0);
        }
      }
    }
  });
}

TEST_CASE("a histogram that has grown holds PyTorch's counts", "[nn]") {
  const NamedTensors expected = fixture("observers", "growing.");
  HistogramObserver observer;
  for (const Tensor& batch : split(expected.at("batches"), 1)) observer.observe(batch);
  CHECK_CLOSE(tensor(observer.histogram().counts()), expected.at("counts"), 0);
  CHECK(observer.histogram().total() == expected.at("total").item());
  CHECK(observer.histogram().edge(0) == observer.min().item());
}

TEST_CASE("each group of columns has its own range, also a short last one", "[nn][devices]") {
  on_every_device([](Device device) {
    const Tensor x = tensor({1, 2, -3, 4, 5, 6, -7, 8, 9, -10}, {2, 5}, device);
    for (const DType dtype : {DType::f32, DType::bf16}) {
      MinMaxObserver observer({.range = {-8, 7}, .symmetric = true, .group_size = 2});
      observer.observe(to(x, dtype));
      CHECK_CLOSE(observer.min(), tensor({1, -3, 5, -7, 8, -10}, {2, 3}), 0);
      CHECK_CLOSE(observer.quantizer().scale, tensor({2, 4, 5, 7, 9, 10}, {2, 3}) / 7.5, 0);
    }
    for (const int64_t size : {5, 64}) {
      MinMaxObserver observer({.group_size = size});
      observer.observe(x);
      CHECK_CLOSE(observer.max(), tensor({5, 9}, {2, 1}), 0);
    }
  });
}

TEST_CASE("a percentile leaves out the tails, to within a bin", "[nn]") {
  PercentileObserver most;
  PercentileObserver central({}, 80);
  PercentileObserver all({}, 100);
  for (Observer* observer : {&most, &central, &all}) {
    observer->observe(linspace(-1, 1, 100'001));
    observer->observe(to(tensor({-4, 4}), DType::bf16));
  }
  CHECK_CLOSE(most.range().low, full({}, -1), 0.003);
  CHECK_CLOSE(most.range().high, full({}, 1), 0.003);
  CHECK_CLOSE(central.range().low, full({}, -0.8), 0.003);
  CHECK_CLOSE(central.range().high, full({}, 0.8), 0.003);
  CHECK(all.range().low.item() == -4);
  CHECK(all.range().high.item() == 4);
  CHECK(most.max().item() == 4);
}

TEST_CASE("constant, tiny and huge values get a scale", "[nn]") {
  for (const ObserverKind kind : kKinds) {
    for (const Tensor& x : {zeros({9}), full({9}, -2), tensor({0, 1e-44}), tensor({-1e38, 1e38})}) {
      const auto observer = make_observer(kind);
      observer->observe(x);
      observer->observe(x);
      const float scale = observer->quantizer().scale.item();
      CHECK((std::isfinite(scale) && scale > 0));
    }
    const auto observer = make_observer(kind);
    observer->observe(full({9}, 255));
    CHECK(observer->quantizer().scale.item() == 1);
  }
}

TEST_CASE("what no scale can cover is reported when the scale is asked for", "[nn]") {
  for (const ObserverKind kind : kKinds) {
    for (const Tensor& x : {tensor({1, NAN}), tensor({1, INFINITY}), tensor({-3e38, 3e38})}) {
      const auto observer = make_observer(kind);
      observer->observe(zeros({0}));
      CHECK_FAILS(observer->range(), "it has seen no data");
      observer->observe(x);
      observer->observe(tensor({0, 1}));
      CHECK_FAILS(observer->quantizer(), "no finite scale");
    }
  }
}

TEST_CASE("observers refuse options that they cannot follow", "[nn]") {
  CHECK_FAILS(make_observer(ObserverKind::histogram, {.per_channel = true}), "one range for all");
  CHECK_FAILS(make_observer(ObserverKind::percentile, {.group_size = 4}), "one range for all");
  CHECK_FAILS(PercentileObserver({}, 101), "at most 100 percent");
  CHECK_FAILS(MinMaxObserver({.group_size = 4}).observe(ones({8})), "is no matrix");
}

}  // namespace
}  // namespace wick::test
