#pragma once

#include "nn/module.h"

namespace wick::nn {

/// Modules that feed one another in order. A linear layer and the activation after it run as one
/// kernel, and from one int8 layer to the next the numbers stay 8-bit codes.
class Sequential : public Module {
 public:
  /// Names the layers "0", "1", and so on, as PyTorch does.
  template <std::derived_from<Module>... Layers>
  explicit Sequential(Layers... layers) {
    (add(std::move(layers)), ...);
  }

  template <std::derived_from<Module> Layer>
  void add(Layer layer) {
    add_module(std::to_string(children().size()), std::move(layer));
  }

  template <std::derived_from<Module> Layer>
  void add(const std::string& name, Layer layer) {
    add_module(name, std::move(layer));
  }

  void add(std::unique_ptr<Module> layer) {
    add_module(std::to_string(children().size()), std::move(layer));
  }

  const std::list<Child>& layers() { return children(); }

  Tensor forward(const Tensor& x) override;
  Tensor forward_packed(const Sequences& x) override;

 private:
  Tensor run(Tensor x, const Sequences* packing);
};

}  // namespace wick::nn
