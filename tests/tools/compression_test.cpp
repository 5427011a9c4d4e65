// The verbs that compress, export and read pictures, run as a user does.
#include <stb/stb_image_write.h>

#include "data/images.h"
#include "tensor/safetensors.h"
#include "tests/tools/shell.h"

namespace wick::test {
namespace {

/// A folder "digits" of a few real digits, and a model "mlp" that has learned them.
class DigitShell : public Shell {
 public:
  DigitShell() {
    const auto some = [](const char* name) {
      return slice(data::read_idx(data::mnist_folder() / name), 0, 0, 400);
    };
    images = some("t10k-images-idx3-ubyte.gz");
    labels = some("t10k-labels-idx1-ubyte.gz");
    file("digits/images.idx", idx_bytes(images.shape(), images.to_vector<uint8_t>()));
    file("digits/labels.idx", idx_bytes(labels.shape(), labels.to_vector<uint8_t>()));
    json("train mlp --data digits --out mlp --width 40 --epochs 20 --batch 16");
  }

  double accuracy(const std::string& model) {
    return json("eval --data digits " + model)["accuracy"];
  }
  NamedTensors tensors(const std::string& model) const {
    return load_safetensors(*this / model / "model.safetensors");
  }

  /// In dark ink on grey paper.
  void write_picture(const std::string& name, int64_t digit) const {
    const std::vector<uint8_t> pixels = (200 - select(images, 0, digit) * 0.7).to_vector<uint8_t>();
    stbi_write_png(file(name, "").c_str(), 28, 28, 1, pixels.data(), 28);
  }

