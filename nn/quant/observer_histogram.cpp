// The two observers that choose their range from a histogram.

#include <algorithm>
#include <cmath>

#include "autograd/ops.h"
#include "nn/quant/observer.h"

namespace wick::nn::quant {
namespace {

constexpr int kBins = Histogram::kBins;

/// The summed squared error if 256 equal cells cover the `kept` bins, and every value moves to the
/// nearest centre of a cell. Values lie evenly in their bin, and lengths are measured in bins.
double squared_error(const std::vector<float>& counts, BinRange kept) {
  constexpr double kCells = 256;  // whatever the codes are, as in PyTorch
  const double width = (kept.last - kept.first + 1) / kCells;

  // The integral of the squared error from the centre of the first cell to `x`: width^3 / 12 from
  // each centre to the next, and distance^3 / 3 for the rest of the way.
  const auto integral_to = [&](double x) {
    const double cell = std::clamp(std::floor(x / width), 0.0, kCells - 1);
    const double distance = x - (cell + 0.5) * width;
    return cell * width * width * width / 12 + distance * distance * distance / 3;
  };

  double error = 0;
  for (int bin = 0; bin < kBins; ++bin)
    error += counts[bin] * (integral_to(bin + 1 - kept.first) - integral_to(bin - kept.first));
  return error;
}

}  // namespace

HistogramObserver::HistogramObserver(ObserverOptions options) : MinMaxObserver(options) {
  check(!options.per_channel && options.group_size == 0,
        "observer: a histogram gives one range for all values, not one per channel or group");
}

void HistogramObserver::observe(const Tensor& x) {
  if (x.numel() == 0) return;
  MinMaxObserver::observe(x);
  const float low = min().item();
  const float high = max().item();
  if (std::isfinite(high - low)) histogram_.add(x.to_vector(), low, high);  // else range() throws
}

Observer::Range HistogramObserver::range() const {
  const Range seen = Observer::range();
  check_finite(seen.high.item() - seen.low.item());
  const BinRange kept = choose_bins();
  return {full({}, histogram_.edge(kept.first)), full({}, histogram_.edge(kept.last + 1))};
}

// A greedy search. Each step gives up a few more values, at the end where that frees more bins.
BinRange HistogramObserver::choose_bins() const {
  constexpr double kStep = 1e-5;  // as a share of all values
  const std::vector<double> cumulative = histogram_.cumulative();
  const double total = histogram_.total();
  const auto count_up_to = [&](int bin) { return static_cast<float>(cumulative[bin]); };
  const auto count_of = [&](double share) { return static_cast<float>(share * total); };

  BinRange kept{0, kBins - 1};
  double least_error = INFINITY;
  double lower = 0, upper = 1;  // the quantiles that `kept` reaches from and to
  while (lower < upper) {
    int first = kept.first, last = kept.last;
    while (first < kept.last && count_up_to(first) < count_of(lower + kStep)) ++first;
    while (last > kept.first && count_up_to(last) > count_of(upper - kStep)) --last;

    BinRange narrower = kept;
    if (first - kept.first > kept.last - last) {
      narrower.first = first;
      lower += kStep;
    } else {
      narrower.last = last;
      upper -= kStep;
    }
    if (narrower == kept) continue;

    const double error = squared_error(histogram_.counts(), narrower);
    if (error > least_error) break;
    least_error = error;
    kept = narrower;
  }
  return kept;
}

PercentileObserver::PercentileObserver(ObserverOptions options, double percent)
    : HistogramObserver(options), percent_(percent) {
  check(percent > 0 && percent <= 100,
        "PercentileObserver: it covers more than 0 and at most 100 percent, not {}", percent);
}

BinRange PercentileObserver::choose_bins() const {
  const std::vector<double> cumulative = histogram().cumulative();
  const double total = cumulative.back();
  const double tail = total * (100 - percent_) / 200;  // what may be left out at each end

  BinRange kept{0, kBins - 1};
  while (kept.first < kept.last && cumulative[kept.first] <= tail) ++kept.first;
  while (kept.last > kept.first && total - cumulative[kept.last - 1] <= tail) --kept.last;
  return kept;
}

}  // namespace wick::nn::quant
