#include "workflows/published/load.h"

#include "autograd/ops.h"
#include "data/published_tokenizer.h"
#include "nn/layers.h"
#include "nn/packing.h"
#include "nn/prune/masks.h"
#include "nn/state.h"
#include "nn/stored_linear.h"
#include "nn/without_weights.h"
#include "workflows/published/copy.h"

namespace wick::published {
namespace {

// The window of GPT-2's published perplexities. A longer one takes much more time and memory.
constexpr int64_t kUsualWindow = 1024;

// A trained matrix has hardly any zeros, unless it was pruned.
constexpr double kPrunedFrom = 0.001;

void check_shape(const std::string& name, const Shape& stored, const Shape& wanted) {
  check(stored == wanted, "its {} is {}, and the config makes it {}", name, stored, wanted);
}

void adopt_linear(nn::Child& child, const NamedTensors& stored) {
  const nn::Linear& blank = *child.as<nn::Linear>();
  check_shape("weight", nn::weight_shape_in(stored), blank.weight().shape());
  check(stored.contains("bias") == blank.bias().defined(), "{}",
        stored.contains("bias") ? "it has a bias, and the config has none" : "its bias is missing");
  if (blank.bias().defined()) check_shape("bias", stored.at("bias").shape(), blank.bias().shape());
  child.module = nn::linear_from(stored);
}

// Norms are small, and are widened. Of an embedding only a few rows are read at a time.
void adopt_parameters(const nn::Child& child, NamedTensors stored) {
  for (const auto& [name, parameter] : child.module->state_dict()) {
    const Tensor x = nn::named(name, stored);
    check_shape(name, x.shape(), parameter.shape());
    check(is_floating(x.dtype()), "its {} is {}, and must be floats", name, x.dtype());
    parameter.replace_data(
        contiguous(child.as<nn::Embedding>() != nullptr ? x : to(x, DType::f32)));
    stored.erase(name);
  }
  if (!stored.empty()) fail("it has the unknown tensor '{:.100}'", stored.begin()->first);
}

void adopt(nn::Module& network, const Weights& weights) {
  const NoGrad no_grad;
  std::vector<std::string> unknown = weights.layers();
  for (const auto& [name, child] : layers_with_tensors(network)) {
    std::erase(unknown, name);
    try {
      const NamedTensors stored = weights.read(name);
      check(!stored.empty(), "its tensors are missing");
      child->as<nn::Linear>() != nullptr ? adopt_linear(*child, stored)
                                         : adopt_parameters(*child, stored);
    } catch (const Error& error) {
      fail("{}: {}", weights.stored_name(name), error.what());
    }
  }
  if (!unknown.empty())
    fail("there are weights for {}, which the config does not have",
         weights.stored_name(unknown[0]));
}

}  // namespace

std::shared_ptr<const data::Tokenizer> load_tokenizer(const Path& folder) {
  return data::load_published_tokenizer(folder, read_config(folder).family == Family::chatglm);
}

Model load(const Path& folder, const Path& weights) {
  const Config config = read_config(folder);
  Checkpoint checkpoint = open_checkpoint(weights.empty() ? folder : weights);
  Model model{{config.architecture}, nullptr, load_tokenizer(folder)};
  model.config.window = std::min(model.config.max_length(), kUsualWindow);
  model.config.trained_on = trained_on(folder);
  try {
    check_weights_suffice(config.architecture, checkpoint.tensors);
    model.origin =
        std::make_shared<Origin>(Origin{folder, config, Weights(config, std::move(checkpoint))});
    const int64_t pieces = model.tokenizer ? model.tokenizer->size() : 0;
    check(pieces <= model.config.vocab_size(), "its tokenizer has {} pieces, and the model only {}",
          pieces, model.config.vocab_size());
    {
      const nn::WithoutWeights without_weights;
      model.network = new_network(config.architecture);
    }
    adopt(*model.network, model.origin->weights);
  } catch (const Error& error) {
    fail("cannot load {}: {}", folder.string(), error.what());
  }
  model.network->eval();
  return model;
}

void make_trainable(const Model& model) {
  const NoGrad no_grad;
  std::vector<std::string> pruned;
  for (const auto& [name, child] : layers_with_tensors(*model.network)) {
    if (child->as<nn::LinearLayer>() == nullptr) {
      for (const Tensor& x : child->module->parameters()) x.replace_data(to(x, DType::f32));
      continue;
    }
    NamedTensors tensors = nn::float_tensors_of(*child->module);
    tensors["weight"] = to(tensors["weight"], DType::f32);
    if (nn::count_parameters(tensors["weight"]).sparsity() >= kPrunedFrom) pruned.push_back(name);
    child->module = nn::linear_from(tensors);
  }
  nn::prune::mask_zeros(*model.network, pruned);
}

}  // namespace wick::published