  Tensor images, labels;
};

TEST_CASE("each way of pruning gives its zeros, and sparse storage changes only the bytes",
          "[tools]") {
  DigitShell shell;
  const auto zeros_after = [&](const std::string& flags) {
    const auto result = shell.json("prune mlp --out pruned --force " + flags);
    return result["parameters"].get<int>() - result["nonzero"].get<int>();
  };
  CHECK(zeros_after("--amount 0.5 --layers 2") == 40 * 40 / 2);
  CHECK(zeros_after("--amount 0.25 --method random --layers fc2,fc3") == 40 * 50 / 4);
  CHECK(zeros_after("--method 2:4") == 40 * (784 + 50) / 2);
  CHECK(zeros_after("--amount 0.25 --method structured") == 10 * (784 + 40));
  const double with_zero_rows = shell.accuracy("pruned");
  CHECK(shell.json(
            "prune mlp --out narrow --amount 0.25 --method structured --shrink")["parameters"] ==
        30 * (785 + 31) + 310);
  CHECK(shell.accuracy("narrow") == with_zero_rows);
  shell.json("train mlp --data digits --from narrow --out tuned_narrow --steps 3");
  CHECK(shell.tensors("tuned_narrow").at("fc2.weight").shape() == Shape{30, 30});
  shell.fails("prune mlp --out x --amount 0.5 --layers 7", "fc7");

  const auto dense = shell.json("prune mlp --out dense --amount 0.8");
  const auto sparse = shell.json("prune mlp --out sparse --amount 0.8 --store sparse");
  CHECK(sparse["nonzero"] == dense["nonzero"]);
  CHECK(sparse["parameters"] == dense["parameters"]);
  CHECK(4 * sparse["bytes"].get<int>() < dense["bytes"]);
  CHECK(shell.accuracy("sparse") == shell.accuracy("dense"));
  CHECK(shell.json("inspect sparse")["tensors"][1]["nonzero"] ==
        shell.json("inspect dense")["tensors"][1]["nonzero"]);
  for (const std::string bits : {"4", "8"})
    CHECK(shell.json("quantize sparse --out affine --force --weights-only --affine --bits " +
                     bits)["nonzero"] <= dense["nonzero"]);
  shell.fails("train mlp --data digits --out x --store sparse", "needs pruned layers");
  shell.json("prune sparse --out back --amount 0");
  CHECK_CLOSE(shell.tensors("back").at("fc1.weight"), shell.tensors("dense").at("fc1.weight"), 0);

  shell.json("train mlp --data digits --from sparse --out tuned --steps 20");
  CHECK(shell.json("inspect tuned")["bytes"] == sparse["bytes"]);
  CHECK(2 * shell.json("quantize tuned --data digits --out both")["bytes"].get<int>() <
        sparse["bytes"]);
  CHECK(std::abs(shell.accuracy("both") - shell.accuracy("tuned")) < 0.02);

  shell.json(
      "train mlp --data digits --from mlp --out gradual --prune-to 0.9 --store sparse --steps 30");
  CHECK(shell.json("inspect gradual")["nonzero"] == 40 * (784 + 50) / 10 + 90);
  CHECK(shell.tensors("gradual").contains("fc1.weight_bitmap"));
  CHECK(shell.json("prune mlp --data digits --sensitivity")["layers"].size() == 3);
}

TEST_CASE("each way of quantizing is stored, loaded, and stays accurate", "[tools]") {
  DigitShell shell;
  const double before = shell.accuracy("mlp");
  for (const auto& [flags, dtype] : std::vector<std::pair<std::string, DType>>{
           {"--preset qnnpack", DType::i8},
           {"--observer percentile --per-tensor", DType::i8},
           {"--epochs 1", DType::i8},
           {"--fp16 fc1 --skip fc2 --ranges ranges.svg", DType::f16},
           {"--dynamic", DType::i8},
           {"--weights-only --group 64", DType::i8},
           {"--bits 16", DType::f16},
           {"--bits 4", DType::u8},
           {"--bits 4 --group 256 --affine", DType::u8}}) {
    CAPTURE(flags);
    CHECK(shell.json("quantize mlp --data digits --out small --force " + flags)["parameters"] ==
          40 * (785 + 41) + 410);
    CHECK(shell.tensors("small")
              .at(dtype == DType::u8 ? "fc1.weight_nibbles" : "fc1.weight")
              .dtype() == dtype);
    CHECK(std::abs(shell.accuracy("small") - before) < 0.02);
  }
  CHECK(shell.read("ranges.svg").find(">fc3<") != std::string::npos);

  const auto layers = shell.json("quantize mlp --data digits --sensitivity --bits 4")["layers"];
  REQUIRE(layers.size() == 3);
  CHECK(layers[0]["signal_to_noise"] < layers[2]["signal_to_noise"]);
  for (const char* arguments :
       {"quantize mlp", "quantize mlp --out x --bits 3",
        "quantize mlp --out x --bits 4 --preset x86", "quantize mlp --out x --group 32",
        "prune mlp --out x", "prune mlp --out x --sensitivity",
        "prune mlp --sensitivity --layers fc1"})
    CHECK(shell.run(arguments) == 2);
}

TEST_CASE("classes that were given names still go with the numbers of IDX files", "[tools]") {
  DigitShell shell;
  const double before = shell.accuracy("mlp");
  auto config = nlohmann::json::parse(shell.read("mlp/config.json"));
  config["labels"][0] = "zero";
  shell.file("mlp/config.json", config.dump());
  CHECK(shell.accuracy("mlp") == before);
}

TEST_CASE("a CNN learns from a folder of pictures, and reads and shows others", "[tools]") {
  DigitShell shell;
  const std::vector<int> labels = shell.labels.to_vector<int>();
  for (int64_t i = 0; i < 400; ++i) {
    if (labels[i] < 2)
      shell.write_picture(fmt::format("mine/{}/{}.png", labels[i] == 0 ? "ring" : "bar", i), i);
  }
  shell.json("train cnn --data mine --out cnn --channels 4 --width 16 --batch 8");
  CHECK(shell.json("eval cnn --data mine")["accuracy"] > 0.95);

  shell.write_picture("a.png", 3);  // a 0
  CHECK(shell.json("predict cnn a.png --show seen.svg")["predictions"][0]["label"] == "ring");
  CHECK(shell.read("seen.svg").find("ring: ") != std::string::npos);
  CHECK(shell.json("predict mlp a.png")["predictions"][0]["label"] == "0");
  shell.fails("predict cnn --text a", "a model of images");
  shell.fails("eval cnn --data digits", "the images have 10 classes, and the model knows 2");
  shell.fails("eval mlp --data mine", "is not one of the model's");

  const auto exported = shell.json("export cnn --out cnn.onnx");
  CHECK(exported["bytes"] == shell.read("cnn.onnx").size());
  shell.fails("export cnn --out cnn.onnx", "--force");
  shell.json("quantize cnn --dynamic --out dynamic");
  shell.fails("export dynamic --out x.onnx", "cannot export the layer conv1");
}

}  // namespace
}  // namespace wick::test
