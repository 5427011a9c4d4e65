#include "workflows/fit_plots.h"

#include <numeric>

#include "report/plot.h"

namespace wick {
namespace {

constexpr int64_t kMostPoints = 200;

/// The means of equal runs of steps, each at the last step of its run.
report::Line thinned(const std::string& name, const std::vector<float>& values) {
  report::Line line{name, {}};
  const int64_t run = ceil_div(std::ssize(values), kMostPoints);
  for (int64_t first = 0; first < std::ssize(values); first += run) {
    const int64_t count = std::min(run, std::ssize(values) - first);
    line.x.push_back(static_cast<double>(first + count));
    line.y.push_back(std::reduce(&values[first], &values[first] + count, 0.0) /
                     static_cast<double>(count));
  }
  return line;
}

}  // namespace

std::map<std::string, std::string> plots_of(const FitResult& result) {
  report::Line validation_loss{"validation", {}};
  report::Line accuracy{"validation", {}};
  for (const Epoch& epoch : result.epochs) {
    if (!epoch.validation) continue;
    validation_loss.x.push_back(static_cast<double>(epoch.last_step));
    validation_loss.y.push_back(epoch.validation->loss);
    accuracy.y.push_back(100 * epoch.validation->accuracy);
  }

  std::vector<report::Line> losses = {thinned("training", result.losses)};
  std::map<std::string, std::string> plots;
  if (!accuracy.y.empty()) {
    losses.push_back(validation_loss);
    plots["accuracy.svg"] = report::line_plot({"Accuracy", {"epoch"}, {"right (%)"}}, {accuracy});
  }
  plots["loss.svg"] = report::line_plot({"Loss", {"step"}, {"cross-entropy"}}, losses);
  plots["learning_rate.svg"] = report::line_plot({"Learning rate", {"step"}, {"learning rate"}},
                                                 {thinned("OneCycle", result.learning_rates)});
  return plots;
}

}  // namespace wick
