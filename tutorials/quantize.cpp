// From floats to 8-bit integers: scales, observers, and what each choice costs
#include "nn/nn.h"
#include "report/plot.h"
#include "report/table.h"
#include "report/units.h"
#include "tutorials/support/digits.h"
#include "workflows/sensitivity.h"

using namespace wick;
namespace quant = nn::quant;

namespace {

void one_number() {
  fmt::print("== 1.2, in a range from -1.5 to 2\n");
  report::Table table({"codes", "scale", "zero point", "code", "back"});
  for (const auto& [name, options] : {std::pair{"uint8", quant::ObserverOptions{kUint8Codes}},
                                      {"int8", {kInt8Codes}},
                                      {"int8, symmetric", {kInt8Codes, true}}}) {
    quant::MinMaxObserver observer(options);
    observer.observe(tensor({-1.5, 2}));
    const auto [scale, zero_point] = observer.quantizer();
    const Tensor code = quantize_codes(tensor({1.2}), scale, zero_point, options.range);
    table.add({name, fmt::format("{:.6f}", scale.item()), fmt::format("{:.0f}", zero_point.item()),
               fmt::format("{:.0f}", code.item()),
               fmt::format("{:.4f}", ((code - zero_point) * scale).item())});
  }
  fmt::print("{}", table.text());
}

void one_outlier() {
  fmt::print("\n== 100,000 normal values, and one of 100\n");
  const Tensor usual = randn({100'000});
  report::Table table({"observer", "from", "to", "error of the usual values"});
  for (const auto& [name, kind] : {std::pair{"min-max", quant::ObserverKind::min_max},
                                   {"percentile", quant::ObserverKind::percentile},
                                   {"histogram", quant::ObserverKind::histogram}}) {
    const auto observer = quant::make_observer(kind);
    observer->observe(cat({usual, tensor({100})}));
    const auto [low, high] = observer->range();
    const auto [scale, zero_point] = observer->quantizer();
    const Tensor error = fake_quantize(usual, scale, zero_point, kUint8Codes) - usual;
    table.add({name, fmt::format("{:.1f}", low.item()), fmt::format("{:.1f}", high.item()),
               fmt::format("{:.4f}", sqrt(mean(square(error))).item())});
  }
  fmt::print("{}", table.text());
}

void three_steps(const Lesson& lesson, const TrainedDigits& digits) {
  fmt::print("\n== Prepare, calibrate, convert\n");
  const Model model = digits.copy();
  nn::Module& network = *model.network;

  quant::prepare(network, {}, {.observer = quant::ObserverKind::histogram});
  logits_of(network, digits.train.sample(500).inputs);

  report::Table table({"input of", "smallest", "largest", "covered up to", "scale", "zero point"});

  for (const auto& [name, child] : network.named_modules()) {
    const auto* layer = child->as<quant::ObservedLinear>();
    if (layer == nullptr) continue;
    const quant::Observer& observer = layer->observer();
    table.add({name, fmt::format("{:.2f}", observer.min().item()),
               fmt::format("{:.2f}", observer.max().item()),
               fmt::format("{:.2f}", observer.range().high.item()),
               fmt::format("{:.4f}", observer.quantizer().scale.item()),
               fmt::format("{:.0f}", observer.quantizer().zero_point.item())});
  }
  fmt::print("{}", table.text());
  lesson.save("ranges.svg", plot_of_ranges(network));

  quant::convert(network);
  fmt::print("float {:.2f}%, int8 {:.2f}%\n", digits.accuracy(digits.copy()),
             digits.accuracy(model));
}

// Nothing complains if the examples are not like those that the model will see.
void wrong_calibration(const TrainedDigits& digits) {
  fmt::print("\n== Calibrated on\n");
  const Tensor images = std::get<Tensor>(digits.train.sample(500).inputs);
  const data::Normalisation usual;
  const Tensor bytes = (images * usual.deviation + usual.mean) * 255;
  for (const auto& [name, inputs] : {std::pair{"500 digits", images},
                                     {"one digit", slice(images, 0, 0, 1)},
                                     {"pixels from 0 to 255, not normalised", bytes}}) {
    const Model model = digits.copy();
    quant::prepare(*model.network);
    logits_of(*model.network, inputs);
    quant::convert(*model.network);
    fmt::print("{}: {:.2f}%\n", name, digits.accuracy(model));
  }
}

/// Rounds each weight matrix of `model` to `bits`, and leaves it as floats.
void round_weights(const Model& model, int bits, bool per_channel) {
  const NoGrad no_grad;
  const CodeRange codes{-(1 << (bits - 1)), (1 << (bits - 1)) - 1};
  for (const auto& [name, weight] : model.network->named_parameters()) {
    if (weight.rank() != 2) continue;
    quant::MinMaxObserver observer({.range = codes, .symmetric = true, .per_channel = per_channel});
    observer.observe(weight);
    assign(weight, fake_quantize(to(weight, Device::cpu),
                                 reshape(observer.quantizer().scale, {-1, 1}), 0, codes));
  }
}

void fewer_bits(const Lesson& lesson, const TrainedDigits& digits) {
  fmt::print("\n== Weights with fewer bits\n");
  report::Table table({"bits", "one scale", "a scale per row"});
  std::vector<report::Line> lines = {{"one scale", {}}, {"a scale per row", {}}};
  for (const int bits : {2, 3, 4, 5, 6, 8}) {
    for (const bool per_channel : {false, true}) {
      const Model model = digits.copy();
      round_weights(model, bits, per_channel);
      lines[per_channel].x.push_back(bits);
      lines[per_channel].y.push_back(digits.accuracy(model));
    }
    table.add({std::to_string(bits), fmt::format("{:.2f}%", lines[0].y.back()),
               fmt::format("{:.2f}%", lines[1].y.back())});
  }
  fmt::print("{}", table.text());
  lesson.save("bits.svg",
              report::line_plot({"Rounded weights", {"bits"}, {"accuracy (%)"}}, lines));

  const Model rounded = digits.copy();
  round_weights(rounded, 4, false);
  const auto second_layer = [](const Model& model) {
    return model.network->state_dict().at("fc2.weight").to_vector<double>();
  };
  lesson.save("weights.svg", report::histogram({"The weights of fc2", {"weight"}, {"count"}},
                                               {{"float", second_layer(digits.copy())},
                                                {"4 bits, one scale", second_layer(rounded)}},
                                               100));
}

void which_layer(const TrainedDigits& digits) {
  fmt::print("\n== One layer at a time in 4 bits\n");
  const QuantizeOptions int4{.config = {.mode = quant::Mode::weights_only, .weights = {.bits = 4}}};
  report::Table table({"layer", "signal to noise (dB)", "accuracy"});
  for (const auto& [layer, evaluation, decibels] :
       quantization_sensitivity(*digits.copy().network, digits.train, digits.validation, int4))
    table.add({layer, fmt::format("{:.1f}", decibels), report::percent(evaluation.accuracy)});
  fmt::print("{}", table.text());
}

void compare_forms(const Lesson& lesson, const TrainedDigits& digits) {
  fmt::print("\n== Bytes, and microseconds for a batch\n");
  const std::vector<std::pair<const char*, std::optional<quant::Config>>> forms = {
      {"float", {}},
      {"int8", quant::Config()},
      {"int8-fbgemm", quant::preset("fbgemm")},
      {"int8-dynamic", quant::Config{.mode = quant::Mode::dynamic}},
      {"weights-fp16", quant::kFp16},
      {"weights-int8", quant::Config{.mode = quant::Mode::weights_only}},
      {"weights-int4",
       quant::Config{.mode = quant::Mode::weights_only, .weights = {.bits = 4, .group_size = 32}}}};

  report::Table table({"model", "test accuracy", "bytes", "of one", "of a thousand"});
  for (const auto& [name, config] : forms) {
    const Model model = digits.copy();
    if (config) quantize(*model.network, digits.train, {.config = *config});
    const auto time_for = [&](int64_t size) {
      const NoGrad no_grad;
      const Inputs batch = digits.train.sample(size).to(lesson.device).inputs;
      return fmt::format("{:.1f}", 1e6 * best_time(lesson.device, lesson.size(100, 2, 1),
                                                   [&] { (*model.network)(batch); }));
    };
    table.add({name, report::percent(evaluate(*model.network, digits.test).accuracy),
               report::count(digits.save(model, name)), time_for(1), time_for(1000)});
  }
  fmt::print("{}", table.text());
}

}  // namespace

void run(const Lesson& lesson) {
  one_number();
  one_outlier();
  const TrainedDigits digits(lesson, nn::MLPOptions{.width = lesson.size(100, 100, 4)},
                             {.quiet = true});
  three_steps(lesson, digits);
  wrong_calibration(digits);
  fewer_bits(lesson, digits);
  which_layer(digits);
  compare_forms(lesson, digits);
}
