// Moves the usual dtypes between an array and a buffer of floats a vector at a time, and leaves the
// rest to spans.h.
#if defined(WICK_CPU_BUFFERS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WICK_CPU_BUFFERS_H
#undef WICK_CPU_BUFFERS_H
#else
#define WICK_CPU_BUFFERS_H
#endif

#include "kernels/elementwise/spans.h"
#include "kernels/runtime/cpu/simd_math.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

HWY_INLINE void read_truths(float* to, const uint8_t* from, int64_t count) {
  for (const Chunk at : Chunks{count}) {
    const auto bytes = load_some(kBytes, from + at.start, at.count);
    at.store(to, hn::ConvertTo(kFloats, hn::PromoteTo(kIntegers, bytes)));
  }
}

HWY_INLINE void write_truths(uint8_t* to, const float* from, int64_t count) {
  for (const Chunk at : Chunks{count}) {
    const auto holds = hn::RebindMask(kIntegers, (at.load(from) != 0).lanes);
    const auto bytes = hn::DemoteTo(kBytes, hn::IfThenElseZero(holds, hn::Set(kIntegers, 1)));
    store_some(kBytes, to + at.start, at.count, bytes);
  }
}

/// As `convert` does it, NaN and what does not fit give 0.
HWY_INLINE void write_integers(int64_t* to, const float* from, int64_t count) {
  const hn::ScalableTag<int64_t> wide;
  const hn::Rebind<float, decltype(wide)> half;
  for (int64_t done = 0; done < count; done += kLanes / 2) {
    const auto x = load_some(half, from + done, count - done);
    const auto fitting = hn::IfThenElseZero(hn::Lt(hn::Abs(x), hn::Set(half, 0x1p63f)), x);
    store_some(wide, to + done, count - done, hn::PromoteInRangeTo(wide, fitting));
  }
}

/// Whether it has a vector's worth of floats or truths in each run.
inline bool suits_vectors(DType dtype, const Layout& layout) {
  return (dtype == DType::f32 || dtype == DType::bf16 || dtype == DType::boolean) &&
         layout.width() >= kLanes;
}

inline void read(float* buffer, const MapInput& input, int64_t start, int64_t count) {
  const bool is_truth = input.dtype == DType::boolean;
  const int64_t step = input.layout.step();
  if (!suits_vectors(input.dtype, input.layout) || (step != 1 && (step != 0 || is_truth)))
    return read_span(buffer, input, start, count);
  const Floats floats(input.data, input.dtype == DType::bf16);
  for_runs(input.layout, start, count, [&](int64_t done, int64_t offset, int64_t length) HWY_ATTR {
    if (is_truth) {
      read_truths(buffer + done, static_cast<const uint8_t*>(input.data) + offset, length);
    } else if (step == 1) {
      copy_floats(buffer + done, floats + offset, length);
    } else {
      const Real repeated = floats[offset];
      for (const Chunk at : Chunks{length}) at.store(buffer + done, repeated);
    }
  });
}

inline void write(const Map& map, const float* buffer, int64_t start, int64_t count) {
  const Layout& layout = map.out_layout;
  if (map.out_dtype == DType::i64 && layout.is_contiguous())
    return write_integers(static_cast<int64_t*>(map.out) + start, buffer, count);
  if (!suits_vectors(map.out_dtype, layout) || layout.step() != 1)
    return write_span(map, buffer, start, count);
  const MutableFloats floats(map.out, map.out_dtype == DType::bf16);
  for_runs(layout, start, count, [&](int64_t done, int64_t offset, int64_t length) HWY_ATTR {
    if (map.out_dtype == DType::boolean) {
      write_truths(static_cast<uint8_t*>(map.out) + offset, buffer + done, length);
    } else {
      copy_floats(floats + offset, buffer + done, length);
    }
  });
}

/// `copy_rows` for a full strip whose rows start side by side at `from`.
template <class T>
void transpose_strip(T* to, const T* from, int64_t width, int64_t step) {
  const hn::ScalableTag<T> tag;
  constexpr int64_t kSide = hn::MaxLanes(tag);
  for (int64_t left = 0; left < width; left += kSide) {
    for (int64_t top = 0; top < kRowsAtOnce; top += kSide) {
      hn::Vec<decltype(tag)> square[kSide];
#pragma GCC unroll 16
      for (int64_t i = 0; i < kSide; ++i)
        square[i] = hn::LoadU(tag, from + lesser(left + i, width - 1) * step + top);
      transpose_square(tag, square);
#pragma GCC unroll 16
      for (int64_t i = 0; i < kSide; ++i)
        store_some(tag, to + (top + i) * width + left, width - left, square[i]);
    }
  }
}

/// Whether it is a stack of transposed matrices, of a dtype that vectors can turn back.
inline bool is_transposed(const MapInput& input) {
  const Layout& layout = input.layout;
  return (input.dtype == DType::f32 || input.dtype == DType::i64) && layout.rank > 1 &&
         layout.step() > 1 && layout.strides[layout.rank - 2] == 1 &&
         layout.sizes[layout.rank - 2] >= kRowsAtOnce;
}

inline void read_rows(void* to, const MapInput& input, int64_t first, int64_t rows) {
  const Layout& layout = input.layout;
  const int64_t height = layout.sizes[layout.rank - 2];
  if (!is_transposed(input) || first % height + kRowsAtOnce > height)
    return copy_rows(to, input, first, rows);
  const auto transpose_as = [&]<class T>(T) HWY_ATTR {
    const T* from = static_cast<const T*>(input.data) + layout.offset(first * layout.width());
    transpose_strip(static_cast<T*>(to), from, layout.width(), layout.step());
  };
  input.dtype == DType::f32 ? transpose_as(float{}) : transpose_as(int64_t{});
}

template <std::integral T>
void read(T* buffer, const MapInput& input, int64_t start, int64_t count) {
  read_span(buffer, input, start, count);
}

template <std::integral T>
void write(const Map& map, const T* buffer, int64_t start, int64_t count) {
  write_span(map, buffer, start, count);
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
