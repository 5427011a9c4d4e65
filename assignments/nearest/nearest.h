#pragma once

namespace wick::assignment {

/// One search. All four pointers are in the GPU's memory, and the matrices lie row by row.
struct NearestJob {
  int* indices;          ///< [query_count], a result: the row of each query's nearest point
  float* distances;      ///< [query_count], a result: the Euclidean distance to it, not its square
  const float* queries;  ///< [query_count, width]
  const float* points;   ///< [point_count, width]
  int query_count;       ///< may be 0
  int point_count;       ///< at least 1
  int width;             ///< at least 1
};

/// Of points that are equally near, the one with the lowest index wins.
///
/// Coordinates are finite, and at most 1e15 in size. A distance d must be right to within
/// 1e-5 (1 + d), however far from the origin its two ends are. The results may never have been
/// written before, and the inputs are left as they are.
void find_nearest(const NearestJob& job);

}  // namespace wick::assignment
