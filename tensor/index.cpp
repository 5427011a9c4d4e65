#include "tensor/index.h"

#include <numeric>
#include <span>

#include "kernels/index/index.h"
#include "tensor/floats.h"
#include "tensor/map.h"

namespace wick::raw {
namespace {

kernels::Indexing pair_up(std::string_view op, const Shape& table, const Shape& picked, int axis,
                          const Tensor& indices) {
  check(indices.rank() == 1 ? indices.size(0) == picked[axis] : indices.shape() == picked,
        "{}: indices of shape {} do not fit {} along axis {}", op, indices.shape(), table, axis);
  const auto [outer, length, inner] = around_axis(table, axis);
  check_dtype(op, "indices", indices, DType::i64);
  // With one index for each element, a pass of its own would take as long as the CPU's kernel.
  if (indices.device() != Device::cpu || indices.rank() == 1 || length == 0)
    check_indices(op, indices, length);
  return {indices.data<int64_t>(), indices.rank() == 1, outer, length, picked[axis], inner, op};
}

/// A counting sort of 0, 1, 2, ... by their `keys`, which are below `limit`. The result has where
/// each key's run starts [limit + 1], and then the sorted numbers.
std::vector<int64_t> sort_by_key(const std::vector<int64_t>& keys, int64_t limit) {
  std::vector<int64_t> result(limit + 1 + keys.size());
  const auto sorted = result.begin() + limit + 1;
  for (const int64_t key : keys) ++result[key];
  std::partial_sum(result.begin(), sorted, result.begin());
  for (int64_t i = std::ssize(keys) - 1; i >= 0; --i) sorted[--result[keys[i]]] = i;
  return result;
}

Tensor as_f32_or_bf16(const Tensor& x) {
  return contiguous(x.dtype() == DType::f16 ? to(x, DType::f32) : x);
}

}  // namespace

Tensor take(std::string_view op, const Tensor& table, int axis, const Tensor& indices) {
  axis = resolve_axis(op, axis, table.shape());
  check_same_device(op, table, indices);
  check(indices.rank() == 1 || indices.rank() == table.rank(),
        "{}: indices of shape {} do not have the axes of {}", op, indices.shape(), table.shape());
  const Tensor source = contiguous(table);
  const Tensor positions = contiguous(indices);
  const int64_t count = indices.size(indices.rank() == 1 ? 0 : axis);

  Tensor picked = Tensor::empty(table.shape().with(axis, count), table.options());
  kernels::gather(table.device(), {picked.mutable_address(), source.address(), table.dtype(),
                                   pair_up(op, table.shape(), picked.shape(), axis, positions)});
  picked.mark_computed_from(table, "take");
  return picked;
}

Tensor add_to_table(std::string_view op, const Tensor& picked, int axis, const Tensor& indices,
                    int64_t length) {
  axis = resolve_axis(op, axis, picked.shape());
  check_same_device(op, picked, indices);
  check(is_floating(picked.dtype()), "{}: needs floats, not {}", op, picked.dtype());
  Tensor table = Tensor::empty(picked.shape().with(axis, length), {.device = picked.device()});
  const Tensor positions = contiguous(indices);
  const kernels::Indexing at = pair_up(op, table.shape(), picked.shape(), axis, positions);
  if (table.numel() == 0) return table;

  if (!at.whole_rows || (at.inner == 1 && at.outer > 1)) {
    const Tensor source = contiguous(to(picked, DType::f32));
    kernels::scatter_add(picked.device(), {table.mutable_data<float>(), source.data<float>(), at});
  } else {
    const Tensor source = as_f32_or_bf16(picked);
    const Tensor lists =
        to(tensor(sort_by_key(indices.to_vector<int64_t>(), at.length)), picked.device());
    kernels::sum_picked(
        picked.device(),
        {table.mutable_data<float>(), floats_of(source), lists.data<int64_t>(),
         lists.data<int64_t>() + at.length + 1, at.outer, at.length, at.count, at.inner});
  }
  table.mark_computed_from(picked, "add_to_table");
  return table;
}

Tensor sum_runs(const Tensor& x, const Tensor& starts) {
  const int64_t runs = starts.size(0) - 1;
  Tensor sums = Tensor::empty({runs, x.size(1)}, {.device = x.device()});
  if (sums.numel() == 0) return sums;
  const Tensor source = as_f32_or_bf16(x);
  const Tensor in_order = arange(x.size(0), {DType::i64, x.device()});
  kernels::sum_picked(x.device(),
                      {sums.mutable_data<float>(), floats_of(source), starts.data<int64_t>(),
                       in_order.data<int64_t>(), 1, runs, x.size(0), x.size(1)});
  sums.mark_computed_from(x, "sum_runs");
  return sums;
}

// A kernel cannot throw, so the host checks. That waits for a GPU only if it computed the indices.
int64_t check_indices(std::string_view op, const Tensor& indices, int64_t length,
                      std::optional<int64_t> ignored) {
  check_dtype(op, "indices", indices, DType::i64);
  const Tensor host = indices.on_host();
  const std::span all(host.data<int64_t>(), host.numel());
  // Without a branch, this runs at the speed of memory. A negative number sets the sign bit.
  int64_t signs = 0;
  for (const int64_t index : all) signs |= index | (length - 1 - (index & INT64_MAX));
  if (signs >= 0 && !(ignored >= 0 && ignored < length)) return host.numel();

  int64_t used = 0;
  for (const int64_t index : all) {
    if (index == ignored) continue;
    if (index < 0 || index >= length) kernels::refuse_index(op, index, length);
    ++used;
  }
  return used;
}

}  // namespace wick::raw
