#include "nn/prune/wanda.h"

#include "autograd/ops.h"
#include "nn/linear.h"
#include "nn/prune/threshold.h"

namespace wick::nn::prune {
namespace {

/// Stands before a linear layer, and adds up the squares of each of its inputs.
class Listener : public LinearLayer {
 public:
  Listener(LinearLayer& layer, Tensor& squares) : layer_(layer), squares_(squares) {}

  Tensor apply(const Tensor& x, Activation activation) override {
    const Tensor sums = sum(square(wick::to(x, DType::f32)), 0);
    squares_ = squares_.defined() ? squares_ + sums : sums;
    return layer_.apply(x, activation);
  }

 private:
  LinearLayer& layer_;
  Tensor& squares_;
};

}  // namespace

Calibration::Calibration(Transformer& model, const Sequences& ids) : model_(model) {
  check(ids.values().numel() > 0, "the text to calibrate on has no tokens");
  const NoGrad no_grad;
  for (int64_t i = 0; i < ids.count(); ++i) {
    const Tensor one = slice(ids.values(), 0, ids.offsets()[i], ids.offsets()[i + 1]);
    // A window may have one token more than the model reads, as a label.
    const Tensor read = to(slice(one, 0, 0, model.max_length()), model.device());
    const Sequences text(read, {read.numel()});
    inputs_.push_back(text.with(model.embed(text, 0)));
  }
}

void Calibration::advance_to(size_t block) {
  check(block >= next_block_, "calibration cannot go back to block {}", block);
  const NoGrad no_grad;
  for (; next_block_ < block; ++next_block_) {
    for (Sequences& x : inputs_) x = x.with((*model_.blocks().at(next_block_))(x));
  }
}

std::map<const Child*, Tensor> Calibration::input_norms(size_t block) {
  advance_to(block);
  const NoGrad no_grad;
  std::map<const Child*, Tensor> norms;
  std::list<StandIn> listeners;
  for (const auto& [name, child] : model_.blocks().at(block)->named_modules()) {
    if (auto* layer = child->as<LinearLayer>())
      listeners.emplace_back(*child, std::make_unique<Listener>(*layer, norms[child]));
  }
  for (const Sequences& x : inputs_) (*model_.blocks()[block])(x);
  for (auto& [child, squares] : norms) squares = to(sqrt(squares), Device::cpu);
  return norms;
}

Tensor keep_most_used(const Tensor& weight, const Tensor& input_norms, int64_t group,
                      int64_t kept) {
  const NoGrad no_grad;
  Tensor pruned = Tensor::empty(weight.shape(), weight.options());
  const int64_t step =
      ceil_div(1 << 20, weight.size(1));  // so few rows that they stay in the cache
  for (int64_t first = 0; first < weight.size(0); first += step) {
    const Tensor rows = to(slice(weight, 0, first, first + step), DType::f32);
    const Tensor scores = input_norms.defined() ? abs(rows) * input_norms : abs(rows);
    assign(slice(pruned, 0, first, first + step),
           where(highest_in_groups(scores, group, kept) != 0, rows, 0));
  }
  return pruned;
}

}  // namespace wick::nn::prune
