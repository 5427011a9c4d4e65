#include "autograd/ops/attention.h"

#include <cmath>

#include "autograd/ops.h"
#include "kernels/attention/attention.h"
#include "tensor/floats.h"

namespace wick {
namespace {

/// The columns of a `qkv` matrix.
struct Columns {
  int64_t heads, kv_heads, head_size;

  Columns(const Tensor& qkv, AttentionOptions options)
      : heads(options.heads), kv_heads(options.kv_heads.value_or(heads)) {
    check(heads > 0 && kv_heads > 0 && heads % kv_heads == 0,
          "attention: {} heads do not divide into {} groups", heads, kv_heads);
    const int64_t vectors = heads + 2 * kv_heads;
    check(qkv.rank() == 2 && qkv.size(1) > 0 && qkv.size(1) % vectors == 0,
          "attention: rows of {} do not divide into {} queries, {} keys and {} values", qkv.shape(),
          heads, kv_heads, kv_heads);
    head_size = qkv.size(1) / vectors;
    check(head_size <= kernels::kMaxHeadSize,
          "attention: the head size is {}, and the limit is {}: use more heads", head_size,
          kernels::kMaxHeadSize);
    check_f32_or_bf16("attention", "input", qkv);
  }

  int64_t first_key() const { return heads * head_size; }
  int64_t first_value() const { return first_key() + kv_heads * head_size; }
  float scale() const { return 1 / std::sqrt(static_cast<float>(head_size)); }
};

kernels::Matrix rows_of(const Tensor& x) { return {floats_of(x), x.size(1)}; }
kernels::MutableMatrix mutable_rows_of(const Tensor& x) {
  return {mutable_floats_of(x), x.size(1)};
}

/// `qkv` must be contiguous, and outlive the result.
kernels::AttentionInput input_of(const Sequences& qkv, AttentionOptions options) {
  const Columns columns(qkv.values(), options);
  const kernels::Matrix all = rows_of(qkv.values());
  return {.queries = all,
          .keys = all.from(0, columns.first_key()),
          .values = all.from(0, columns.first_value()),
          .offsets = qkv.offsets_on_device().data<int64_t>(),
          .sequences = qkv.count(),
          .tokens = qkv.values().size(0),
          .longest = qkv.longest(),
          .past = 0,
          .heads = columns.heads,
          .kv_heads = columns.kv_heads,
          .head_size = columns.head_size,
          .scale = columns.scale(),
          .causal = options.causal};
}

struct Attended {
  Tensor out, log_sums;
};

Attended attend(const kernels::AttentionInput& in, TensorOptions options) {
  Attended result{Tensor::empty({in.tokens, in.heads * in.head_size}, options),
                  Tensor::empty({in.tokens, in.heads}, {.device = options.device})};
  kernels::attention(options.device,
                     {mutable_rows_of(result.out), result.log_sums.mutable_data<float>(), in});
  return result;
}

void append(KeyValueCache& cache, const Tensor& fresh) {
  const int64_t length = cache.length + fresh.size(0);
  check(!cache.rows.defined() ||
            (cache.rows.size(1) == fresh.size(1) && cache.rows.dtype() == fresh.dtype() &&
             cache.rows.device() == fresh.device()),
        "attention: the cache was filled by another layer, or in another dtype or device");
  if (!cache.rows.defined() || length > cache.rows.size(0)) {
    const Tensor larger = Tensor::empty({2 * length, fresh.size(1)}, fresh.options());
    if (cache.length > 0)
      assign(slice(larger, 0, 0, cache.length), slice(cache.rows, 0, 0, cache.length));
    cache.rows = larger;
  }
  assign(slice(cache.rows, 0, cache.length, length), fresh);
  cache.length = length;
}

}  // namespace

Tensor attention(const Sequences& qkv, AttentionOptions options) {
  const Sequences dense = qkv.with(contiguous(qkv.values().detach()));
  const kernels::AttentionInput in = input_of(dense, options);
  const Attended result = attend(in, dense.values().options());

  // `offsets` is captured to keep alive what `in` points to.
  const auto gradient = [in, options, qkv = save(dense.values()), out = save(result.out),
                         log_sums = result.log_sums,
                         offsets = qkv.offsets_on_device()](const Tensor& grad) {
    const Columns columns(*qkv, options);
    const Tensor dense_grad = contiguous(grad);
    const Tensor expected = Tensor::empty(log_sums.shape(), log_sums.options());
    Tensor grad_qkv = Tensor::empty(qkv->shape(), qkv->options());
    const kernels::MutableMatrix all = mutable_rows_of(grad_qkv);
    kernels::attention_gradient(offsets.device(),
                                {all, all.from(0, columns.first_key()),
                                 all.from(0, columns.first_value()), expected.mutable_data<float>(),
                                 rows_of(dense_grad), rows_of(*out), log_sums.data<float>(), in});
    return grad_qkv;
  };
  return record("attention", result.out, wrt(qkv.values(), gradient));
}

Tensor attention(const Sequences& qkv, AttentionOptions options, KeyValueCache& cache) {
  check(options.causal && qkv.count() == 1,
        "attention: a cache is for one sequence with causal attention");
  check(!is_tracked(qkv.values()),
        "attention: with a cache it has no gradient: use a NoGrad scope");
  const Sequences dense = qkv.with(contiguous(qkv.values()));
  kernels::AttentionInput in = input_of(dense, options);
  in.past = cache.length;
  append(cache, slice(dense.values(), 1, in.heads * in.head_size));
  in.keys = rows_of(cache.rows);
  in.values = in.keys.from(0, in.kv_heads * in.head_size);
  return record("attention", attend(in, dense.values().options()).out);
}

Tensor attention_weights(const Tensor& qkv, AttentionOptions options) {
  const Columns columns(qkv, options);
  const int64_t length = qkv.size(0);
  // [groups, heads of a group, length, head_size]: a key head broadcasts over its group.
  const auto heads_of = [&](int64_t start, int64_t end, int64_t per_group) {
    const Tensor part = to(slice(qkv, 1, start, end), DType::f32);
    return permute(reshape(part, {length, columns.kv_heads, per_group, columns.head_size}),
                   {1, 2, 0, 3});
  };
  const Tensor q = heads_of(0, columns.first_key(), columns.heads / columns.kv_heads);
  const Tensor k = heads_of(columns.first_key(), columns.first_value(), 1);
  Tensor scores = flatten(matmul(q, transpose(k)), 0, 1) * columns.scale();
  if (options.causal) {
    const Tensor positions = arange(length, {DType::i64, qkv.device()});
    scores = where(positions <= unsqueeze(positions, 1), scores, -INFINITY);
  }
  return softmax(scores);
}

}  // namespace wick
