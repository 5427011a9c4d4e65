// A thread takes whole images, so no two threads add to one pixel.
#include "kernels/elementwise/elementwise.h"
#include "kernels/window/window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/window/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/simd_math.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

#include "kernels/elementwise/formulas.h"

/// The part of a window that lies inside its image.
struct Window {
  int64_t number;
  int64_t first_pixel;  // its offset in the images
  int64_t in_patch;     // and in the window's patch
  int rows, columns;
};

/// Calls `visit(window)` for every window. `to_clear`, if given, is images that start as zeros.
template <class Visit>
void for_windows(const Windows& all, float* to_clear, const Visit& visit) {
  const int64_t cost = int64_t{all.down()} * all.across() * all.patch_size();
  parallel_for(all.batch, cost, [&](int64_t begin, int64_t end) HWY_ATTR {
    const Windows w = all;  // copies that no store can change stay in registers
    const Visit visit_one = visit;
    const int down = w.down();
    const int across = w.across();
    for (int64_t image = begin, number = begin * down * across; image < end; ++image) {
      if (to_clear != nullptr) std::fill_n(to_clear + image * w.image_size(), w.image_size(), 0.0f);
      for (int i = 0; i < down; ++i) {
        for (int j = 0; j < across; ++j) {
          const int top = std::max(w.edge(i), 0);
          const int left = std::max(w.edge(j), 0);
          visit_one(Window{number++, w.pixel(image, top, left),
                           (int64_t{top - w.edge(i)} * w.size + left - w.edge(j)) * w.channels,
                           std::min(w.edge(i) + w.size, w.height) - top,
                           std::min(w.edge(j) + w.size, w.width) - left});
        }
      }
    }
  });
}

/// Calls `visit(offset in the images, offset in the patches, length)` for each row of a window.
template <class Visit>
HWY_INLINE void for_runs(const Windows& w, Window window, const Visit& visit) {
  for (int64_t row = 0; row < window.rows; ++row) {
    visit(window.first_pixel + row * w.width * w.channels,
          window.number * w.patch_size() + window.in_patch + row * w.size * w.channels,
          int64_t{window.columns} * w.channels);
  }
}

/// Calls `visit(offset in the images)` for each pixel of a window.
template <class Visit>
HWY_INLINE void for_pixels(const Windows& w, Window window, const Visit& visit) {
  for (int64_t row = 0; row < window.rows; ++row) {
    for (int64_t column = 0; column < window.columns; ++column)
      visit(window.first_pixel + (row * w.width + column) * w.channels);
  }
}

void unfold(const Unfold& job) {
  for_windows(job.windows, nullptr, [job](Window window) HWY_ATTR {
    const Windows& w = job.windows;
    if (window.rows < w.size || window.columns < w.size) {
      for (const Chunk at : Chunks{w.patch_size()})
        at.store(job.patches + window.number * w.patch_size(), 0);
    }
    for_runs(w, window, [&](int64_t in_images, int64_t in_patches, int64_t length) HWY_ATTR {
      copy_floats(job.patches + in_patches, job.images + in_images, length);
    });
  });
}

void fold(const Fold& job) {
  for_windows(job.windows, job.images, [job](Window window) HWY_ATTR {
    for_runs(job.windows, window,
             [&](int64_t in_images, int64_t in_patches, int64_t length) HWY_ATTR {
               float* sums = job.images + in_images;
               for (const Chunk at : Chunks{length})
                 at.store(sums, at.load(sums) + at.load(job.patches + in_patches));
             });
  });
}

void max_pool(const MaxPool& job) {
  for_windows(job.windows, nullptr, [job](Window window) HWY_ATTR {
    const Windows& w = job.windows;
    for (const Chunk at : Chunks{w.channels}) {
      Real largest = -INFINITY;
      for_pixels(w, window, [&](int64_t pixel) HWY_ATTR {
        largest = formula::maximum(largest, at.load(job.images + pixel));
      });
      at.store(job.out + window.number * w.channels, largest);
    }
  });
}

void max_pool_gradient(const MaxPoolGradient& job) {
  for_windows(job.windows, job.grad_images, [job](Window window) HWY_ATTR {
    const Windows& w = job.windows;
    for (const Chunk at : Chunks{w.channels}) {
      const Real largest = at.load(job.out + window.number * w.channels);
      Real unclaimed = at.load(job.grad + window.number * w.channels);
      for_pixels(w, window, [&](int64_t pixel) HWY_ATTR {
        const Real x = at.load(job.images + pixel);
        const Mask wins = x == largest || formula::is_nan(x);
        float* sums = job.grad_images + pixel;
        at.store(sums, at.load(sums) + math::select(wins, unclaimed, 0));
        unclaimed = math::select(wins, 0, unclaimed);
      });
    }
  });
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(unfold, Unfold);
WICK_CPU_KERNEL(fold, Fold);
WICK_CPU_KERNEL(max_pool, MaxPool);
WICK_CPU_KERNEL(max_pool_gradient, MaxPoolGradient);
}  // namespace wick::kernels::cpu
#endif
