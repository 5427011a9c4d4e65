#include "checks.h"

using namespace wick;
using namespace wick::assignment;

namespace {

Counts example() { return {9, 5, 0, 4, 2, 0, 0, 1}; }

}  // namespace

TEST("the divergence") {
  expect_close("KL(1 1, 1 3)", kl_divergence({1, 1}, {1, 3}), 0.143841);
  expect_close("KL(1 3, 1 1)", kl_divergence({1, 3}, {1, 1}), 0.130812);
  expect_close("KL(1 2, 10 20), whose shares are equal,", kl_divergence({1, 2}, {10, 20}), 0);
  expect_close("KL(1 0, 1 1)", kl_divergence({1, 0}, {1, 1}), std::log(2));
  expect_close("KL(1 1, 1 0)", kl_divergence({1, 1}, {1, 0}), INFINITY);
}

TEST("the reference") {
  expect_counts("keeping 5", reference_counts(example(), 5), {9, 5, 0, 4, 3});
  expect_counts("keeping all", reference_counts(example(), 8), example());
  expect_counts("keeping 1", reference_counts(example(), 1), {21});
}

TEST("levels of equal size") {
  expect_counts("8 bins in 2 levels", requantized_counts(example(), 8, 2),
                {6, 6, 0, 6, 1.5, 0, 0, 1.5});
  expect_counts("4 bins in 2 levels, without the clamped values",
                requantized_counts(example(), 4, 2), {7, 7, 0, 4});
  expect_counts("6 bins in 2 levels, where only clamped values are in the last bin",
                requantized_counts(example(), 6, 2), {7, 7, 0, 2, 2, 2});
}

TEST("levels of unequal size") {
  expect_counts("5 bins in 2 levels", requantized_counts(example(), 5, 2), {7, 7, 0, 3, 3});
  expect_counts("6 bins in the levels 0 0 1 2 2 3", requantized_counts({1, 3, 5, 7, 9, 11}, 6, 4),
                {2, 2, 5, 8, 8, 11});
}

TEST("the search") {
  expect_close("the example's best", best_kept(example(), 2), 5, 0);
  expect_close("the best of a flat histogram", best_kept(Counts(8, 3), 2), 8, 0);
}

TEST("a histogram that grows") {
  MagnitudeHistogram histogram{Counts(4)};
  add_magnitudes(histogram, {0.1, -0.3, 0, 0.8, 0.9});
  expect_histogram(histogram, {{1, 1, 0, 2}, 1});
  const Given given("after the second batch");
  add_magnitudes(histogram, {-2});
  expect_histogram(histogram, {{4, 0, 1, 0}, 4});
}

TEST("the observer on the example") {
  EntropyObserver observer({.range = {0, 3}}, 8);
  observer.observe(full({3, 3}, 0.5));
  observer.observe(full({5}, -1.5));
  observer.observe(tensor({3.5, 3.5, 3.5, 3.5, 0, 4.5, 4.5, 7.5}));
  expect_histogram(observer.histogram(), {example(), 8});
  expect_range(observer, -1.5, 5);
}

TEST("the observer gives up an outlier") {
  constexpr CodeRange kFourBits{-8, 7};
  const Tensor usual = randn({20'000});
  const auto error_of = [&](nn::quant::Observer&& observer) {
    observer.observe(usual);
    observer.observe(tensor({30}));
    const auto [scale, zero_point] = observer.quantizer();
    return sqrt(mean(square(fake_quantize(usual, scale, zero_point, kFourBits) - usual))).item();
  };
  const float error = error_of(EntropyObserver({.range = kFourBits}, 512));
  const float min_max_error = error_of(nn::quant::MinMaxObserver({.range = kFourBits}));
  expect(error < min_max_error / 3,
         "the usual values have an error of {:.3f}, which should be under a third of min-max's "
         "{:.3f}",
         error, min_max_error);
}
