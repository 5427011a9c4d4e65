#include "local_attention.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "autograd/ops.h"

namespace wick::assignment {
namespace {

void check_slopes_and_window(const char* name, const Tensor& slopes, int64_t window) {
  check(slopes.rank() == 1, "{}: the slopes must be [heads], not {}", name, slopes.shape());
  check(window >= 1, "{}: a token must see itself, so the window cannot be {}", name, window);
}

void check_arguments(const char* name, const Tensor& q, const Tensor& k, const Tensor& v,
                     const Tensor& slopes, int64_t window) {
  check_slopes_and_window(name, slopes, window);
  check(q.rank() == 3 && k.shape() == q.shape() && v.shape() == q.shape(),
        "{}: q, k and v must all be [batch, length, width], not {}, {} and {}", name, q.shape(),
        k.shape(), v.shape());
  check(q.size(2) % slopes.size(0) == 0, "{}: {} heads cannot share a width of {}", name,
        slopes.size(0), q.size(2));
}

/// [heads, queries, keys], where the queries belong to the last of the keys' tokens.
Tensor bias_of_last(const Tensor& slopes, int64_t queries, int64_t keys, int64_t window) {
  const Tensor positions = arange(keys, slopes.options());
  const Tensor distance = unsqueeze(slice(positions, 0, keys - queries), 1) - positions;
  const Tensor seen = logical_and(distance >= 0, distance < window);
  const Tensor slope = reshape(slopes, {-1, 1, 1});
  // The infinity comes last, so that no product meets it, forward or backward.
  return where(seen, -slope * distance, -INFINITY);
}

/// [batch, length, heads * size] to [batch, heads, length, size].
Tensor split_heads(const Tensor& x, int64_t heads) {
  return transpose(reshape(x, {x.size(0), x.size(1), heads, -1}), 1, 2);
}

Tensor join_heads(const Tensor& x) { return flatten(transpose(x, 1, 2), 2, 3); }

/// `q` may have fewer tokens than `k` and `v`, and they are then the last ones.
Tensor attend(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& slopes,
              int64_t window) {
  const int64_t heads = slopes.size(0);
  const int64_t size = q.size(2) / heads;
  const Tensor dots = matmul(split_heads(q, heads), transpose(split_heads(k, heads)));
  const Tensor bias = bias_of_last(slopes, q.size(1), k.size(1), window);
  const Tensor weights = softmax(dots / std::sqrt(size) + bias);
  return join_heads(matmul(weights, split_heads(v, heads)));
}

}  // namespace

Tensor alibi_slopes(int64_t heads) {
  check(heads >= 1, "alibi_slopes: there cannot be {} heads", heads);
  const auto power = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(heads)));
  const auto slope = [](int64_t head, int64_t of) { return std::exp2(-8.0 * (head + 1) / of); };
  std::vector<float> slopes(heads);
  for (int64_t h = 0; h < heads; ++h)
    slopes[h] = h < power ? slope(h, power) : slope(2 * (h - power), 2 * power);
  return tensor(slopes);
}

Tensor local_bias(const Tensor& slopes, int64_t length, int64_t window) {
  check_slopes_and_window("local_bias", slopes, window);
  check(length >= 1, "local_bias: the length cannot be {}", length);
  return bias_of_last(slopes, length, length, window);
}

Tensor masked_attention(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& slopes,
                        int64_t window) {
  check_arguments("masked_attention", q, k, v, slopes, window);
  return attend(q, k, v, slopes, window);
}

Tensor blocked_attention(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& slopes,
                         int64_t window) {
  check_arguments("blocked_attention", q, k, v, slopes, window);
  const int64_t length = q.size(1);
  std::vector<Tensor> blocks;
  for (int64_t start = 0; start < length; start += window) {
    const int64_t end = std::min(start + window, length);
    const int64_t first_key = std::max<int64_t>(start - window + 1, 0);
    blocks.push_back(attend(slice(q, 1, start, end), slice(k, 1, first_key, end),
                            slice(v, 1, first_key, end), slopes, window));
  }
  return cat(blocks, 1);
}

}  // namespace wick::assignment
