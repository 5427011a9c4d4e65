#include "nn/quant/observer.h"

#include <cfloat>
#include <cmath>

#include "autograd/ops.h"

namespace wick::nn::quant {
namespace {

Observer::Range extremes_over(const Tensor& x, const Axes& axes) {
  const auto on_host = [](const Tensor& extreme) {
    return to(to(extreme, DType::f32), Device::cpu);
  };
  return {on_host(amin(x, axes)), on_host(amax(x, axes))};
}

/// [rows, columns] to [rows, groups, size]. A short last group is filled up with copies of its last
/// column, which change neither of its extremes.
Tensor in_groups(const Tensor& x, int64_t size) {
  check(x.rank() == 2, "observer: groups are runs of a matrix's columns, and {} is no matrix",
        x.shape());
  size = std::min(size, x.size(1));
  const int64_t groups = (x.size(1) + size - 1) / size;
  const Tensor filling = expand(slice(x, 1, -1), {x.size(0), groups * size - x.size(1)});
  return reshape(cat({x, filling}, 1), {x.size(0), groups, size});
}

}  // namespace

Observer::Observer(ObserverOptions options) : options_(options) {
  check(options.group_size >= 0, "observer: a group cannot have {} columns", options.group_size);
}

Observer::Range Observer::extremes_of(const Tensor& x) const {
  if (options_.group_size > 0) return extremes_over(in_groups(x.detach(), options_.group_size), 2);
  if (options_.per_channel) return extremes_over(reshape(x.detach(), {x.size(0), -1}), 1);
  return extremes_over(x.detach(), {});
}

Observer::Range Observer::range() const {
  check(min().defined(), "it has seen no data: run the model on some examples first");
  return seen_;
}

Quantizer Observer::quantizer() const {
  const Range chosen = range();
  // Zero must have a code of its own: ReLU and pruning make it the commonest value.
  const Tensor low = minimum(chosen.low, 0);
  const Tensor high = maximum(chosen.high, 0);
  const auto [lowest, highest] = options_.range;
  const Tensor fitted = options_.symmetric ? maximum(-low, high) / ((highest - lowest) / 2.0)
                                           : (high - low) / (highest - lowest);
  const Tensor scale = maximum(fitted, FLT_EPSILON);
  check_finite(amax(scale).item());

  const int middle = (lowest + highest + 1) / 2;
  return {scale, options_.symmetric ? full(scale.shape(), middle)
                                    : clamp(lowest - round(low / scale), lowest, highest)};
}

void Observer::check_finite(float width) const {
  check(std::isfinite(width), "no finite scale covers values from {} to {}", amin(min()).item(),
        amax(max()).item());
}

void MinMaxObserver::observe(const Tensor& x) {
  if (x.numel() == 0) return;
  const Range batch = extremes_of(x);
  if (!min().defined()) return set_extremes(batch);
  set_extremes({minimum(min(), batch.low), maximum(max(), batch.high)});
}

MovingAverageObserver::MovingAverageObserver(ObserverOptions options, double rate)
    : Observer(options), rate_(rate) {
  check(rate >= 0 && rate <= 1, "MovingAverageObserver: the rate must be 0 to 1, not {}", rate);
}

void MovingAverageObserver::observe(const Tensor& x) {
  if (x.numel() == 0) return;
  const Range batch = extremes_of(x);
  if (!min().defined()) return set_extremes(batch);
  set_extremes({min() + rate_ * (batch.low - min()), max() + rate_ * (batch.high - max())});
}

std::unique_ptr<Observer> make_observer(ObserverKind kind, ObserverOptions options) {
  switch (kind) {
    case ObserverKind::min_max: return std::make_unique<MinMaxObserver>(options);
    case ObserverKind::moving_average: return std::make_unique<MovingAverageObserver>(options);
    case ObserverKind::percentile: return std::make_unique<PercentileObserver>(options);
    case ObserverKind::histogram: return std::make_unique<HistogramObserver>(options);
  }
  fail("make_observer: there is no kind {}", static_cast<int>(kind));
}

}  // namespace wick::nn::quant
