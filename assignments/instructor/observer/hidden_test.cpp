#include <algorithm>

#include "checks.h"

using namespace wick;
using namespace wick::assignment;

namespace {

struct Candidate {
  Counts reference, requantized;
};

/// It goes level by level, and finds the bins of each by the inverse of the README's formula.
Candidate candidate_of(const Counts& counts, int kept, int levels) {
  Counts p(kept), q(kept);
  for (int bin = 0; bin < std::ssize(counts); ++bin) p[std::min(bin, kept - 1)] += counts[bin];
  for (int level = 0; level < levels; ++level) {
    const int first = (level * kept + levels - 1) / levels;
    const int end = ((level + 1) * kept + levels - 1) / levels;
    double total = 0, sharers = 0;
    for (int bin = first; bin < end; ++bin) {
      total += counts[bin];
      sharers += p[bin] > 0;
    }
    for (int bin = first; bin < end; ++bin) q[bin] = p[bin] > 0 ? total / sharers : 0;
  }
  return {p, q};
}

double divergence_of(const Candidate& candidate) {
  const auto& [p, q] = candidate;
  double p_total = 0, q_total = 0, weighted = 0;
  for (size_t bin = 0; bin < p.size(); ++bin) {
    p_total += p[bin];
    q_total += q[bin];
    if (p[bin] > 0) weighted += p[bin] * std::log(p[bin] / q[bin]);
  }
  return q_total > 0 ? weighted / p_total + std::log(q_total / p_total) : INFINITY;
}

int search(const Counts& counts, int levels) {
  std::vector<double> divergences(counts.size() + 1, INFINITY);
  for (int kept = levels; kept <= std::ssize(counts); ++kept)
    divergences[kept] = divergence_of(candidate_of(counts, kept, levels));
  const double least = std::ranges::min(divergences);
  int kept = static_cast<int>(counts.size());
  while (divergences[kept] > least + 1e-9) --kept;
  return kept;
}

/// All values at once, so that no bins are merged.
MagnitudeHistogram histogram_of(const Tensor& x, int bins) {
  const double largest = amax(abs(x)).item();
  MagnitudeHistogram histogram{Counts(bins), 0x1p-150};
  while (histogram.limit <= largest) histogram.limit *= 2;
  for (const double value : x.to_vector<double>()) {
    if (value != 0) ++histogram.counts[static_cast<int>(std::abs(value) * bins / histogram.limit)];
  }
  return histogram;
}

/// Counts that thin out towards the end, with many empty bins among them.
Counts random_counts(int bins) {
  const Tensor heights = exp(linspace(5, 0, bins)) * rand({bins});
  return where(rand({bins}) < 0.7, floor(heights * 2) / 2, 0).to_vector<double>();
}

/// Each batch has a longer tail than the one before, and the range is asked for after each.
void check_observer(const char* what, nn::quant::ObserverOptions options, int levels,
                    Tensor (*shaped)(const Tensor&)) {
  constexpr int kBins = 200;
  EntropyObserver observer(options, kBins);
  std::vector<Tensor> batches;
  for (const double spread : {0.3, 1.0, 2.5}) {
    const Tensor x = shaped(randn({40, 50}) * exp(randn({40, 50}) / 2) * spread);
    batches.push_back(flatten(x));
    const Given given("with {}, after batch {}", what, batches.size());
    observer.observe(transpose(x));
    const Tensor all = cat(batches);
    const MagnitudeHistogram wanted = histogram_of(all, kBins);
    const double threshold = search(wanted.counts, levels) * wanted.limit / kBins;
    expect_range(observer, std::max<double>(amin(all).item(), -threshold),
                 std::min<double>(amax(all).item(), threshold));
  }
}

}  // namespace

TEST("the divergence with empty bins") {
  expect_close("KL(0 2 0 2, 0 1 0 3)", kl_divergence({0, 2, 0, 2}, {0, 1, 0, 3}),
               std::log(4.0 / 3) / 2, 1e-12);
  expect_close("KL(0.25 0, 0.5 1)", kl_divergence({0.25, 0}, {0.5, 1}), std::log(3), 1e-12);
  expect_close("KL(1 1, 1 1e-30)", kl_divergence({1, 1}, {1, 1e-30}),
               15 * std::log(10) - std::log(2), 1e-12);
  expect_close("KL(3e9 1e9, 3 1)", kl_divergence({3e9, 1e9}, {3, 1}), 0, 1e-12);
  expect_close("KL(7, 2)", kl_divergence({7}, {2}), 0, 1e-12);
  expect_close("KL(0 1, 0 0)", kl_divergence({0, 1}, {0, 0}), INFINITY);
}

TEST("both histograms for every threshold") {
  for (const Counts& counts : {random_counts(50), Counts{0, 0, 0, 0, 2.5, 0, 0, 0, 1, 0, 0}}) {
    for (const int levels : {1, 2, 3, 7, 11, 22}) {
      for (int kept = levels; kept <= std::ssize(counts); ++kept) {
        const Given given("keeping {} of {} bins in {} levels", kept, counts.size(), levels);
        const Candidate wanted = candidate_of(counts, kept, levels);
        expect_counts("the reference", reference_counts(counts, kept), wanted.reference);
        expect_counts("requantized", requantized_counts(counts, kept, levels), wanted.requantized);
      }
    }
  }
}

