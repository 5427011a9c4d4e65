// The numbers of the fields and types are those of ONNX's onnx.proto.
#include "workflows/onnx_graph.h"

#include <protozero/pbf_writer.hpp>

#include "tensor/map.h"

namespace wick {
namespace {

using protozero::pbf_writer;

namespace field {
constexpr int kModelIrVersion = 1, kModelProducer = 2, kModelGraph = 7, kModelOpset = 8,
              kModelMetadata = 14;
constexpr int kOpsetVersion = 2;
constexpr int kEntryKey = 1, kEntryValue = 2;
constexpr int kGraphNode = 1, kGraphName = 2, kGraphInitializer = 5, kGraphInput = 11,
              kGraphOutput = 12;
constexpr int kNodeInput = 1, kNodeOutput = 2, kNodeName = 3, kNodeOp = 4, kNodeAttribute = 5;
constexpr int kAttributeName = 1, kAttributeInt = 3, kAttributeInts = 8, kAttributeType = 20;
constexpr int kTensorSize = 1, kTensorType = 2, kTensorName = 8, kTensorBytes = 9;
constexpr int kValueName = 1, kValueType = 2;
constexpr int kTypeTensor = 1, kTypeElement = 1, kTypeShape = 2;
constexpr int kShapeAxis = 1, kAxisSize = 1, kAxisName = 2;
}  // namespace field

constexpr int kIrVersion = 7;  // the one that came with
constexpr int kOpset = 13;     // which is the first with a scale for each channel
constexpr int kIntAttribute = 2, kIntsAttribute = 7;

int element_type(DType dtype) {
  const std::map<DType, int> types = {
      {DType::f32, 1}, {DType::u8, 2}, {DType::i8, 3}, {DType::i32, 6}, {DType::f16, 10}};
  return types.at(dtype);
}

void describe_value(pbf_writer value, const char* name, const Shape& example) {
  value.add_string(field::kValueName, name);
  pbf_writer type(value, field::kValueType);
  pbf_writer tensor(type, field::kTypeTensor);
  tensor.add_int32(field::kTypeElement, element_type(DType::f32));
  pbf_writer shape(tensor, field::kTypeShape);
  pbf_writer(shape, field::kShapeAxis).add_string(field::kAxisName, "batch");
  for (const int64_t size : example)
    pbf_writer(shape, field::kShapeAxis).add_int64(field::kAxisSize, size);
}

}  // namespace

std::string OnnxGraph::add_constant(const std::string& name, const Tensor& value) {
  const Tensor host = value.on_host();
  check(std::ssize(graph_) + host.bytes() < 2'000'000'000, "an ONNX file cannot hold over 2 GB");
  pbf_writer graph(graph_);
  pbf_writer tensor(graph, field::kGraphInitializer);
  for (const int64_t size : host.shape()) tensor.add_int64(field::kTensorSize, size);
  tensor.add_int32(field::kTensorType, element_type(host.dtype()));
  tensor.add_string(field::kTensorName, name);
  tensor.add_bytes(field::kTensorBytes, static_cast<const char*>(host.address()), host.bytes());
  return name;
}

std::string OnnxGraph::add_node(const std::string& op, const std::string& name,
                                const std::vector<std::string>& inputs,
                                const Attributes& attributes) {
  pbf_writer graph(graph_);
  pbf_writer node(graph, field::kGraphNode);
  for (const std::string& input : inputs) node.add_string(field::kNodeInput, input);
  node.add_string(field::kNodeOutput, name);
  node.add_string(field::kNodeName, name);
  node.add_string(field::kNodeOp, op);
  for (const auto& [key, value] : attributes) {
    pbf_writer attribute(node, field::kNodeAttribute);
    attribute.add_string(field::kAttributeName, key);
    const auto* one = std::get_if<int64_t>(&value);
    attribute.add_int32(field::kAttributeType, one != nullptr ? kIntAttribute : kIntsAttribute);
    if (one != nullptr) {
      attribute.add_int64(field::kAttributeInt, *one);
    } else {
      for (const int64_t number : std::get<1>(value))
        attribute.add_int64(field::kAttributeInts, number);
    }
  }
  return name;
}

std::string OnnxGraph::finish(const Shape& input, const Shape& logits,
                              const std::map<std::string, std::string>& metadata) const {
  std::string graph_bytes = graph_;
  pbf_writer graph(graph_bytes);
  graph.add_string(field::kGraphName, "wick");
  describe_value({graph, field::kGraphInput}, "input", input);
  describe_value({graph, field::kGraphOutput}, "logits", logits);

  std::string bytes;
  pbf_writer model(bytes);
  model.add_int64(field::kModelIrVersion, kIrVersion);
  model.add_string(field::kModelProducer, "wick");
  model.add_message(field::kModelGraph, graph_bytes);
  pbf_writer(model, field::kModelOpset).add_int64(field::kOpsetVersion, kOpset);
  for (const auto& [key, value] : metadata) {
    pbf_writer entry(model, field::kModelMetadata);
    entry.add_string(field::kEntryKey, key);
    entry.add_string(field::kEntryValue, value);
  }
  return bytes;
}

}  // namespace wick
