#include "nn/sequential.h"

#include "autograd/graph.h"
#include "nn/layers.h"
#include "nn/quant/quantized_linear.h"

namespace wick::nn {
namespace {

using quant::QuantizedLinear;

/// A place in the list of layers.
struct Cursor {
  std::list<Child>::const_iterator at, end;

  template <class Layer>
  Layer* peek() const {
    return at == end ? nullptr : at->as<Layer>();
  }

  /// Passes the layer here, and an activation after it, which it returns.
  Activation pass_linear() {
    ++at;
    const auto* layer = peek<ActivationLayer>();
    if (layer == nullptr) return Activation::none;
    ++at;
    return layer->activation();
  }
};

// From one int8 layer to the next, the numbers stay codes.
Tensor run_int8_layers(Cursor& cursor, const Tensor& x) {
  std::vector<QuantizedLinear::Stage> stages;
  for (auto* layer = cursor.peek<QuantizedLinear>(); layer != nullptr;
       layer = cursor.peek<QuantizedLinear>()) {
    if (!stages.empty() && (layer->is_dynamic() || stages.back().layer->is_dynamic())) break;
    stages.push_back({layer, cursor.pass_linear()});
  }
  return QuantizedLinear::run_in_a_row(x, stages);
}

}  // namespace

Tensor Sequential::forward(const Tensor& x) { return run(x, nullptr); }
Tensor Sequential::forward_packed(const Sequences& x) { return run(x.values(), &x); }

Tensor Sequential::run(Tensor x, const Sequences* packing) {
  for (Cursor cursor{children().begin(), children().end()}; cursor.at != cursor.end;) {
    if (cursor.peek<QuantizedLinear>() != nullptr && !is_tracked(x)) {
      x = run_int8_layers(cursor, x);
    } else if (auto* linear = cursor.peek<LinearLayer>()) {
      x = linear->apply(x, cursor.pass_linear());
    } else {
      // Once a layer has pooled the tokens, the rest see an ordinary tensor.
      if (packing != nullptr && x.size(0) != packing->values().size(0)) packing = nullptr;
      const Child& layer = *cursor.at++;
      x = packing != nullptr ? layer(packing->with(x)) : layer(x);
    }
  }
  return x;
}

}  // namespace wick::nn
