#include "autograd/ops.h"
#include "cube.h"
#include "data/images.h"

using namespace wick;

Tensor cube(const Tensor& x) {
  const Tensor out = Tensor::empty(x.shape(), x.options());
  kernels::cube(x.device(), {out.mutable_data<float>(), x.data<float>(), x.numel()});
  return record("cube", out,
                wrt(x, [x = save(x)](const Tensor& grad) { return grad * 3 * *x * *x; }));
}

int main() {  // NOLINT(bugprone-exception-escape): the runtime prints it
  const Tensor x = with_grad(tensor({1, 2, 3}, {3}, Device::sim));
  const Tensor y = cube(x);
  backward(sum(y));
  fmt::print("{}\n{}\n", y.detach(), grad_of(x));
  fmt::print("the digits are in {}\n", data::mnist_folder().string());
}
