#include "autograd/ops/dropout.h"

#include "autograd/graph.h"
#include "kernels/random/random.h"
#include "tensor/floats.h"
#include "tensor/map.h"
#include "tensor/random.h"

namespace wick {

Tensor dropout(const Tensor& x, double probability) {
  check(probability >= 0 && probability <= 1, "dropout: the probability must be 0 to 1, not {}",
        probability);
  check_f32_or_bf16("dropout", "input", x);
  if (probability == 0) return x;

  // The forward and the backward pass are the same function of the same random stream.
  const auto drop = [probability, stream = next_random_stream()](const Tensor& values) {
    const Tensor in = raw::contiguous(values);
    Tensor out = Tensor::empty(in.shape(), in.options());
    const double scale = probability < 1 ? 1 / (1 - probability) : 0;
    kernels::dropout(in.device(),
                     {mutable_floats_of(out), floats_of(in), in.numel(),
                      static_cast<float>(probability), static_cast<float>(scale), stream});
    return out;
  };
  return record("dropout", drop(x), wrt(x, drop));
}

}  // namespace wick
