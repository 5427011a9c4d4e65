// Tiled attention, after FlashAttention-2 (Dao, 2023). The scores of a warp's 16 tokens with one
// tile of others live in its registers and nowhere else. gpu_tiles.h has the tiles.
#include <cfloat>

#include "kernels/attention/gpu_tiles.h"

namespace wick::kernels::WICK_GPU {

// A GPU has an instruction for 2^x.
__device__ __forceinline__ float exponential(float x) { return exp2f(x * 1.44269504f); }

template <class T>
struct KeyTile {
  typename T::Others keys, values;
};

/// Calls `visit(seen)` with each tile of keys and values that the warp's queries look at. The
/// lane's upper and lower query see the first `seen[0]` and `seen[1]` of them.
template <class T, class Visit>
__device__ __forceinline__ void for_key_tiles(KeyTile<T>& tile, const AttentionInput& in,
                                              const Place& me, Visit visit) {
  const int kv_head = me.head / static_cast<int>(in.group_size());
  const int block_sees = in.visible(me.block_position + T::kOwn - 1, me.length);
  const int warp_sees = in.visible(me.warp_position + kTokensPerWarp - 1, me.length);
  for (int start = 0; start < block_sees; start += T::kOthers) {
    const int64_t token = me.first_token + start;
    tile.keys.load(in.vectors(in.keys, token, kv_head), block_sees - start, in.head_size);
    tile.values.load(in.vectors(in.values, token, kv_head), block_sees - start, in.head_size);
    finish_copies();
    __syncthreads();  // the tiles are complete
    const int seen[2] = {static_cast<int>(in.visible(me.position(0), me.length)) - start,
                         static_cast<int>(in.visible(me.position(1), me.length)) - start};
    if (me.has_tokens() && start < warp_sees) visit(seen);
    __syncthreads();  // everyone has read them
  }
}

template <class T>
struct ForwardTiles : KeyTile<T> {
  typename T::Own queries;
};

// An online softmax: the result so far is relative to the largest score so far, and is scaled
// down whenever a tile brings a larger one.
template <class T>
__global__ void attention_online(Attention job) {
  auto& shared = *dynamic_shared<ForwardTiles<T>>();
  const AttentionInput& in = job.in;
  const Place me(in, in.heads);
  if (me.block_position >= me.length) return;  // the whole block leaves together
  me.load_own(shared.queries, in, in.queries);

  float max[2] = {-FLT_MAX, -FLT_MAX};  // not -infinity: that minus itself would be NaN
  float sum[2] = {0, 0};                // of the lane's own columns
  typename T::Vectors result;
  for_key_tiles<T>(shared, in, me, [&](const int(&seen)[2]) {
    auto scores = T::dots(shared.queries, shared.keys, in.head_size);
    float new_max[2] = {max[0], max[1]};
    scores.for_each([&](int half, int key, float& score) {
      score = key < seen[half] ? score * in.scale : -INFINITY;
      new_max[half] = fmaxf(new_max[half], score);
    });

    float shrink[2];
    for (int half = 0; half < 2; ++half) {
      new_max[half] = across_row(new_max[half], [](float a, float b) { return fmaxf(a, b); });
      shrink[half] = exponential(max[half] - new_max[half]);
      max[half] = new_max[half];
      sum[half] *= shrink[half];
    }
    result.for_each([&](int half, int /*d*/, float& value) { value *= shrink[half]; });

    scores.for_each([&](int half, int /*key*/, float& score) {
      score = exponential(score - max[half]);
      sum[half] += score;
    });
    T::mix(result, scores, shared.values, in.head_size);
  });
  if (!me.has_tokens()) return;

  float share[2];
  for (int half = 0; half < 2; ++half) {
    const float total = across_row(sum[half], [](float a, float b) { return a + b; });
    share[half] = 1 / total;
    if (threadIdx.x % 4 == 0 && me.position(half) < me.length) {
      job.log_sums[(me.first_token + me.position(half)) * in.heads + me.head] =
          max[half] + logf(total);
    }
  }
  result.for_each([&](int half, int /*d*/, float& value) { value *= share[half]; });
  me.store_own(result, in, job.out);
}

/// What the backward pass knows of a query's whole row of scores.
struct QueryRow {
  float log_sum = 0, expected = 0;

