#include "nn/loss.h"

#include "autograd/ops.h"

namespace wick {

Tensor mse_loss(const Tensor& prediction, const Tensor& target) {
  // Broadcasting [n, 1] against [n] would compare every prediction with every target.
  check(prediction.shape() == target.shape(), "mse_loss: the shapes {} and {} differ: reshape one",
        prediction.shape(), target.shape());
  const auto gradient = [](const Tensor& x, const Tensor& other) {
    return wrt(x, [x = save(x), other = save(other)](const Tensor& grad) {
      return (*x - *other) * (2 * to(grad, DType::f32) / x->numel());
    });
  };
  const Tensor squares = raw::map(Formula::squared_error, prediction.detach(), target.detach());
  return record("mse_loss", mean(squares), gradient(prediction, target),
                gradient(target, prediction));
}

}  // namespace wick
