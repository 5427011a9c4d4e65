// Every kernel here has one thread per element that it writes, with neighbouring threads on
// neighbouring channels. For a gradient, a pixel looks for the windows that cover it, so that no
// two threads add to one place.
#include "kernels/elementwise/elementwise.h"
#include "kernels/runtime/gpu.h"
#include "kernels/window/window.h"

namespace wick::kernels::WICK_GPU {

#include "kernels/elementwise/formulas.h"

/// An element of an array [batch, rows, columns, channels].
struct Element {
  int64_t image;
  int row, column, channel;

  __device__ Element(int64_t index, int rows, int columns, int channels)
      : image(index / channels / columns / rows),
        row(static_cast<int>(index / channels / columns % rows)),
        column(static_cast<int>(index / channels % columns)),
        channel(static_cast<int>(index % channels)) {}
};

/// Calls `visit(window's number, i, j)` for the windows that cover a pixel, the ith down and the
/// jth across.
template <class Visit>
__device__ void for_covering_windows(const Windows& w, const Element& pixel, Visit visit) {
  for (int i = min((pixel.row + w.padding) / w.stride, w.down() - 1);
       i >= 0 && w.edge(i) + w.size > pixel.row; --i) {
    for (int j = min((pixel.column + w.padding) / w.stride, w.across() - 1);
         j >= 0 && w.edge(j) + w.size > pixel.column; --j)
      visit((pixel.image * w.down() + i) * w.across() + j, i, j);
  }
}

__global__ void unfold_elements(Unfold job) {
  const Windows& w = job.windows;
  const int64_t index = thread_number();
  if (index >= w.count() * w.patch_size()) return;
  const Element in_patch(index, w.size, w.size, w.channels);
  const Element window(in_patch.image, w.down(), w.across(), 1);
  const int y = w.edge(window.row) + in_patch.row;
  const int x = w.edge(window.column) + in_patch.column;
  job.patches.set(
      index, w.is_inside(y, x) ? job.images[w.pixel(window.image, y, x) + in_patch.channel] : 0);
}

__global__ void fold_elements(Fold job) {
  const Windows& w = job.windows;
  const int64_t index = thread_number();
  if (index >= w.batch * w.image_size()) return;
  const Element pixel(index, w.height, w.width, w.channels);
  float sum = 0;
  for_covering_windows(w, pixel, [&](int64_t window, int i, int j) {
    const int64_t in_patch = (pixel.row - w.edge(i)) * w.size + pixel.column - w.edge(j);
    sum += job.patches[window * w.patch_size() + in_patch * w.channels + pixel.channel];
  });
  job.images[index] = sum;
}

__global__ void max_pool_elements(MaxPool job) {
  const Windows& w = job.windows;
  const int64_t index = thread_number();
  if (index >= w.count() * w.channels) return;
  const Element out(index, w.down(), w.across(), w.channels);
  float largest = -INFINITY;
  for (int y = w.edge(out.row); y < w.edge(out.row) + w.size; ++y) {
    for (int x = w.edge(out.column); x < w.edge(out.column) + w.size; ++x) {
      if (w.is_inside(y, x))
        largest = formula::maximum(largest, job.images[w.pixel(out.image, y, x) + out.channel]);
    }
  }
  job.out.set(index, largest);
}

/// The offset of the first pixel of a window that has its `largest` value.
__device__ int64_t winner_of(const MaxPoolGradient& job, const Element& pixel, int i, int j,
                             float largest) {
  const Windows& w = job.windows;
  for (int y = w.edge(i); y < w.edge(i) + w.size; ++y) {
    for (int x = w.edge(j); x < w.edge(j) + w.size; ++x) {
      const int64_t at = w.pixel(pixel.image, y, x) + pixel.channel;
      if (w.is_inside(y, x) && (job.images[at] == largest || formula::is_nan(job.images[at])))
        return at;
    }
  }
  return -1;
}

__global__ void max_pool_gradient_elements(MaxPoolGradient job) {
  const Windows& w = job.windows;
  const int64_t index = thread_number();
  if (index >= w.batch * w.image_size()) return;
  const Element pixel(index, w.height, w.width, w.channels);
  float sum = 0;
  for_covering_windows(w, pixel, [&](int64_t window, int i, int j) {
    const int64_t result = window * w.channels + pixel.channel;
    if (winner_of(job, pixel, i, j, job.out[result]) == index) sum += job.grad[result];
  });
  job.grad_images[index] = sum;
}

void unfold(const Unfold& job) {
  launch_threads(unfold_elements, job.windows.count() * job.windows.patch_size(), job);
}

void fold(const Fold& job) {
  launch_threads(fold_elements, job.windows.batch * job.windows.image_size(), job);
}

void max_pool(const MaxPool& job) {
  launch_threads(max_pool_elements, job.windows.count() * job.windows.channels, job);
}

void max_pool_gradient(const MaxPoolGradient& job) {
  launch_threads(max_pool_gradient_elements, job.windows.batch * job.windows.image_size(), job);
}

}  // namespace wick::kernels::WICK_GPU
