#include "tensor/product.h"

#include "kernels/matmul/matmul.h"
#include "tensor/floats.h"
#include "tensor/views.h"

namespace wick::raw {
namespace {

/// The kernels read along the rows or down the columns.
Tensor with_unit_stride(const Tensor& x) {
  return x.strides()[x.rank() - 1] == 1 || x.strides()[x.rank() - 2] == 1 ? x : clone(x);
}

kernels::Matrix matrix_of(const Tensor& x) {
  return {floats_of(x), x.strides()[x.rank() - 2], x.strides()[x.rank() - 1]};
}

}  // namespace

Tensor product(const Tensor& a, const Tensor& b, const Epilogue& epilogue) {
  const bool batched = a.rank() == 3;
  check(a.rank() == b.rank() && (batched ? a.size(0) == b.size(0) : a.rank() == 2) &&
            a.size(-1) == b.size(-2),
        "product: cannot multiply {} by {}", a.shape(), b.shape());
  check_same_device("product", a, b);
  check_f32_or_bf16("product", "matrices", a);
  check_dtype("product", "second matrix", b, a.dtype());
  if (a.size(-1) == 0) {  // a sum of no products is a sum of one that is zero
    return product(zeros(a.shape().with(a.rank() - 1, 1), a.options()),
                   zeros(b.shape().with(b.rank() - 2, 1), b.options()), epilogue);
  }

  // The kernels are best at long rows, and a column of results lies in memory as a row would.
  if (b.size(-1) == 1 && a.size(-2) > 1 && !epilogue.bias.defined() &&
      !epilogue.pre_activation.defined()) {
    const Tensor row = product(reshape(b, transpose(b).shape()), transpose(a), epilogue);
    return reshape(row, transpose(row).shape());
  }

  const Tensor left = with_unit_stride(a);
  const Tensor right = with_unit_stride(b);
  Tensor out = Tensor::empty(a.shape().with(a.rank() - 1, b.size(-1)),
                             {epilogue.dtype.value_or(a.dtype()), a.device()});
  kernels::Matmul job{mutable_floats_of(out),
                      matrix_of(left),
                      matrix_of(right),
                      a.size(-2),
                      a.size(-1),
                      b.size(-1)};
  if (batched) {
    job.batch = a.size(0);
    job.a_batch_stride = left.strides()[0];
    job.b_batch_stride = right.strides()[0];
  }
  Tensor bias;
  if (epilogue.bias.defined()) {
    bias = contiguous(to(epilogue.bias, DType::f32));
    check(bias.shape() == Shape{job.columns}, "product: a bias of shape {} does not fit {}",
          bias.shape(), out.shape());
    check_same_device("product", a, bias);
    job.bias = bias.data<float>();
  }
  job.activation = epilogue.activation;
  if (const Tensor& kept = epilogue.pre_activation; kept.defined()) {
    check(kept.shape() == out.shape() && kept.is_contiguous() && job.activation != Activation::none,
          "product: pre_activation needs an activation, and the result's shape {}", out.shape());
    check_same_device("product", a, kept);
    job.pre_activation = mutable_floats_of(kept);
  }
  if (out.numel() > 0) kernels::matmul(a.device(), job);

  out.mark_computed_from(a, "product");
  out.mark_computed_from(b, "product");
  if (bias.defined()) out.mark_computed_from(bias, "product");
  return out;
}

}  // namespace wick::raw
