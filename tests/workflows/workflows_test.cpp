#include "nn/nn.h"
#include "nn/prune/prune.h"
#include "tests/support.h"
#include "workflows/calibrate.h"
#include "workflows/evaluate.h"
#include "workflows/model_folder.h"

namespace wick::test {
namespace {

const Path kStored = source_root() / "tests/fixtures/format1";

data::Dataset two_clouds(int64_t count) {
  const Tensor labels = to(rand({count}) < 0.5, DType::i64);
  return {randn({count, 4}) + 4 * unsqueeze(labels, 1), labels};
}

Model small_mlp() { return new_model({nn::MLPOptions{4, 8, 1, 2}, {"a", "b"}}); }

TEST_CASE("evaluation covers every example, without dropout", "[workflows]") {
  nn::Sequential model;
  model.add(nn::Dropout(1));
  const Tensor labels = to(arange(5000) >= 4000, DType::i64);
  const Evaluation result = evaluate(model, {expand(tensor({0, 1}), {5000, 2}), labels});
  CHECK(result.accuracy == 0.2);
  CHECK_CLOSE(std::vector{result.loss}, {std::log(1 + std::exp(1.0)) - 0.2}, 1e-6);
  CHECK(model.is_training());
}

TEST_CASE("images that are split as bytes are those that load_dataset gives", "[workflows]") {
  const Task task = start_task(nn::MLPOptions{}, {});
  const data::Dataset all = load_dataset(task.model, {}, data::Part::train);
  CHECK(was_trained_on(task.model, all));
  CHECK_FALSE(was_trained_on(task.model, {}, data::Part::test));

  const auto whole = [](const data::Dataset& some) { return some.fingerprint(INT64_MAX); };
  const data::Split split = data::hold_out(all.labels);
  CHECK(whole(task.train) == whole(all.select(split.train)));
  CHECK(whole(task.validation) == whole(all.select(split.validation)));
  CHECK(whole(training_sample(task.model, {}, 300)) == whole(task.train.sample(300)));
}

TEST_CASE("models stored in format 1 give the logits that PyTorch gets from them",
          "[workflows][devices]") {
  on_every_device([](Device device) {
    for (const std::string name :
         {"mlp", "mlp_pruned_int8", "classifier", "classifier_int8", "classifier_bpe", "lm", "cnn",
          "cnn_int8", "cnn_mixed", "mlp_shrunk_sparse"}) {
      CAPTURE(name);
      const Model model = load_model(kStored / name);
      model.network->to(device);
      const NamedTensors expected = fixture("stored_models", name + '.');
      CHECK_CLOSE(logits_of(*model.network, expected.at("input")), expected.at("logits"));
    }
  });
}

TEST_CASE("a pruned or quantized model comes back from its folder as it was", "[workflows]") {
  const Scratch scratch;
  const data::Dataset data = two_clouds(20);
  const Model model = small_mlp();
  nn::prune::global_l1(*model.network, 0.5);
  for (const bool int8 : {false, true}) {
    if (int8) quantize(*model.network, data);
    save_model(model, scratch / "model", IfExists::replace);
    const Model loaded = load_model(scratch / "model");
    CHECK_CLOSE(logits_of(*loaded.network, data.inputs), logits_of(*model.network, data.inputs), 0);
    CHECK(loaded.config.labels == model.config.labels);
    CHECK((int8 ? loaded.config.quantized : loaded.config.pruned) ==
          std::vector<std::string>{"fc1", "fc2"});
  }
}

TEST_CASE("saving never destroys what is not a model", "[workflows]") {
  const Scratch scratch;
  save_model(small_mlp(), scratch / "a/b");
  CHECK_FAILS(save_model(small_mlp(), scratch / "a/b"), "exists already");
  const Path notes = scratch.file("a/b/notes.txt", "mine");
  CHECK_FAILS(save_model(small_mlp(), scratch / "a/b", IfExists::replace), "it holds 'notes.txt'");
  CHECK_FAILS(save_model(small_mlp(), notes, IfExists::replace), "is not a folder");
  CHECK_FAILS(check_can_save(notes / "below", IfExists::replace), "is a file");
  CHECK(read_file(notes, 100) == "mine");

  const Path foreign = scratch.file("app/config.json", "{\"port\": 80}");
  CHECK_FAILS(save_model(small_mlp(), scratch / "app", IfExists::replace), "not a wick model");
  CHECK(read_file(foreign, 100) == "{\"port\": 80}");
}

TEST_CASE("a damaged config is refused with its cause, before anything large is allocated",
          "[workflows]") {
  const Scratch scratch;
  std::filesystem::copy(kStored / "classifier", scratch.path());
  const std::string config = read_file(scratch / "config.json", 1 << 20);
  const auto load_with = [&](const std::string& old, const std::string& changed) {
    scratch.file("config.json", std::string(config).replace(config.find(old), old.size(), changed));
    load_model(scratch.path());
  };
  CHECK_NOTHROW(load_with("{", "\uFEFF{"));
  CHECK_NOTHROW(load_with("{", R"({"sparse": null, "shrunk": null, "gelu": null,)"));
  CHECK_FAILS(load_with("{", std::string(17, '[')), "nested too deeply");
  CHECK_FAILS(load_with("{", std::string(16 << 20, ' ')), "the limit is");
  CHECK_FAILS(load_with("{", ""), "not valid JSON");
  CHECK_FAILS(load_with("wick_format", "other"), "not one of wick's models");
  CHECK_FAILS(load_with("\"wick_format\": 1", "\"wick_format\": 2"), "update wick");
  CHECK_FAILS(load_with("lite_transformer", "bert"), "the model_type 'bert'");
  CHECK_FAILS(load_with("\"heads\"", "\"head\""), "'heads' is missing");
  CHECK_FAILS(load_with("\"width\": 8", "\"width\": 8.5"), "'width' must be a whole number");
  CHECK_FAILS(load_with("\"width\": 8", "\"width\": -8"), "'width' must be 1 to");
  CHECK_FAILS(load_with("\"width\": 8", "\"width\": 8000000"), "its config needs about");
  CHECK_FAILS(load_with("\"layers\": 1", "\"layers\": 2"), "missing: blocks.1.");
  CHECK_FAILS(load_with("\"neg\"", "\"POS\""), "two labels name the same class");
  CHECK_FAILS(load_with("\"classes\": 2", "\"classes\": 3"), "3 classes but 2 labels");
  CHECK_FAILS(load_with("\"quantized\": []", "\"quantized\": [\"norm\"]"), "'norm' as quantized");
}

}  // namespace
}  // namespace wick::test
