#include "autograd/ops/matmul.h"

#include "autograd/graph.h"
#include "autograd/ops/shape.h"
#include "autograd/ops/unary.h"
#include "tensor/autocast.h"
#include "tensor/floats.h"
#include "tensor/product.h"

namespace wick {
namespace {

/// Two matrices, or two batches of one size.
Tensor multiply_matrices(const Tensor& a, const Tensor& b) {
  return record(
      "matmul", raw::product(a, b),
      wrt(a, [b = save(b)](const Tensor& grad) { return raw::product(grad, transpose(*b)); }),
      wrt(b, [a = save(a)](const Tensor& grad) { return raw::product(transpose(*a), grad); }));
}

Shape batch_axes(const Tensor& x) { return x.shape().between(0, x.rank() - 2); }

Shape matrices_of(Shape batch, int64_t rows, int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

Tensor multiply_floats(const Tensor& a, const Tensor& b) {
  if (a.rank() == 1) return squeeze(multiply_floats(unsqueeze(a, 0), b), b.rank() == 1 ? -1 : -2);
  if (b.rank() == 1) return squeeze(multiply_floats(a, unsqueeze(b, 1)), -1);
  if (a.rank() == 2 && b.rank() == 2) return multiply_matrices(a, b);

  const Shape batch = broadcast_shapes("matmul", batch_axes(a), batch_axes(b));
  const Shape shape = matrices_of(batch, a.size(-2), b.size(-1));
  // Against a single matrix, a batch is just more rows.
  if (b.rank() == 2) return reshape(multiply_matrices(flatten(a, 0, -2), b), shape);

  const auto as_batch = [&](const Tensor& x) {
    return flatten(expand(x, matrices_of(batch, x.size(-2), x.size(-1))), 0, -3);
  };
  return reshape(multiply_matrices(as_batch(a), as_batch(b)), shape);
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) {
  check(a.rank() > 0 && b.rank() > 0,
        "matmul: cannot multiply {} by {}: both need an axis. To scale, use *", a.shape(),
        b.shape());
  const int64_t depth = b.size(b.rank() == 1 ? 0 : -2);
  check(a.size(-1) == depth, "matmul: cannot multiply {} by {}: the inner sizes {} and {} differ{}",
        a.shape(), b.shape(), a.size(-1), depth,
        a.size(-1) == b.size(-1) ? ". Transpose the second?" : "");
  check(is_floating(a.dtype()) && a.dtype() == b.dtype(),
        "matmul: needs two tensors of one float dtype, not {} and {}", a.dtype(), b.dtype());
  check_same_device("matmul", a, b);
  const DType dtype = a.dtype() == DType::f16 ? DType::f32 : a.dtype();  // no kernel takes f16
  return to(multiply_floats(to(a, dtype), to(b, dtype)), a.dtype());
}

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias, Activation activation) {
  check(
      x.rank() > 0 && weight.rank() == 2 && x.size(-1) == weight.size(1),
      "linear: an input of shape {} does not fit a weight of shape {}, which is [outputs, inputs]",
      x.shape(), weight.shape());
  check(!bias.defined() || bias.shape() == Shape{weight.size(0)},
        "linear: a weight of shape {} needs a bias of shape [{}]", weight.shape(), weight.size(0));
  check_f32_or_bf16("linear", "input", x);
  check(Autocast::dtype_for(x) == Autocast::dtype_for(weight),
        "linear: the input is {} and the weight {}: convert one, or use an Autocast scope",
        x.dtype(), weight.dtype());
  check_same_device("linear", x, weight);
  if (x.rank() != 2) {
    const Tensor rows = x.rank() == 1 ? unsqueeze(x, 0) : flatten(x, 0, -2);
    return reshape(linear(rows, weight, bias, activation),
                   x.shape().with(x.rank() - 1, weight.size(0)));
  }

  const Tensor in = raw::to(x.detach(), Autocast::dtype_for(x));
  const Tensor matrix = raw::to(weight.detach(), in.dtype());

  // One kernel does the work, but the graph gets two nodes, so that the activation's gradient is
  // the ordinary one. GELU's needs its input. ReLU's can tell from the output.
  raw::Epilogue epilogue{bias, activation};
  if (is_gelu(activation) && (is_tracked(x) || is_tracked(weight) || is_tracked(bias))) {
    epilogue.pre_activation = Tensor::empty({x.size(0), weight.size(0)}, in.options());
  }
  const Tensor out = raw::product(in, raw::transpose(matrix), epilogue);
  const Tensor affine = record(
      "linear", epilogue.pre_activation.defined() ? epilogue.pre_activation : out,
      wrt(x, [matrix = save(matrix), dtype = x.dtype()](
                 const Tensor& grad) { return raw::product(grad, *matrix, {.dtype = dtype}); }),
      wrt(weight,
          [in = save(in), dtype = weight.dtype()](const Tensor& grad) {
            return raw::product(transpose(grad), *in, {.dtype = dtype});
          }),
      wrt(bias, [](const Tensor& grad) { return grad; }));
  return record_activation(activation, affine, out);
}

}  // namespace wick
