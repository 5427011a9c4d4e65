// One task is one key-value head of one sequence. Its keys and values are packed once, and then
// meet one strip of queries after another, while that strip's scores stay in the cache.
#include <utility>

#include "kernels/attention/attention.h"
#include "kernels/runtime/cpu/scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/attention/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/matmul/cpu_tiles.h"
#include "kernels/softmax/cpu_row.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

constexpr int64_t kQueriesPerStrip = 48;

struct Task {
  int64_t first_token, length, kv_head;
};

void for_each_task(const AttentionInput& in, FunctionRef<void(Task)> body) {
  const int threads = threads_for(in.tokens * in.heads * (in.past + in.longest) * 8);
  parallel_tasks(in.sequences * in.kv_heads, threads, [&](int64_t task) {
    const int64_t* offsets = in.offsets + task / in.kv_heads;
    if (offsets[1] > offsets[0]) body({offsets[0], offsets[1] - offsets[0], task % in.kv_heads});
  });
}

/// Up to kQueriesPerStrip queries of one head, and how many keys the last of them sees.
struct Strip {
  int64_t head, position, token, queries, keys;
};

void for_each_strip(const AttentionInput& in, Task task, FunctionRef<void(Strip)> body) {
  for (int64_t member = 0; member < in.group_size(); ++member) {
    for (int64_t position = 0; position < task.length; position += kQueriesPerStrip) {
      const int64_t queries = lesser(kQueriesPerStrip, task.length - position);
      body({task.kv_head * in.group_size() + member, position, task.first_token + position, queries,
            in.visible(position + queries - 1, task.length)});
    }
  }
}

/// A strip's worth of one head's vectors in each of these matrices.
template <class... Matrices>
Upcoming strips_of(int64_t size, const Matrices&... matrices) {
  Upcoming upcoming;
  (upcoming.add({matrices.data, matrices.row_stride}, kQueriesPerStrip, size), ...);
  return upcoming;
}

Matrix next_strip(Matrix rows) { return rows.from(kQueriesPerStrip, 0); }

/// Hands out pieces of the thread's scratch memory, each large enough for `task`'s longest array.
class Workspace {
 public:
  Workspace(const AttentionInput& in, Task task, int pieces)
      : pairs_(uses_pairs(in.queries.data)),
        // The extra vector makes the rows fall into different cache sets.
        stride_(round_up(in.past + task.length, kPanelWidth) + kLanes),
        piece_(std::max(stride_, kQueriesPerStrip) *
               std::max(round_up(in.head_size, kPanelWidth), kQueriesPerStrip)),
        room_(scratch((pieces + 1) * piece_)),
        next_(room_ + piece_) {}

  Rows rows(int64_t stride) { return {std::exchange(next_, next_ + piece_), stride}; }
  Rows scores() { return rows(stride_); }

  Panels pack(Matrix matrix, int64_t depth, int64_t columns) {
    const Panels panels{rows(0).data, depth, columns, pairs_};
    panels.pack(matrix);
    return panels;
  }

  /// out[rows, columns] = a[rows, depth] b
  void multiply(Rows out, Matrix a, const Panels& b, int64_t rows, int64_t depth, int64_t columns,
                Upcoming&& upcoming = {}) const {
    multiply_panels(out, kZeros, left_factor(a, rows, depth, pairs_, room_), b, rows, depth,
                    columns, Upcoming(upcoming));
  }

  /// sums[keys, :] += scores' b. They are in the cache, so a tile can read down their columns.
  void add_transposed(Rows sums, Rows scores, const Panels& b, Strip strip) const {
    if (pairs_) {
      const Rows paired{room_, stride_};
      pack_rows(paired, scores.matrix(), strip.queries, strip.keys, Pairing::one_above_other);
      scores = paired;
    }
    multiply_panels(sums, sums.words(), scores.words().transposed(), b, strip.keys, strip.queries,
                    b.columns);
  }

 private:
  bool pairs_;
  int64_t stride_, piece_;
  float* room_;  // for a left factor that has to be packed
  float* next_;
};

