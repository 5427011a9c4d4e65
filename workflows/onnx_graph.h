#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "tensor/tensor.h"

namespace wick {

/// Writes an ONNX model of opset 13: a list of nodes, which name their inputs and outputs.
class OnnxGraph {
 public:
  using Attributes = std::map<std::string, std::variant<int64_t, std::vector<int64_t>>>;

  /// Each returns the name of its value, for later nodes to use.
  std::string add_constant(const std::string& name, const Tensor& value);
  std::string add_node(const std::string& op, const std::string& name,
                       const std::vector<std::string>& inputs, const Attributes& attributes = {});

  /// The file's bytes. The f32 values "input" and "logits" have these shapes after a batch axis of
  /// any size.
  std::string finish(const Shape& input, const Shape& logits,
                     const std::map<std::string, std::string>& metadata) const;

 private:
  std::string graph_;  // the fields of its GraphProto so far
};

}  // namespace wick