TEST("the search at its ends, and with ties") {
  expect_close("the best of 90 1 1 0 0 0 in 2 levels", best_kept({90, 1, 1, 0, 0, 0}, 2), 2, 0);
  expect_close("the best of 0 0 0 5 in 2 levels", best_kept({0, 0, 0, 5}, 2), 4, 0);
  expect_close("the best of 0 3 0 0 0 4 in 2 levels", best_kept({0, 3, 0, 0, 0, 4}, 2), 6, 0);
  expect_close("the best of 1 2 3 in 3 levels", best_kept({1, 2, 3}, 3), 3, 0);
  expect_close("the best of 1 1.00002 0 0 in 2 levels", best_kept({1, 1.00002, 0, 0}, 2), 4, 0);
  expect_close("the best of 1 1.001 0 0 in 2 levels", best_kept({1, 1.001, 0, 0}, 2), 2, 0);
  for (const int bins : {17, 64, 150}) {
    for (const int levels : {1, 3, 8, 16}) {
      const Given given("with {} random bins and {} levels", bins, levels);
      const Counts counts = random_counts(bins);
      expect_close("the best", best_kept(counts, levels), search(counts, levels), 0);
    }
  }
}

TEST("the same histogram in any batches") {
  const std::vector<Tensor> growing = {zeros({3}),     randn({50}) / 100, tensor({0.25, -0.125}),
                                       randn({200}),   tensor({-8, 0}),   randn({50}) / 10,
                                       tensor({8, 16})};
  const std::vector<Tensor> extreme = {tensor({1e-30, -3e-31}), tensor({-3e38, 1e38})};
  for (const int bins : {1, 7, 64, 100}) {
    for (const std::vector<Tensor>& batches : {growing, extreme}) {
      MagnitudeHistogram histogram{Counts(bins)};
      Tensor all = zeros({1});
      for (const Tensor& batch : batches) {
        all = cat({all, batch});
        const float largest = amax(abs(all)).item();
        const Given given("with {} bins, and magnitudes up to {}", bins, largest);
        add_magnitudes(histogram, batch.to_vector());
        add_magnitudes(histogram, {});
        expect_histogram(histogram,
                         largest > 0 ? histogram_of(all, bins) : MagnitudeHistogram{Counts(bins)});
      }
    }
  }
}

TEST("the observer with any signs and codes") {
  const auto as_it_is = [](const Tensor& x) { return x; };
  const auto negative = [](const Tensor& x) { return -abs(x); };
  check_observer("both signs and 16 codes", {.range = {0, 15}}, 8, as_it_is);
  check_observer("both signs and 15 codes", {.range = {-7, 7}, .symmetric = true}, 7, as_it_is);
  check_observer("only negative values", {.range = {0, 15}}, 8, negative);
  check_observer("a ReLU's values", {.range = {-8, 7}}, 16, relu);
  check_observer("a ReLU's values, symmetric", {.range = {-8, 7}, .symmetric = true}, 8, relu);

  const Given given("with the default options and bins, and two values that need no clamping");
  EntropyObserver observer;
  observer.observe(tensor({-1, 3}));
  expect_range(observer, -1, 3);
}

TEST("refusals, and batches without a range") {
  expect_refusal("a divergence of unequal sizes", [] { kl_divergence({1, 2}, {1, 2, 3}); });
  expect_refusal("a divergence from an empty p", [] { kl_divergence({0, 0}, {1, 2}); });
  for (const double bad : {-1.0F, NAN, INFINITY}) {
    const Given given("with a count of {}", bad);
    expect_refusal("p", [&] { kl_divergence({5, bad}, {1, 2}); });
    expect_refusal("q", [&] { kl_divergence({5, 1}, {0, bad}); });
  }
  const Counts three = {1, 2, 3};
  for (const int bad : {0, 4}) {
    const Given given("with 3 bins, and {} as kept or levels", bad);
    expect_refusal("reference_counts", [&] { reference_counts(three, bad); });
    expect_refusal("requantized_counts", [&] { requantized_counts(three, bad, 1); });
    expect_refusal("requantized_counts", [&] { requantized_counts(three, 3, bad); });
    expect_refusal("best_kept", [&] { best_kept(three, bad); });
  }
  expect_refusal("a search in empty bins", [] { best_kept({0, 0, 0}, 2); });
  expect_refusal("an observer per channel", [] { EntropyObserver({.per_channel = true}).min(); });
  expect_refusal("an observer with groups", [] { EntropyObserver({.group_size = 4}).min(); });
  expect_refusal("an observer with one code", [] { EntropyObserver({.range = {0, 0}}).min(); });
  expect_refusal("255 bins for 256 codes", [] { EntropyObserver({}, 255).min(); });

  for (const float bad : {NAN, INFINITY, -INFINITY}) {
    const Given given("with a value of {}", bad);
    MagnitudeHistogram histogram{{1, 2}, 1};
    expect_refusal("add_magnitudes", [&] { add_magnitudes(histogram, {0.1, 5, bad, 0.2}); });
    expect_histogram(histogram, {{1, 2}, 1});

    EntropyObserver observer({}, 256);
    observer.observe(zeros({0, 3}));
    expect_refusal("the range of an empty batch", [&] { observer.range(); });
    observer.observe(zeros({4}));
    expect_range(observer, 0, 0);
    observer.observe(tensor({1, bad}));
    observer.observe(tensor({1, 2}));
    expect_refusal("the range, one batch later,", [&] { observer.range(); });
  }
}