void store_rows(MutableMatrix to, Rows from, int64_t rows, int64_t size) {
  for (int64_t r = 0; r < rows; ++r) copy_floats(to.at(r, 0), from[r], size);
}

void attend(const Attention& job, Task task) {
  const AttentionInput& in = job.in;
  const int64_t size = in.head_size;
  const int64_t keys = in.past + task.length;
  const Matrix k = in.vectors(in.keys, task.first_token, task.kv_head);
  const Matrix v = in.vectors(in.values, task.first_token, task.kv_head);

  Workspace workspace(in, task, 4);
  const Panels k_transposed = workspace.pack(k.transposed(), size, keys);
  const Panels values = workspace.pack(v, keys, size);
  const Rows scores = workspace.scores();
  const Rows mixed = workspace.rows(size);

  for_each_strip(in, task, [&](Strip strip) HWY_ATTR {
    const Matrix q = in.vectors(in.queries, strip.token, strip.head);
    const MutableMatrix out = in.vectors(job.out, strip.token, strip.head);
    workspace.multiply(scores, q, k_transposed, strip.queries, size, strip.keys,
                       strips_of(size, out, next_strip(q)));

    float sums[kQueriesPerStrip];
    for (int64_t i = 0; i < strip.queries; ++i) {
      const int64_t visible = in.visible(strip.position + i, task.length);
      const Exponentials row = exponentiate_row(scores[i], scores[i], visible, in.scale);
      std::fill(scores[i] + visible, scores[i] + strip.keys, 0.0f);
      sums[i] = row.sum;
      job.log_sums[(strip.token + i) * in.heads + strip.head] = in.scale * row.max + logf(row.sum);
    }

    // Dividing the results by the sums is less work than dividing the scores.
    workspace.multiply(mixed, scores.matrix(), values, strip.queries, strip.keys, size);
    for (int64_t i = 0; i < strip.queries; ++i) {
      const float share = 1 / sums[i];
      for (const Chunk at : Chunks{size}) at.store(out.at(i, 0), at.load(mixed[i]) * share);
    }
  });
}

// A model that writes text has one query per head. Packing would cost more than the products, so
// it reads the keys and values where they lie.
void attend_with_one_query(const Attention& job, int64_t head) {
  const AttentionInput& in = job.in;
  const int64_t size = in.head_size;
  const int64_t keys = in.past + 1;
  const Floats q = in.vectors(in.queries, 0, head).data;
  const Matrix k = in.vectors(in.keys, 0, head / in.group_size());
  const Matrix v = in.vectors(in.values, 0, head / in.group_size());

  float* scores = scratch(keys);
  for (int64_t key = 0; key < keys; ++key) {
    Real sum = 0;
    for (const Chunk at : Chunks{size}) sum += at.load(q) * at.load(k.at(key, 0));
    scores[key] = sum_of_lanes(sum);
  }
  const Exponentials row = exponentiate_row(scores, scores, keys, in.scale);
  job.log_sums[head] = in.scale * row.max + logf(row.sum);

  Real mixed[kMaxHeadSize / kLanes];
  for (const Chunk at : Chunks{size}) mixed[at.start / kLanes] = 0;
  for (int64_t key = 0; key < keys; ++key) {
    for (const Chunk at : Chunks{size})
      mixed[at.start / kLanes] += scores[key] * at.load(v.at(key, 0));
  }
  for (const Chunk at : Chunks{size})
    at.store(in.vectors(job.out, 0, head).data, mixed[at.start / kLanes] / row.sum);
}

// Turns one query's scores into probabilities, and their gradient into that of the scores.
void softmax_gradient(const AttentionGradient& job, int64_t token, int64_t head, float* p,
                      float* grad_p, int64_t visible) {
  const AttentionInput& in = job.in;
  const Floats grad = in.vectors(job.grad, token, head).data;
  const Floats out = in.vectors(job.out, token, head).data;
  Real products = 0;
  for (const Chunk at : Chunks{in.head_size}) products += at.load(grad) * at.load(out);
  const float expected = sum_of_lanes(products);

  const float scale = in.scale;
  const float log_sum = job.log_sums[token * in.heads + head];
  for (const Chunk at : Chunks{visible}) {
    const Real probability = math::exp(at.load(p) * scale - log_sum);
    at.store(p, probability);
    at.store(grad_p, probability * (at.load(grad_p) - expected) * scale);
  }
}