  /// Turns a dot product q k into its probability, and g v into the gradient of q k.
  __device__ __forceinline__ void meet(bool is_seen, float scale, float& p, float& grad) const {
    p = is_seen ? exponential(p * scale - log_sum) : 0;
    grad = p * (grad - expected) * scale;
  }
};

// The four lanes of a row work out `expected`, and leave it for the next kernel.
__device__ QueryRow prepare_row(const AttentionGradient& job, const Place& me, int half) {
  const AttentionInput& in = job.in;
  const bool exists = me.position(half) < me.length;
  const int64_t token = me.first_token + me.position(half);
  float sum = 0;
  for (int d = threadIdx.x % 4 * 4; exists && d < in.head_size; d += 16) {
    const Quad grad = Quad::load(in.vectors(job.grad, token, me.head).at(0, d), in.head_size - d);
    const Quad out = Quad::load(in.vectors(job.out, token, me.head).at(0, d), in.head_size - d);
    for (int i = 0; i < 4; ++i) sum += grad[i] * out[i];
  }
  const float expected = across_row(sum, [](float a, float b) { return a + b; });
  if (!exists) return {};
  if (threadIdx.x % 4 == 0) job.expected[token * in.heads + me.head] = expected;
  return {job.log_sums[token * in.heads + me.head], expected};
}

template <class T>
struct QueryGradientTiles : KeyTile<T> {
  typename T::Own queries, grads;
};

// A warp owns 16 queries and walks over the keys.
template <class T>
__global__ void attention_query_gradient(AttentionGradient job) {
  auto& shared = *dynamic_shared<QueryGradientTiles<T>>();
  const AttentionInput& in = job.in;
  const Place me(in, in.heads);
  if (me.block_position >= me.length) return;
  me.load_own(shared.queries, in, in.queries);
  me.load_own(shared.grads, in, job.grad);
  const QueryRow rows[2] = {prepare_row(job, me, 0), prepare_row(job, me, 1)};

  typename T::Vectors grad_queries;
  for_key_tiles<T>(shared, in, me, [&](const int(&seen)[2]) {
    auto p = T::dots(shared.queries, shared.keys, in.head_size);
    auto grad_scores = T::dots(shared.grads, shared.values, in.head_size);
    const auto meet = [&](int half, int key, float& probability, float& grad) {
      rows[half].meet(key < seen[half], in.scale, probability, grad);
    };
    p.for_each(meet, grad_scores);
    T::mix(grad_queries, grad_scores, shared.keys, in.head_size);
  });
  if (me.has_tokens()) me.store_own(grad_queries, in, job.grad_queries);
}

template <class T>
struct KeyGradientTiles {
  typename T::Own keys, values;
  typename T::Others queries, grads;
  QueryRow rows[T::kOthers];
};

// A warp owns 16 keys with their values, and walks over the queries. Computing the scores once
// more spares the atomics that one kernel for all three gradients would need.
template <class T>
__global__ void attention_key_value_gradient(AttentionGradient job) {
  auto& shared = *dynamic_shared<KeyGradientTiles<T>>();
  const AttentionInput& in = job.in;
  const Place me(in, in.kv_heads);
  if (me.block_position >= me.length) return;
  me.load_own(shared.keys, in, in.keys);
  me.load_own(shared.values, in, in.values);

  typename T::Vectors grad_keys;
  typename T::Vectors grad_values;
  const int thread = threadIdx.y * kWarpSize + threadIdx.x;
  const int group = in.group_size();
  for (int head = me.head * group; head < (me.head + 1) * group; ++head) {
    for (int start = in.causal ? me.block_position : 0; start < me.length; start += T::kOthers) {
      const int64_t token = me.first_token + start;
      const int count = me.length - start;
      shared.queries.load(in.vectors(in.queries, token, head), count, in.head_size);
      shared.grads.load(in.vectors(job.grad, token, head), count, in.head_size);
      if (thread < T::kOthers) {
        const int64_t at = (token + thread) * in.heads + head;
        shared.rows[thread].log_sum = thread < count ? job.log_sums[at] : 0;
        shared.rows[thread].expected = thread < count ? job.expected[at] : 0;
      }
      finish_copies();
      __syncthreads();  // the tiles are complete

      if (me.has_tokens()) {
        auto p = T::dots(shared.keys, shared.queries, in.head_size);
        auto grad_scores = T::dots(shared.values, shared.grads, in.head_size);
        const auto meet = [&](int half, int query, float& probability, float& grad) {
          const bool is_seen = query < count && (!in.causal || me.position(half) <= start + query);
          shared.rows[query].meet(is_seen, in.scale, probability, grad);
        };
        p.for_each(meet, grad_scores);
        T::mix(grad_values, p, shared.grads, in.head_size);
        T::mix(grad_keys, grad_scores, shared.queries, in.head_size);
      }
      __syncthreads();  // everyone has read them
    }
  }
  if (!me.has_tokens()) return;
  me.store_own(grad_keys, in, job.grad_keys);
  me.store_own(grad_values, in, job.grad_values);
}

/// Calls `use` with the Tiling that suits `in`.
template <class Use>
void with_tiling(const AttentionInput& in, const Use& use) {
  if (TensorCores::can_multiply(in.queries.data)) {
    in.head_size <= 64 ? use(Tiling<TensorCores, 64>()) : use(Tiling<TensorCores, kMaxHeadSize>());
  } else {
    in.head_size <= 64 ? use(Tiling<PlainCores, 64>()) : use(Tiling<PlainCores, kMaxHeadSize>());
  }
}

template <class T, class Shared, class Job>
void launch_tiled(void (*kernel)(Job), int64_t heads, const Job& job) {
  const int64_t blocks = job.in.sequences * heads * ceil_div(job.in.longest, T::kOwn);
  launch_with_shared(kernel, dim3(blocks), dim3(kWarpSize, T::kWarps), sizeof(Shared), job);
}

void attention(const Attention& job) {
  with_tiling(job.in, [&]<class T>(T) {
    launch_tiled<T, ForwardTiles<T>>(attention_online<T>, job.in.heads, job);
  });
}

void attention_gradient(const AttentionGradient& job) {
  with_tiling(job.in, [&]<class T>(T) {
    launch_tiled<T, QueryGradientTiles<T>>(attention_query_gradient<T>, job.in.heads, job);
    launch_tiled<T, KeyGradientTiles<T>>(attention_key_value_gradient<T>, job.in.kv_heads, job);
  });
}

}  // namespace wick::kernels::WICK_GPU
