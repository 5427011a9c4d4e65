#pragma once

#include <list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tensor/sequences.h"

namespace wick::nn {

struct Child;

/// A part of a model: a function with named parameters and named parts of its own.
///
///   struct Block : nn::Module {
///     nn::Child& inner = add_module("inner", nn::Linear(8, 8));
///     Tensor gain = add_parameter("gain", ones({8}));
///     Tensor forward(const Tensor& x) override { return x + gain * inner(x); }
///   };
class Module {
 public:
  Module();
  Module(Module&& other) noexcept;  // references to children stay valid
  virtual ~Module();

  virtual Tensor forward(const Tensor& x) = 0;

  /// Most layers treat every token alike, and need not know where the sequences end.
  virtual Tensor forward_packed(const Sequences& x) { return forward(x.values()); }

  Tensor operator()(const Tensor& x) { return forward(x); }
  Tensor operator()(const Sequences& x) { return forward_packed(x); }
  Tensor operator()(const Inputs& x);

  /// What an optimizer trains, in this module and all below it. A shared tensor appears once.
  std::vector<Tensor> parameters() const;

  /// The parameters under PyTorch's dotted names, such as "blocks.0.norm1.weight".
  NamedTensors named_parameters() const;

  /// All that has to be saved: the parameters, and the buffers, which are not trained.
  NamedTensors state_dict() const;

  /// Copies `state` in. If a tensor is missing, unknown or of another shape, it throws, names it,
  /// and changes nothing. A pruned `weight_orig` with its `weight_mask` loads as their product.
  void load_state_dict(const NamedTensors& state);

  /// Every module below this one, with its dotted name. Pruning and quantization replace some.
  std::vector<std::pair<std::string, Child*>> named_modules();

  /// Moves the tensors. Handles to them, such as an optimizer's, follow.
  void to(Device device);

  /// Where the tensors are: `cpu` if there are none.
  Device device() const;

  /// Dropout works only while training, which is how a module starts.
  void train(bool training = true);
  void eval() { train(false); }
  bool is_training() const { return training_; }

 protected:
  /// Each returns the handle to keep as a member.
  Tensor add_parameter(const std::string& name, const Tensor& value);
  Tensor add_buffer(const std::string& name, const Tensor& value);
  Child& add_module(const std::string& name, std::unique_ptr<Module> module);

  template <std::derived_from<Module> Layer>
  Child& add_module(const std::string& name, Layer layer) {
    return add_module(name, std::make_unique<Layer>(std::move(layer)));
  }

  /// For a module whose one part is known by the module's own name, as a Conv2d's Linear is.
  Child& add_module_in_own_name(std::unique_ptr<Module> module);

  std::list<Child>& children() { return children_; }

  /// Called after the tensors were loaded or moved, for a module that derives something from them.
  virtual void state_changed() {}

 private:
  using TensorList = std::vector<std::pair<std::string, Tensor>>;

  void check_name_is_free(const std::string& name) const;
  TensorList all_tensors(const std::string& prefix = "") const;
  void announce_state_change();

  TensorList tensors_;
  std::list<Child> children_;
  bool training_ = true;
};

/// A named place in a module. The parent calls whatever is there, so a Linear can be exchanged for
/// a pruned or quantized one without the parent's knowledge.
struct Child {
  std::string name;
  std::unique_ptr<Module> module;

  template <class Input>
  Tensor operator()(const Input& x) const {
    return (*module)(x);
  }

  /// The module if it is a Layer, else null.
  template <class Layer>
  Layer* as() const {
    return dynamic_cast<Layer*>(module.get());
  }
};

/// While one lives, `module` is in the place of another, which then comes back.
class StandIn {
 public:
  StandIn(Child& place, std::unique_ptr<Module> module)
      : place_(place), original_(std::exchange(place.module, std::move(module))) {}
  ~StandIn() { place_.module = std::move(original_); }
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;

 private:
  Child& place_;
  std::unique_ptr<Module> original_;
};

}  // namespace wick::nn
