// What the tests of this assignment share.
#pragma once

#include <numeric>

#include "assignments/kit/test.h"
#include "kernels/runtime/sim/finding.h"
#include "scan.h"
#include "tensor/create.h"
#include "tensor/random.h"

namespace wick::assignment {

/// Whole numbers from -4 to 4, whose sums are exact in any order.
inline std::vector<float> small_numbers(int count) {
  std::vector<float> values;
  for (const int64_t i : permutation(count)) values.push_back(static_cast<float>(i % 9 - 4));
  return values;
}

enum class Place { apart, in_place };

/// Scans the values on `sim` under the checker, and compares with a plain loop.
inline Work check_scan(const std::vector<float>& values, Place place = Place::apart) {
  const int count = static_cast<int>(values.size());
  const Given given("with {} elements{}", count, place == Place::in_place ? ", in place" : "");
  const Tensor in = tensor(values, {count}, Device::sim);
  const Tensor out = place == Place::in_place ? in : Tensor::empty({count}, in.options());
  const Work work = count_kernels(count > 1 ? int64_t{4} * count : 0, [&] {
    inclusive_scan(out.mutable_data<float>(), in.data<float>(), count);
  });

  std::vector<double> wanted(values.begin(), values.end());
  if (place == Place::apart) expect_close("`in` afterwards", in, wanted, 0);
  std::partial_sum(wanted.begin(), wanted.end(), wanted.begin());
  expect_close("`out`", out, wanted, 0);
  return work;
}

/// The same, but races pass.
inline Work check_result(const std::vector<float>& values, Place place = Place::apart) {
  const kernels::sim::IgnoreRaces for_now;
  return check_scan(values, place);
}

inline void check_traffic(int count) {
  const Work work = check_result(small_numbers(count));
  const double sectors = static_cast<double>(work.sectors) / count;
  expect(sectors <= 0.7,
         "{:.2f} sectors per element, and 0.7 are allowed. How often is each element read and "
         "written, and do neighbouring lanes touch neighbouring floats?",
         sectors);
  expect(work.blocks >= 16, "only {} blocks ran, so most of a GPU would idle", work.blocks);
}

}  // namespace wick::assignment
