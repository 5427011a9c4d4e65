#include "workflows/onnx.h"

#include "nn/nn.h"
#include "tests/support.h"
#include "workflows/model_folder.h"

namespace wick::test {
namespace {

// tests/pytorch/make_fixtures.py has had onnx.checker accept these files, and has compared what
// ONNX Runtime computes from them with PyTorch's logits.
TEST_CASE("exports are the files that ONNX Runtime was checked on", "[workflows]") {
  const Path fixtures = source_root() / "tests/fixtures";
  for (const std::string name : {"cnn", "cnn_int8", "mlp_pruned_int8"}) {
    CAPTURE(name);
    CHECK((to_onnx(load_model(fixtures / "format1" / name)) ==
           read_file(fixtures / "onnx" / (name + ".onnx"), 1 << 20)));
  }
}

TEST_CASE("a layer that has no ONNX form is refused by name", "[workflows]") {
  nn::Sequential network(nn::Linear(2, 2), nn::LayerNorm(2));
  CHECK_FAILS(to_onnx(network, {2}), "cannot export the layer 1");
  CHECK_FAILS(to_onnx(load_model(source_root() / "tests/fixtures/format1/lm")),
              "only an mlp or a cnn");
}

}  // namespace
}  // namespace wick::test