void attend_backward(const AttentionGradient& job, Task task) {
  const AttentionInput& in = job.in;
  const int64_t size = in.head_size;
  const Matrix k = in.vectors(in.keys, task.first_token, task.kv_head);
  const Matrix v = in.vectors(in.values, task.first_token, task.kv_head);

  Workspace workspace(in, task, 10);
  const Panels k_transposed = workspace.pack(k.transposed(), size, task.length);
  const Panels v_transposed = workspace.pack(v.transposed(), size, task.length);
  const Panels keys = workspace.pack(k, task.length, size);
  const Rows p = workspace.scores();
  const Rows grad_scores = workspace.scores();
  const Rows grad_q = workspace.rows(size);
  // Every strip adds to these two, so they are summed close together and copied out at the end.
  const Rows grad_k = workspace.rows(size);
  const Rows grad_v = workspace.rows(size);
  std::fill_n(grad_k.data, task.length * size, 0.0f);
  std::fill_n(grad_v.data, task.length * size, 0.0f);

  for_each_strip(in, task, [&](Strip strip) HWY_ATTR {
    const Matrix q = in.vectors(in.queries, strip.token, strip.head);
    const Matrix g = in.vectors(job.grad, strip.token, strip.head);
    const auto at_strip = [&](const auto& matrix, int64_t head) {
      return in.vectors(matrix, strip.token, head);
    };
    const MutableMatrix grad_queries = at_strip(job.grad_queries, strip.head);
    workspace.multiply(
        p, q, k_transposed, strip.queries, size, strip.keys,
        strips_of(size, at_strip(job.out, strip.head), next_strip(q), next_strip(g)));
    workspace.multiply(grad_scores, g, v_transposed, strip.queries, size, strip.keys,
                       strips_of(size, grad_queries, at_strip(job.grad_keys, task.kv_head),
                                 at_strip(job.grad_values, task.kv_head)));
    for (int64_t i = 0; i < strip.queries; ++i) {
      const int64_t visible = in.visible(strip.position + i, task.length);
      softmax_gradient(job, strip.token + i, strip.head, p[i], grad_scores[i], visible);
      std::fill(p[i] + visible, p[i] + strip.keys, 0.0f);
      std::fill(grad_scores[i] + visible, grad_scores[i] + strip.keys, 0.0f);
    }

    workspace.multiply(grad_q, grad_scores.matrix(), keys, strip.queries, strip.keys, size);
    store_rows(grad_queries, grad_q, strip.queries, size);
    Workspace rest = workspace;
    rest.add_transposed(grad_k, grad_scores, rest.pack(q, strip.queries, size), strip);
    rest.add_transposed(grad_v, p, rest.pack(g, strip.queries, size), strip);
  });
  store_rows(in.vectors(job.grad_keys, task.first_token, task.kv_head), grad_k, task.length, size);
  store_rows(in.vectors(job.grad_values, task.first_token, task.kv_head), grad_v, task.length,
             size);
}

void attention(const Attention& job) {
  if (job.in.tokens == 1) {
    const int64_t cost = (job.in.past + 1) * job.in.head_size;
    return parallel_for(job.in.heads, cost, [&](int64_t begin, int64_t end) HWY_ATTR {
      for (int64_t head = begin; head < end; ++head) attend_with_one_query(job, head);
    });
  }
  for_each_task(job.in, [&](Task task) HWY_ATTR { attend(job, task); });
}

void attention_gradient(const AttentionGradient& job) {
  for_each_task(job.in, [&](Task task) HWY_ATTR { attend_backward(job, task); });
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(attention, Attention);
WICK_CPU_KERNEL(attention_gradient, AttentionGradient);
}  // namespace wick::kernels::cpu
#endif
