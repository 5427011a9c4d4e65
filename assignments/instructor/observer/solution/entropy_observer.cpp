#include "entropy_observer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tensor/create.h"

namespace wick::assignment {
namespace {

double checked_total(const Counts& counts) {
  double total = 0;
  for (const double count : counts) {
    if (count < 0 || !std::isfinite(count)) fail("kl_divergence: {} is no count", count);
    total += count;
  }
  return total;
}

double power_of_two_above(double magnitude) {
  int exponent = 0;
  std::frexp(magnitude, &exponent);  // magnitude / 2^exponent is at least 1/2, and below 1
  return std::ldexp(1.0, exponent);
}

void double_limit(MagnitudeHistogram& histogram) {
  Counts merged(histogram.counts.size());
  for (size_t bin = 0; bin < merged.size(); ++bin) merged[bin / 2] += histogram.counts[bin];
  histogram = {merged, 2 * histogram.limit};
}

int count_of(CodeRange codes) { return codes.highest - codes.lowest + 1; }

bool are_finite(const Tensor& low, const Tensor& high) {
  return std::isfinite(low.item()) && std::isfinite(high.item());
}

}  // namespace

double kl_divergence(const Counts& p, const Counts& q) {
  check(p.size() == q.size(), "kl_divergence: p has {} bins and q {}", p.size(), q.size());
  const double p_total = checked_total(p);
  const double q_total = checked_total(q);
  check(p_total > 0, "kl_divergence: p has counted nothing");

  double divergence = 0;
  for (size_t bin = 0; bin < p.size(); ++bin) {
    if (p[bin] == 0) continue;  // x ln x tends to 0, but 0 times ln 0 is NaN
    if (q[bin] == 0) return INFINITY;
    const double share = p[bin] / p_total;
    divergence += share * std::log(share / (q[bin] / q_total));
  }
  return divergence;
}

Counts reference_counts(const Counts& counts, int kept) {
  check(kept >= 1 && kept <= std::ssize(counts), "reference_counts: cannot keep {} of {} bins",
        kept, counts.size());
  Counts reference(counts.begin(), counts.begin() + kept);
  reference.back() += std::accumulate(counts.begin() + kept, counts.end(), 0.0);
  return reference;
}

Counts requantized_counts(const Counts& counts, int kept, int levels) {
  check(levels >= 1 && levels <= kept, "requantized_counts: {} bins cannot make {} levels", kept,
        levels);
  const Counts reference = reference_counts(counts, kept);
  const auto level_of = [&](int64_t bin) { return bin * levels / kept; };

  Counts totals(levels), sharers(levels);
  for (int bin = 0; bin < kept; ++bin) {
    if (reference[bin] == 0) continue;
    totals[level_of(bin)] += counts[bin];
    ++sharers[level_of(bin)];
  }
  Counts requantized(kept);
  for (int bin = 0; bin < kept; ++bin) {
    if (reference[bin] > 0) requantized[bin] = totals[level_of(bin)] / sharers[level_of(bin)];
  }
  return requantized;
}

int best_kept(const Counts& counts, int levels) {
  constexpr double kTie = 1e-9;
  const int bins = static_cast<int>(counts.size());
  check(levels >= 1 && levels <= bins, "best_kept: {} bins cannot make {} levels", bins, levels);

  // One pass is enough: whatever lowers the least is itself the largest candidate so far.
  int best = levels;
  double least = INFINITY;
  for (int kept = levels; kept <= bins; ++kept) {
    const double divergence =
        kl_divergence(reference_counts(counts, kept), requantized_counts(counts, kept, levels));
    least = std::min(least, divergence);
    if (divergence <= least + kTie) best = kept;
  }
  return best;
}

void add_magnitudes(MagnitudeHistogram& histogram, const std::vector<float>& values) {
  float largest = 0;
  for (const float value : values) {
    check(std::isfinite(value), "add_magnitudes: {} belongs in no bin", value);
    largest = std::max(largest, std::abs(value));
  }
  if (largest == 0) return;
  if (histogram.limit == 0) histogram.limit = power_of_two_above(largest);
  while (histogram.limit <= largest) double_limit(histogram);

  const auto bins = static_cast<double>(histogram.counts.size());
  for (const float value : values) {
    if (value == 0) continue;
    ++histogram.counts[static_cast<size_t>(std::abs(value) / histogram.limit * bins)];
  }
}

EntropyObserver::EntropyObserver(nn::quant::ObserverOptions options, int bins)
    : MinMaxObserver(options), options_(options) {
  check(!options.per_channel && options.group_size == 0,
        "EntropyObserver: it has one range for all values, not one per channel or group");
  const int codes = count_of(options.range);
  check(codes >= 2 && bins >= codes,
        "EntropyObserver: needs 2 codes or more and a bin for each, not {} codes and {} bins",
        codes, bins);
  histogram_.counts.resize(bins);
}

void EntropyObserver::observe(const Tensor& x) {
  if (x.numel() == 0) return;
  MinMaxObserver::observe(x);
  if (are_finite(min(), max())) add_magnitudes(histogram_, x.to_vector());  // else range() throws
}

EntropyObserver::Range EntropyObserver::range() const {
  Range seen = Observer::range();
  const double low = seen.low.item();
  const double high = seen.high.item();
  check(are_finite(seen.low, seen.high), "EntropyObserver: it saw values from {} to {}", low, high);
  if (histogram_.limit == 0) return seen;

  const bool has_two_sides = options_.symmetric || low < 0;
  const int levels = count_of(options_.range) / (has_two_sides ? 2 : 1);
  const double threshold =
      best_kept(histogram_.counts, levels) * histogram_.limit / std::ssize(histogram_.counts);
  return {full({}, std::max(low, -threshold)), full({}, std::min(high, threshold))};
}

}  // namespace wick::assignment
