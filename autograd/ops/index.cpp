#include "autograd/ops/index.h"

#include <algorithm>

#include "autograd/graph.h"
#include "autograd/ops/arithmetic.h"
#include "autograd/ops/shape.h"
#include "tensor/index.h"

namespace wick {
namespace {

Tensor take(const char* name, const Tensor& x, int axis, const Tensor& indices) {
  const Tensor out = raw::take(name, x, axis, indices);
  return record(name, out,
                wrt(x, [=, indices = save(indices), length = x.size(axis)](const Tensor& grad) {
                  return raw::add_to_table(name, grad, axis, *indices, length);
                }));
}

}  // namespace

Tensor gather(const Tensor& x, int axis, const Tensor& indices) {
  axis = resolve_axis("gather", axis, x.shape());
  check(indices.rank() == x.rank(), "gather: indices of shape {} do not have the axes of {}",
        indices.shape(), x.shape());
  Tensor table = x;
  for (int other = 0; other < x.rank(); ++other) {
    if (other != axis && indices.size(other) < x.size(other))
      table = slice(table, other, 0, indices.size(other));
  }
  return take("gather", table, axis, indices);
}

Tensor index_select(const Tensor& x, int axis, const Tensor& indices) {
  check(indices.rank() == 1, "index_select: the indices must have one axis, not the shape {}",
        indices.shape());
  return take("index_select", x, axis, indices);
}

Tensor embedding(const Tensor& ids, const Tensor& weight) {
  check(weight.rank() == 2, "embedding: the weight must be [vocabulary, width], not {}",
        weight.shape());
  const Tensor rows = take("embedding", weight, 0, flatten(ids));
  return ids.rank() == 1 ? rows : reshape(rows, ids.shape().inserting(ids.rank(), weight.size(1)));
}

Tensor mean_over_tokens(const Sequences& x) {
  const Tensor& values = x.values();
  check(values.rank() == 2 && is_floating(values.dtype()),
        "mean_over_tokens: the values must be floats [tokens, width], not {} {}", values.dtype(),
        values.shape());
  const Tensor owners = is_tracked(values) ? x.owners() : Tensor();
  const Tensor sums = record("sum_over_tokens", raw::sum_runs(values, x.offsets_on_device()),
                             wrt(values, [owners, dtype = values.dtype()](const Tensor& grad) {
                               return index_select(to(grad, dtype), 0, owners);
                             }));
  std::vector<float> divisors;
  for (const int64_t length : x.lengths())
    divisors.push_back(std::max(static_cast<float>(length), 1.0f));
  return sums / tensor(divisors, {x.count(), 1}, values.device());
}

}  // namespace wick
