#include "autograd/ops/softmax.h"

#include "autograd/graph.h"
#include "autograd/ops/arithmetic.h"
#include "autograd/ops/reduce.h"
#include "autograd/ops/shape.h"
#include "autograd/ops/unary.h"
#include "kernels/softmax/softmax.h"
#include "tensor/floats.h"
#include "tensor/index.h"

namespace wick {
namespace {

// The kernel works along contiguous rows, so another axis changes places with the last.
Tensor run_softmax(const char* name, const Tensor& x, int axis, bool log) {
  check(is_floating(x.dtype()), "{}: needs floats, not {}", name, x.dtype());
  axis = resolve_axis(name, axis, x.shape());
  const Tensor in = contiguous(to(transpose(x.detach(), axis, -1), DType::f32));
  const Tensor out = Tensor::empty(in.shape(), in.options());
  if (in.numel() > 0) {
    kernels::softmax(x.device(), {out.mutable_data<float>(), in.data<float>(),
                                  in.numel() / in.size(-1), in.size(-1), log});
  }
  return to(transpose(out, axis, -1), x.dtype());
}

}  // namespace

Tensor softmax(const Tensor& x, int axis) {
  const Tensor out = run_softmax("softmax", x, axis, false);
  return record("softmax", out, wrt(x, [p = save(out), axis](const Tensor& grad) {
                  return raw::map(Formula::softmax_gradient, grad, *p, sum(grad * *p, axis, true));
                }));
}

Tensor log_softmax(const Tensor& x, int axis) {
  const Tensor out = run_softmax("log_softmax", x, axis, true);
  return record("log_softmax", out, wrt(x, [log_p = save(out), axis](const Tensor& grad) {
                  return grad - exp(*log_p) * sum(grad, axis, true);
                }));
}

Tensor cross_entropy(const Tensor& logits, const Tensor& labels, CrossEntropyOptions options) {
  check(logits.rank() > 0 && logits.size(-1) > 0 &&
            labels.shape() == logits.shape().without(logits.rank() - 1),
        "cross_entropy: logits of shape {} are [..., classes], and need labels of shape [...], not "
        "{}",
        logits.shape(), labels.shape());
  check(options.label_smoothing >= 0 && options.label_smoothing <= 1,
        "cross_entropy: label smoothing must be 0 to 1, not {}", options.label_smoothing);
  check_f32_or_bf16("cross_entropy", "logits", logits);
  check_dtype("cross_entropy", "labels", labels, DType::i64);
  check_same_device("cross_entropy", logits, labels);
  const int64_t classes = logits.size(-1);
  const int64_t counted =
      raw::check_indices("cross_entropy (a label)", labels, classes, options.ignore_index);
  const auto targets_of = [=](const Tensor& dense_labels) {
    return kernels::Targets{dense_labels.data<int64_t>(), dense_labels.numel(), classes,
                            static_cast<float>(options.label_smoothing), options.ignore_index};
  };

  const Tensor in = contiguous(logits.detach());
  const Tensor dense_labels = contiguous(labels);
  const Tensor losses = Tensor::empty(labels.shape(), {.device = in.device()});
  const Tensor normalisers = Tensor::empty({labels.numel(), 2}, losses.options());
  kernels::cross_entropy(in.device(),
                         {losses.mutable_data<float>(),
                          static_cast<kernels::LogNormaliser*>(normalisers.mutable_address()),
                          floats_of(in), targets_of(dense_labels)});

  const auto gradient = [=, in = save(in), labels = save(dense_labels)](const Tensor& grad) {
    Tensor out = Tensor::empty(in->shape(), in->options());
    kernels::cross_entropy_gradient(
        out.device(), {mutable_floats_of(out), floats_of(*in),
                       static_cast<const kernels::LogNormaliser*>(normalisers.address()),
                       grad.data<float>(), 1 / static_cast<float>(counted), targets_of(*labels)});
    return out;
  };
  const Tensor total = raw::reduce_to(Formula::add, losses, {});
  return record("cross_entropy", raw::map(Formula::divide, total, counted), wrt(logits, gradient));
}

}  // namespace wick
