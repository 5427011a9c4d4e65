#include "kernels/elementwise/spans.h"

#include <algorithm>

namespace wick::kernels::cpu {
namespace {

template <class To, class From>
void copy_run(To* to, int64_t to_stride, const From* from, int64_t from_stride, int64_t length) {
  // The first two cases are spelled out so that the compiler vectorises them.
  if (to_stride == 1 && from_stride == 1) {
    for (int64_t i = 0; i < length; ++i) to[i] = convert<To>(from[i]);
  } else if (to_stride == 1 && from_stride == 0) {
    std::fill_n(to, length, convert<To>(*from));
  } else {
    for (int64_t i = 0; i < length; ++i) to[i * to_stride] = convert<To>(from[i * from_stride]);
  }
}

}  // namespace

template <class T>
void read_span(T* buffer, const MapInput& input, int64_t start, int64_t count) {
  const int64_t stride = input.layout.step();
  with_type(input.dtype, [&]<class Stored>(Stored) {
    for_runs(input.layout, start, count, [&](int64_t done, int64_t offset, int64_t length) {
      copy_run(buffer + done, 1, static_cast<const Stored*>(input.data) + offset, stride, length);
    });
  });
}

template <class T>
void write_span(const Map& map, const T* buffer, int64_t start, int64_t count) {
  const int64_t stride = map.out_layout.step();
  with_type(map.out_dtype, [&]<class Stored>(Stored) {
    for_runs(map.out_layout, start, count, [&](int64_t done, int64_t offset, int64_t length) {
      copy_run(static_cast<Stored*>(map.out) + offset, stride, buffer + done, 1, length);
    });
  });
}

void copy_rows(void* to, const MapInput& input, int64_t first, int64_t rows) {
  const int64_t width = input.layout.width();
  const int64_t step = input.layout.step();
  int64_t offsets[kRowsAtOnce];
  for (int64_t r = 0; r < rows; ++r) offsets[r] = input.layout.offset((first + r) * width);
  with_type(input.dtype, [&]<class Stored>(Stored) {
    for (int64_t left = 0; left < width; left += kRowsAtOnce) {
      const auto* from = static_cast<const Stored*>(input.data) + left * step;
      for (int64_t r = 0; r < rows; ++r) {
        Stored* row = static_cast<Stored*>(to) + r * width + left;
        const int64_t count = lesser(kRowsAtOnce, width - left);
#pragma GCC unroll 8
        for (int64_t c = 0; c < count; ++c) row[c] = from[offsets[r] + c * step];
      }
    }
  });
}

template void read_span(float*, const MapInput&, int64_t, int64_t);
template void read_span(int64_t*, const MapInput&, int64_t, int64_t);
template void read_span(uint8_t*, const MapInput&, int64_t, int64_t);
template void write_span(const Map&, const uint8_t*, int64_t, int64_t);
template void write_span(const Map&, const float*, int64_t, int64_t);
template void write_span(const Map&, const int64_t*, int64_t, int64_t);

}  // namespace wick::kernels::cpu
