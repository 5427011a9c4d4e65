// What the tests of this assignment share.
#pragma once

#include <cmath>

#include "assignments/kit/test.h"
#include "autograd/ops.h"
#include "entropy_observer.h"

namespace wick::assignment {

inline void expect_counts(const std::string& what, const Counts& got, const Counts& wanted) {
  expect(got.size() == wanted.size(), "{}: there are {} bins, but should be {}", what, got.size(),
         wanted.size());
  for (size_t bin = 0; bin < got.size(); ++bin)
    expect_close(fmt::format("{}: bin {}", what, bin), got[bin], wanted[bin], 1e-9);
}

inline void expect_histogram(const MagnitudeHistogram& got, const MagnitudeHistogram& wanted) {
  expect_close("the limit", got.limit, wanted.limit, 0);
  expect_counts("the counts", got.counts, wanted.counts);
}

inline void expect_range(const EntropyObserver& observer, double low, double high) {
  const auto range = observer.range();
  expect_shape("the low end of the range", range.low, {});
  expect_shape("the high end of the range", range.high, {});
  expect_close("the low end of the range", range.low.item(), low, 1e-6);
  expect_close("the high end of the range", range.high.item(), high, 1e-6);
}

}  // namespace wick::assignment
