// Training with the rounding in the loop, mixing precisions, and leaving as ONNX
#include "autograd/graph.h"
#include "nn/nn.h"
#include "nn/prune/masks.h"
#include "report/plot.h"
#include "report/table.h"
#include "report/units.h"
#include "tutorials/support/digits.h"
#include "workflows/calibrate.h"
#include "workflows/onnx.h"

using namespace wick;
namespace quant = nn::quant;

namespace {

void two_gradients(Device device) {
  fmt::print("== Rounding to the codes -2 to 1\n");
  const auto show = [&](const char* name, Tensor (*rounded)(const Tensor&)) {
    const Tensor x = with_grad(tensor({-3.1, -1.4, 0.2, 0.7, 1.9}, {5}, device));
    const Tensor y = rounded(x);
    backward(sum(y));
    fmt::print("{}\n  result   {}\n  gradient {}\n", name, y, grad_of(x));
  };
  show("round and clamp", [](const Tensor& x) { return clamp(round(x), -2, 1); });
  show("fake_quantize", [](const Tensor& x) { return fake_quantize(x, 1, 0, {-2, 1}); });
}

/// A Linear that keeps exact weights, and computes with rounded ones.
class RoundingLinear : public nn::Linear {
 public:
  RoundingLinear(const Linear& dense, int bits, bool straight_through)
      : Linear(dense.weight(), dense.bias()),
        highest_((1 << (bits - 1)) - 1),
        straight_through_(straight_through) {}

  Tensor weight() const override {
    const Tensor exact = Linear::weight();
    const Tensor scale = amax(abs(exact.detach()), 1, true) / highest_;
    if (!straight_through_) return round(exact / scale) * scale;
    return fake_quantize(exact, scale, 0, {-highest_, highest_});
  }

 private:
  int highest_;
  bool straight_through_;
};

Model with_rounding(const TrainedDigits& digits, int bits, bool straight_through) {
  Model model = digits.copy();
  for (const auto& [name, child] : nn::prune::select(*model.network, {}))
    child->module =
        std::make_unique<RoundingLinear>(*child->as<nn::Linear>(), bits, straight_through);
  return model;
}

void train_through_the_rounding(const Lesson& lesson, const TrainedDigits& digits) {
  fmt::print("\n== Accuracy with rounded weights (%), from {:.2f} in float\n",
             digits.accuracy(digits.copy()));
  std::vector<report::Line> lines = {
      {"only rounded", {}}, {"trained, true gradient", {}}, {"trained, straight through", {}}};
  report::Table table({"bits", lines[0].name, lines[1].name, lines[2].name});
  for (const int bits : {2, 3, 4}) {
    report::Table::Row row = {std::to_string(bits)};
    for (int way = 0; way < 3; ++way) {
      const Model model = with_rounding(digits, bits, way == 2);
      if (way > 0) fit(*model.network, digits.train, {}, {.epochs = 1, .lr = 1e-3, .quiet = true});
      lines[way].x.push_back(bits);
      lines[way].y.push_back(digits.accuracy(model));
      row.push_back(fmt::format("{:.2f}", lines[way].y.back()));
    }
    table.add(row);
  }
  fmt::print("{}", table.text());
  lesson.save("bits.svg",
              report::line_plot({"Training with the rounding", {"bits"}, {"accuracy (%)"}}, lines));
}

Model in_the_library(const TrainedDigits& digits) {
  fmt::print("\n== The same for int8 weights and inputs\n");
  Model model = digits.copy();
  nn::Module& network = *model.network;

  quant::prepare(network, {}, {.observer = quant::ObserverKind::moving_average});
  quant::simulate(network);
  fit(network, digits.train, {}, {.epochs = 1, .lr = 3e-4, .quiet = true});
  const Tensor simulated = logits_of(network, digits.validation.inputs);
  quant::convert(network);

  const Tensor converted = logits_of(network, digits.validation.inputs);
  fmt::print("accuracy {:.2f}%, and {} of the answers are those of the simulation\n",
             digits.accuracy(model),
             report::percent(mean(argmax(simulated, 1) == argmax(converted, 1)).item()));
  return model;
}

void mix_precisions(const TrainedDigits& digits) {
  fmt::print("\n== Protecting layers from 4 bits\n");
  const quant::Config int4{.mode = quant::Mode::weights_only, .weights = {.bits = 4}};
  const Tensor exact = logits_of(*digits.copy().network, digits.validation.inputs);
  report::Table table({"model", "bytes", "change in the logits"});
  for (const auto& [name, options] : {std::pair{"all-int4", QuantizeOptions{.config = int4}},
                                      {"last-fp16", {.fp16 = {"fc3"}, .config = int4}},
                                      {"last-float", {.skip = {"fc3"}, .config = int4}},
                                      {"first-fp16", {.fp16 = {"fc1"}, .config = int4}}}) {
    const Model model = digits.copy();
    quantize(*model.network, digits.train, options);
    const Tensor change = logits_of(*model.network, digits.validation.inputs) - exact;
    table.add({name, report::count(digits.save(model, name)),
               fmt::format("{:.3f}", sqrt(mean(square(change))).item())});
  }
  fmt::print("{}", table.text());
}

void export_both(const Lesson& lesson, const Model& in_float, const Model& in_int8) {
  fmt::print("\n== ONNX\n");
  for (const auto& [name, model] : {std::pair{"float.onnx", &in_float}, {"int8.onnx", &in_int8}}) {
    const std::string bytes = to_onnx(*model);
    lesson.save(name, bytes);
    fmt::print("it has {} bytes\n", report::count(std::ssize(bytes)));
  }
}

}  // namespace

void run(const Lesson& lesson) {
  two_gradients(lesson.device);
  const TrainedDigits digits(lesson, nn::MLPOptions{.width = lesson.size(100, 100, 4)},
                             {.epochs = 5, .quiet = true});
  train_through_the_rounding(lesson, digits);
  const Model int8 = in_the_library(digits);
  mix_precisions(digits);
  export_both(lesson, digits.copy(), int8);
}
