// What the tests of this assignment share.
#pragma once

#include <cmath>

#include "assignments/kit/test.h"
#include "autograd/gradcheck.h"
#include "autograd/ops.h"
#include "local_attention.h"

namespace wick::assignment {

/// `masked_attention` or `blocked_attention`.
using Attend = decltype(&masked_attention);

struct Sizes {
  int64_t batch = 1, length, heads = 2, size = 3, window;
};

/// Random inputs. While they live, a failure names their sizes.
struct Problem {
  explicit Problem(Sizes sizes) : sizes(sizes) {}
  Tensor run(Attend attend) const { return attend(q, k, v, slopes, sizes.window); }

  Sizes sizes;
  Given given{"with batch {}, length {}, {} heads of size {}, and window {}",
              sizes.batch,
              sizes.length,
              sizes.heads,
              sizes.size,
              sizes.window};
  Shape shape{sizes.batch, sizes.length, (sizes.heads * sizes.size)};
  Tensor q = with_grad(randn(shape));
  Tensor k = with_grad(randn(shape));
  Tensor v = with_grad(randn(shape));
  Tensor slopes = with_grad(rand({sizes.heads}) / 2);
};

/// Token j reaches output i if the gradient of that output with respect to its value is not zero.
inline void check_reach(Attend attend, int64_t length, int64_t window) {
  for (int64_t i = 0; i < length; ++i) {
    const Problem problem({.length = length, .window = window});
    backward(sum(select(problem.run(attend), 1, i)));
    expect(grad_of(problem.v).defined(), "no gradient arrives at v");
    const std::vector<float> reach = sum(abs(grad_of(problem.v)), 2).to_vector();
    for (int64_t j = 0; j < length; ++j) {
      expect(std::isfinite(reach[j]), "the gradient of token {}'s value is {}", j, reach[j]);
      if (j > i) {
        expect(reach[j] == 0, "token {} sees token {}, which is in its future", i, j);
      } else if (i - j >= window) {
        expect(reach[j] == 0, "token {} sees token {}, which is beyond its window", i, j);
      } else {
        expect(reach[j] > 0, "token {} does not see token {}, which is in its window", i, j);
      }
    }
  }
}

inline void check_gradients(Attend attend, Sizes sizes) {
  const Problem problem(sizes);
  const Given given("where inputs 0 to 3 are q, k, v and the slopes");
  gradcheck(
      [&](const std::vector<Tensor>& in) {
        return attend(in[0], in[1], in[2], in[3], sizes.window);
      },
      {problem.q, problem.k, problem.v, problem.slopes}, {.tolerance = 5e-3});
}

inline void check_memory(Sizes sizes) {
  const Problem problem(sizes);
  kernels::reset_memory_peak(Device::cpu);
  const Tensor out = problem.run(blocked_attention);
  backward(sum(out));
  const int64_t peak = kernels::memory_statistics(Device::cpu).peak_bytes_in_use;
  const int64_t limit =
      160 * sizes.batch * sizes.length * sizes.heads * (sizes.size + sizes.window);
  expect(peak <= limit,
         "the peak is {} bytes, and {} are allowed. Is some tensor, perhaps the bias, still "
         "[length, length]? Or are the blocks much longer than the window?",
         peak, limit);

  // Saving memory counts only if the work is done. The last token needs just its own window.
  const auto tail = [&](const Tensor& x) { return slice(x, 1, -sizes.window); };
  const Tensor alone = masked_attention(tail(problem.q), tail(problem.k), tail(problem.v),
                                        problem.slopes, sizes.window);
  expect_shape("the result", out, problem.shape);
  expect_close("the last token, against masked_attention on its window", select(out, 1, -1),
               select(alone, 1, -1).to_vector<double>(), 1e-4);
}

}  // namespace wick::assignment
