#include "workflows/calibrate.h"

#include "report/plot.h"
#include "workflows/fit.h"

namespace wick {

void calibrate(nn::Module& model, const data::Dataset& train, const QuantizeOptions& options) {
  std::map<std::string, nn::quant::Config> exceptions;
  for (const std::string& name : options.fp16) exceptions[name] = nn::quant::kFp16;
  nn::quant::prepare(model, options.skip, options.config, exceptions);
  if (options.config.mode == nn::quant::Mode::int8) evaluate(model, train.sample(options.samples));
  if (!options.training) return;
  const EvalScope restores_the_mode(model);
  nn::quant::simulate(model);
  fit(model, train, {}, *options.training);
}

void quantize(nn::Module& model, const data::Dataset& train, const QuantizeOptions& options) {
  calibrate(model, train, options);
  nn::quant::convert(model);
}

std::string plot_of_ranges(nn::Module& calibrated) {
  std::vector<report::Interval> intervals;
  for (const auto& [name, child] : calibrated.named_modules()) {
    const auto* layer = child->as<nn::quant::ObservedLinear>();
    if (layer == nullptr || !layer->observer().min().defined()) continue;
    const nn::quant::Observer& observer = layer->observer();
    const auto [low, high] = observer.range();
    intervals.push_back(
        {name, observer.min().item(), low.item(), high.item(), observer.max().item()});
  }
  return report::interval_plot("Each layer's inputs: seen (line) and covered (bar)", "value",
                               intervals);
}

}  // namespace wick
