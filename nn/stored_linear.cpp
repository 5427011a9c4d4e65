#include "nn/stored_linear.h"

#include "nn/packing.h"
#include "nn/quant/narrow_linear.h"
#include "nn/state.h"

namespace wick::nn {
namespace {

class Released : public LinearLayer {
 public:
  Tensor apply(const Tensor& /*x*/, Activation /*activation*/) override {
    fail("this model's weights were released: load it again");
  }
};

}  // namespace

std::unique_ptr<LinearLayer> linear_from(const NamedTensors& stored) {
  // The sparse kernel needs each row of the bitmap to start with a whole byte.
  NamedTensors own =
      weight_shape_in(stored).without(0).numel() % 8 == 0 ? stored : without_sparse_tensors(stored);
  const bool is_plain = own.contains("weight") && own["weight"].dtype() == DType::f32 &&
                        own.size() == 1 + own.count("bias");
  if (!is_plain) return std::make_unique<quant::NarrowLinear>(own);
  return std::make_unique<Linear>(
      own["weight"], own.contains("bias") ? raw::to(own["bias"], DType::f32) : Tensor());
}

NamedTensors float_tensors_of(const Module& layer) {
  const NoGrad no_grad;
  NamedTensors tensors = without_sparse_tensors(apply_masks(layer.state_dict()));
  check(!tensors.contains("weight_scale"),
        "the model is quantized already: start from the float one");
  for (auto& [name, x] : tensors) x = raw::to(x.detach(), layer.device());
  return tensors;
}

void release(Child& layer) { layer.module = std::make_unique<Released>(); }

}  // namespace wick::nn
