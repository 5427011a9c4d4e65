// What the tests of this assignment share.
#pragma once

#include <cmath>

#include "assignments/kit/test.h"
#include "kernels/runtime/sim/finding.h"
#include "nearest.h"
#include "tensor/create.h"
#include "tensor/random.h"

namespace wick::assignment {

/// The inputs of a search, with its right results.
struct Search {
  int width;
  std::vector<float> queries, points;
  std::vector<double> indices, distances;

  int query_count() const { return static_cast<int>(queries.size()) / width; }
  int point_count() const { return static_cast<int>(points.size()) / width; }
};

/// Random whole numbers from -`limit` to `limit`.
inline std::vector<float> whole_numbers(int count, int limit) {
  std::vector<float> numbers = rand({count}).to_vector();
  for (float& x : numbers) x = std::floor(x * (2 * limit + 1)) - limit;
  return numbers;
}

/// The points lie on a coarse grid, and no two have the same last coordinate. Each query is one of
/// them moved a little, so the results are known without a search.
inline Search planted(int query_count, int point_count, int width) {
  constexpr float kGrid = 128;
  Search search{.width = width, .points = whole_numbers(point_count * width, 3)};
  const std::vector<int64_t> order = permutation(point_count);
  for (int point = 0; point < point_count; ++point)
    search.points[point * width + width - 1] = static_cast<float>(order[point]);
  for (float& x : search.points) x *= kGrid;

  const std::vector<int64_t> homes = permutation(point_count);
  const std::vector<float> moves = whole_numbers(query_count * width, 2);
  for (int query = 0; query < query_count; ++query) {
    const int64_t home = homes[query % point_count];
    double length = 0;
    for (int k = 0; k < width; ++k) {
      search.queries.push_back(search.points[home * width + k] + moves[query * width + k]);
      length = std::hypot(length, moves[query * width + k]);
    }
    search.indices.push_back(static_cast<double>(home));
    search.distances.push_back(length);
  }
  return search;
}

/// Searches on `sim` under the checker.
inline Work check_search(const Search& search) {
  const int query_count = search.query_count();
  const int point_count = search.point_count();
  const Given given("with {} queries and {} points of width {}", query_count, point_count,
                    search.width);
  const Tensor queries = tensor(search.queries, {query_count, search.width}, Device::sim);
  const Tensor points = tensor(search.points, {point_count, search.width}, Device::sim);
  const Tensor indices = Tensor::empty({query_count}, {DType::i32, Device::sim});
  const Tensor distances = Tensor::empty({query_count}, {DType::f32, Device::sim});
  const Work work = count_kernels(query_count > 0 ? queries.bytes() + points.bytes() : 0, [&] {
    find_nearest({indices.mutable_data<int>(), distances.mutable_data<float>(),
                  queries.data<float>(), points.data<float>(), query_count, point_count,
                  search.width});
  });

  expect(queries.to_vector() == search.queries && points.to_vector() == search.points,
         "`queries` or `points` has been changed");
  expect_close("`distances`", distances, search.distances);
  expect_close("`indices`", indices, search.indices, 0);
  return work;
}

/// The same, but races pass.
inline Work check_result(const Search& search) {
  const kernels::sim::IgnoreRaces for_now;
  return check_search(search);
}

inline Work check_traffic(const Search& search, int64_t most_sectors) {
  const Work work = check_result(search);
  expect(work.sectors <= most_sectors,
         "{} sectors, and {} are allowed. With neighbouring lanes on neighbouring floats, the same "
         "requests would take {}. How many queries does a point serve each time that it is read?",
         work.sectors, most_sectors, work.ideal_sectors);
  return work;
}

/// A kernel that has no tiles has no conflicts either, so the traffic must be low as well.
inline void check_conflicts(const Search& search, int64_t most_sectors) {
  const Work work = check_traffic(search, most_sectors);
  expect(work.bank_conflicts * 10 <= work.shared_requests,
         "{} bank conflicts in {} requests to shared memory, and one in ten is allowed. Where do "
         "the lanes of a warp go down a column of a tile?",
         work.bank_conflicts, work.shared_requests);
}

}  // namespace wick::assignment
