#pragma once

#include "kernels/elementwise/elementwise.h"

// Moves elements between an array of any layout and dtype and a plain buffer.
namespace wick::kernels::cpu {

/// Cuts `count` elements from `start` into runs along the last axis, and calls
/// `body(elements before the run, its offset in the array, its length)` for each.
template <class Body>
__attribute__((always_inline)) inline void for_runs(const Layout& layout, int64_t start,
                                                    int64_t count, const Body& body) {
  const int last = layout.rank - 1;
  // The position on each axis advances like an odometer: a division per run would be slow.
  int64_t position[kMaxRank];
  int64_t offset = 0;
  for (int axis = last; axis >= 0; --axis) {
    position[axis] = axis > 0 ? start % layout.sizes[axis] : start;
    offset += position[axis] * layout.strides[axis];
    if (axis > 0) start /= layout.sizes[axis];
  }
  for (int64_t done = 0; done < count;) {
    const int64_t length = lesser(layout.sizes[last] - position[last], count - done);
    body(done, offset, length);
    done += length;
    position[last] += length;
    offset += length * layout.strides[last];
    for (int axis = last; axis > 0 && position[axis] == layout.sizes[axis]; --axis) {
      position[axis] = 0;
      ++position[axis - 1];
      offset += layout.strides[axis - 1] - layout.sizes[axis] * layout.strides[axis];
    }
  }
}

/// buffer[i] = input[start + i] for i below `count`.
template <class T>
void read_span(T* buffer, const MapInput& input, int64_t start, int64_t count);

/// map.out[start + i] = buffer[i] for i below `count`.
template <class T>
void write_span(const Map& map, const T* buffer, int64_t start, int64_t count);

/// As many floats as a cache line has.
constexpr int64_t kRowsAtOnce = 16;

/// Lays out up to that many rows of `input` contiguously, in its own dtype. In a transposed array,
/// they share their cache lines, so it copies them together, a small square at a time.
void copy_rows(void* to, const MapInput& input, int64_t first, int64_t rows);

}  // namespace wick::kernels::cpu
