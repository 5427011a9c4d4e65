#include "workflows/published/weights.h"

#include "autograd/ops/shape.h"
#include "nn/state.h"

namespace wick::published {
namespace {

/// wick's name for a layer, and the published one.
using Names = std::vector<std::pair<std::string, std::string>>;

struct Layout {
  Names outer;
  std::string blocks;
  Names inner;
};

const Layout& layout_of(Family family) {
  static const Layout chatglm{{{"embedding", "transformer.embedding.word_embeddings"},
                               {"norm", "transformer.encoder.final_layernorm"},
                               {"head", "transformer.output_layer"}},
                              "transformer.encoder.layers.",
                              {{".norm1", ".input_layernorm"},
                               {".attention.qkv_proj", ".self_attention.query_key_value"},
                               {".attention.output", ".self_attention.dense"},
                               {".norm2", ".post_attention_layernorm"},
                               {".ffn.gate_up", ".mlp.dense_h_to_4h"},
                               {".ffn.down", ".mlp.dense_4h_to_h"}}};
  static const Layout llama{
      {{"embedding", "model.embed_tokens"}, {"norm", "model.norm"}, {"head", "lm_head"}},
      "model.layers.",
      {{".norm1", ".input_layernorm"},
       {".attention.q_proj", ".self_attn.q_proj"},
       {".attention.k_proj", ".self_attn.k_proj"},
       {".attention.v_proj", ".self_attn.v_proj"},
       {".attention.output", ".self_attn.o_proj"},
       {".norm2", ".post_attention_layernorm"},
       {".ffn.gate", ".mlp.gate_proj"},
       {".ffn.up", ".mlp.up_proj"},
       {".ffn.down", ".mlp.down_proj"}}};
  static const Layout gpt2{{{"embedding", "wte"}, {"position", "wpe"}, {"norm", "ln_f"}},
                           "h.",
                           {{".norm1", ".ln_1"},
                            {".attention.qkv_proj", ".attn.c_attn"},
                            {".attention.output", ".attn.c_proj"},
                            {".norm2", ".ln_2"},
                            {".ffn.net.0", ".mlp.c_fc"},
                            {".ffn.net.2", ".mlp.c_proj"}}};
  return family == Family::chatglm ? chatglm : family == Family::llama ? llama : gpt2;
}

/// The other name of a layer or a block, or nothing.
std::optional<std::string> translate(const Layout& layout, const std::string& name,
                                     bool to_stored) {
  const auto look_up = [&](const Names& names,
                           const std::string& key) -> std::optional<std::string> {
    for (const auto& [own, stored] : names) {
      if (key == (to_stored ? own : stored)) return to_stored ? stored : own;
    }
    return {};
  };
  const std::string from = to_stored ? "blocks." : layout.blocks;
  if (!name.starts_with(from)) return look_up(layout.outer, name);
  const size_t end = std::min(name.find('.', from.size()), name.size());
  const auto inner = end == name.size() ? "" : look_up(layout.inner, name.substr(end));
  if (!inner) return {};
  return (to_stored ? layout.blocks : "blocks.") + name.substr(from.size(), end - from.size()) +
         *inner;
}

void rename(NamedTensors& tensors, const std::string& from, const std::string& to) {
  auto entry = tensors.extract(from);
  if (entry) tensors[to] = entry.mapped();
}

}  // namespace

Weights::Weights(const Config& config, Checkpoint checkpoint)
    : family_(config.family), tied_(config.tied), checkpoint_(std::move(checkpoint)) {
  if (family_ == Family::gpt2 && checkpoint_.tensors.contains("transformer.wte.weight"))
    prefix_ = "transformer.";
  for (const auto& [name, stored] : checkpoint_.tensors) {
    if (is_unused(name)) continue;
    const size_t dot = name.rfind('.');
    const std::string layer = own_name(name.substr(0, dot));
    check(layer != name.substr(0, dot), "the tensor '{:.200}' is no part of such a model", name);
    layers_[layer].emplace(name.substr(dot + 1), stored);
  }
}

std::string Weights::stored_name(const std::string& layer) const {
  return prefix_ + translate(layout_of(family_), layer, true).value_or(layer);
}

std::string Weights::own_name(const std::string& stored) const {
  if (!stored.starts_with(prefix_)) return stored;
  return translate(layout_of(family_), stored.substr(prefix_.size()), false).value_or(stored);
}

std::vector<std::string> Weights::layers() const {
  std::vector<std::string> names;
  names.reserve(layers_.size());
  for (const auto& [name, tensors] : layers_) names.push_back(name);
  return names;
}

// GPT-2's float matrices are [inputs, outputs]. The forms that only wick writes are wick's way
// round.
NamedTensors Weights::transposed_for_gpt2(const std::string& layer, NamedTensors tensors) const {
  const auto weight = tensors.find("weight");
  if (family_ == Family::gpt2 && layer.starts_with("blocks.") && weight != tensors.end() &&
      weight->second.rank() == 2 && is_floating(weight->second.dtype()))
    weight->second = transpose(weight->second);
  return tensors;
}

NamedTensors Weights::read(const std::string& layer) const {
  NamedTensors tensors;
  if (!layers_.contains(layer)) return tensors;
  for (const auto& [name, stored] : layers_.at(layer)) tensors[name] = stored.map();
  tensors = nn::apply_masks(tensors);
  if (layer == "position" && tensors.contains("weight")) {
    tensors["weight"] = unsqueeze(tensors["weight"], 0);
    rename(tensors, "weight", "pos_embed");
  }
  return transposed_for_gpt2(layer, tensors);
}

NamedTensors Weights::as_stored(const std::string& layer, NamedTensors tensors) const {
  const NoGrad no_grad;
  if (layer == "position") {
    rename(tensors, "pos_embed", "weight");
    tensors["weight"] = squeeze(tensors.at("weight"), 0);
  }
  const auto& before = layers_.at(layer);
  for (auto& [name, x] : tensors) {
    if (x.dtype() != DType::f32 || nn::is_scale_or_zero_point(name)) continue;
    const std::string stem = name.substr(0, name.find('_'));
    for (const std::string& form : {stem, stem + "_orig", stem + "_values"}) {
      if (before.contains(form) && is_floating(before.at(form).dtype))
        x = to(x, before.at(form).dtype);
    }
  }
  return nn::with_prefix(stored_name(layer) + '.', transposed_for_gpt2(layer, tensors));
}

bool Weights::is_unused(const std::string& stored) const {
  return stored.ends_with(".inv_freq") || stored.ends_with(".attn.bias") ||
         stored.ends_with(".attn.masked_bias") || is_tied_head(stored);
}

}  // namespace wick::published
