#include "workflows/onnx.h"

#include <nlohmann/json.hpp>

#include "nn/nn.h"
#include "nn/quant/quantize.h"
#include "workflows/evaluate.h"
#include "workflows/onnx_graph.h"

namespace wick {
namespace {

using Names = std::vector<std::string>;

/// The input, weight and bias of a Gemm or Conv node.
Names float_operands(OnnxGraph& graph, const std::string& name, const std::string& x,
                     const Tensor& weight, const Tensor& bias) {
  Names operands = {x, graph.add_constant(name + ".weight", weight)};
  if (bias.defined()) operands.push_back(graph.add_constant(name + ".bias", bias));
  return operands;
}

Names int8_operands(OnnxGraph& graph, const std::string& name, const std::string& x,
                    const NamedTensors& state) {
  const auto constant = [&](const char* part, const Tensor& value) {
    return graph.add_constant(name + '.' + part, value);
  };
  // One scale for each output.
  const auto dequantized = [&](const std::string& part, const Tensor& codes, const Tensor& scales) {
    return graph.add_node(
        "DequantizeLinear", fmt::format("{}.{}_values", name, part),
        {constant(part.c_str(), codes), constant((part + "_scale").c_str(), scales),
         constant((part + "_zero_point").c_str(), zeros(scales.shape(), {codes.dtype()}))},
        {{"axis", 0}});
  };

  const std::string scale = constant("input_scale", state.at("input_scale"));
  const std::string zero =
      constant("input_zero_point", to(state.at("input_zero_point"), DType::u8));
  const std::string codes =
      graph.add_node("QuantizeLinear", name + ".input_codes", {x, scale, zero});
  Names operands = {
      graph.add_node("DequantizeLinear", name + ".input_values", {codes, scale, zero}),
      dequantized("weight", state.at("weight"), state.at("weight_scale"))};
  if (!state.contains("bias")) return operands;

  // The bias joins the integer sum, so it is counted in that sum's steps.
  const Tensor steps = state.at("input_scale") * state.at("weight_scale");
  const Tensor counted = round(state.at("bias") / steps);
  check(amax(abs(counted)).item() < 2e9, "its bias is too large for the int32 that ONNX wants");
  operands.push_back(dequantized("bias", to(counted, DType::i32), steps));
  return operands;
}

Names operands_of(OnnxGraph& graph, const std::string& name, const std::string& x,
                  const nn::Child& layer) {
  if (const auto* int8 = layer.as<nn::quant::QuantizedLinear>()) {
    check(!int8->is_dynamic(),
          "ONNX has no form for a dynamic int8 layer with a range for each row");
    return int8_operands(graph, name, x, int8->state_dict());
  }
  if (const auto* frozen = layer.as<nn::FrozenLinear>())
    return float_operands(graph, name, x, frozen->weight(), frozen->bias());
  const auto* dense = layer.as<nn::Linear>();
  check(dense != nullptr, "ONNX export does not know this kind of layer");
  return float_operands(graph, name, x, dense->weight(), dense->bias());
}

OnnxGraph::Attributes window(int64_t size, int64_t stride, int64_t padding) {
  return {{"kernel_shape", std::vector{size, size}},
          {"strides", std::vector{stride, stride}},
          {"pads", std::vector(4, padding)}};
}

template <class Pool>
OnnxGraph::Attributes window_of(const Pool& pool) {
  return window(pool.size, pool.options.stride.value_or(pool.size), pool.options.padding);
}

/// Adds the nodes of `layer`, and returns the name of their result.
std::string add_layer(OnnxGraph& graph, const nn::Child& layer, const std::string& x, int rank) {
  const std::string& name = layer.name;
  const std::string result = name + ".output";
  if (layer.as<nn::Dropout>() != nullptr) return x;
  if (layer.as<nn::ReLU>() != nullptr) return graph.add_node("Relu", result, {x});
  if (layer.as<nn::Flatten>() != nullptr)
    return rank == 2 ? x : graph.add_node("Flatten", result, {x});
  if (const auto* pool = layer.as<nn::MaxPool2d>())
    return graph.add_node("MaxPool", result, {x}, window_of(*pool));
  if (const auto* pool = layer.as<nn::AvgPool2d>()) {
    OnnxGraph::Attributes attributes = window_of(*pool);
    attributes["count_include_pad"] = 1;
    return graph.add_node("AveragePool", result, {x}, attributes);
  }
  if (const auto* conv = layer.as<nn::Conv2d>()) {
    return graph.add_node("Conv", result, operands_of(graph, name, x, conv->linear()),
                          window(conv->size(), conv->options().stride, conv->options().padding));
  }
  const Names operands = operands_of(graph, name, x, layer);
  check(rank == 2, "its input must be [batch, features]");
  return graph.add_node("Gemm", result, operands, {{"transB", 1}});
}

}  // namespace

std::string to_onnx(nn::Sequential& network, const Shape& example,
                    const std::map<std::string, std::string>& metadata) {
  const NoGrad no_grad;
  const EvalScope eval(network);
  OnnxGraph graph;
  std::string value = "input";
  Tensor probe = zeros(example.inserting(0, 1), {.device = network.device()});  // for the shapes
  for (const nn::Child& layer : network.layers()) {
    try {
      value = add_layer(graph, layer, value, probe.rank());
      probe = layer(probe);
    } catch (const Error& error) {
      fail("cannot export the layer {}: {}", layer.name, error.what());
    }
  }
  graph.add_node("Identity", "logits", {value});
  return graph.finish(example, probe.shape().without(0), metadata);
}

std::string to_onnx(const Model& model) {
  const ModelConfig& config = model.config;
  check(!config.reads_text(), "only an mlp or a cnn can be exported, and this is of the kind '{}'",
        config.kind());
  const std::string labels =
      nlohmann::json(config.labels).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return to_onnx(dynamic_cast<nn::Sequential&>(*model.network), config.image_shape(),
                 {{"labels", labels},
                  {"pictures", to_string(config.framing)},
                  {"input_mean", fmt::format("{}", config.normalisation.mean)},
                  {"input_std", fmt::format("{}", config.normalisation.deviation)}});
}

}  // namespace wick
