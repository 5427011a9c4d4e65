// Runs the `wick` command as a user does.
#include "tensor/safetensors.h"
#include "tests/tools/shell.h"
#include "workflows/model_folder.h"

namespace wick::test {
namespace {

TEST_CASE("MNIST: train, prune, fine-tune, quantize", "[tools]") {
  Shell shell;
  CHECK(shell.json("train mlp --out float --epochs 1")["steps"] == 891);
  const auto accuracy = [&](const std::string& model) {
    return shell.json("eval " + model)["accuracy"].get<double>();
  };
  CHECK(accuracy("float") > 0.95);

  const auto pruned = shell.json("prune float --amount 0.9 --out pruned");
  CHECK(pruned["parameters"] == 89'610);
  CHECK(pruned["nonzero"] == 89'610 - 80'460);
  shell.json("train mlp --from pruned --out tuned --epochs 1");
  CHECK(shell.json("inspect tuned/model.safetensors")["nonzero"] == pruned["nonzero"]);
  CHECK(shell.json(
            "train mlp --from pruned --weights tuned/model.safetensors --out again --steps 010")
            ["steps"] == 10);
  CHECK(shell.json("inspect again")["nonzero"] == pruned["nonzero"]);
  CHECK(accuracy("tuned") > accuracy("pruned") + 0.05);
  CHECK(accuracy("pruned --weights float/model.safetensors") == accuracy("float"));

  const auto int8 = shell.json("quantize float --out int8");
  CHECK(int8["parameters"] == 89'610);
  CHECK(int8["bytes"] < 93 * 1024);
  CHECK(std::abs(accuracy("int8") - accuracy("float")) < 0.003);
  shell.fails("train mlp --from int8 --out x", "a quantized model cannot be trained");
  shell.fails("prune int8 --amount 0.5 --out x", "a quantized model cannot be pruned");
  shell.fails("quantize int8 --out x", "quantized already");
  shell.fails("train classifier --from float --out x", "not of the kind 'classifier'");
}

TEST_CASE("texts: train, evaluate, run on ids, and on sim too", "[tools]") {
  Shell shell;
  shell.file("data/train.csv", easy_reviews(200));
  shell.file("data/test.csv", easy_reviews(30));
  const std::string train =
      "train classifier --data data --width 8 --layers 1 --heads 2 --max-length 16 --batch 8 ";
  CHECK(shell.json(train + "--lr 0.01 --out model")["validation_examples"] == 10);
  const auto test = shell.json("eval model --data data");
  CHECK(test["examples"] == 30);
  CHECK(test["accuracy"] == 1);
  CHECK(shell.errors().empty());
  shell.json("eval model --data data/train.csv");
  CHECK(shell.errors().find("trained on this very data") != std::string::npos);

  const Tensor ids = reshape(arange(6), {2, 3});
  save_safetensors(shell / "ids", {{"input", ids}});
  shell.json("forward model --input ids --out logits --device sim");
  CHECK_CLOSE(load_safetensors(shell / "logits").at("logits"),
              load_model(shell / "model").network->forward(ids));

  const double on_cpu = shell.json(train + "--steps 3 --out on_cpu")["loss"];
  const double on_sim = shell.json(train + "--steps 3 --out on_sim --device sim")["loss"];
  CHECK_CLOSE(std::vector{on_sim}, {on_cpu}, 1e-5);

  save_safetensors(shell / "bad", {{"input", ids + 1000}});
  shell.fails("forward model --input bad --out x", "index 1000 is out of range");
  shell.fails("eval model", "needs --data");
}

TEST_CASE("no verb changes its input, or replaces an output unasked", "[tools]") {
  Shell shell;
  std::filesystem::copy(source_root() / "tests/fixtures/format1/mlp", shell / "model");
  const std::string before = read_file(shell / "model/model.safetensors", 1 << 20);
  save_safetensors(shell / "in", {{"input", zeros({1, 784})}});

  shell.json("prune model --amount 0.5 --out other");
  shell.fails("prune model --amount 0.5 --out other", "--force");
  shell.json("prune model --amount 0.5 --out other/ --force");
  shell.fails("train mlp --out other", "--force");
  shell.fails("prune model --amount 0.5 --out ./other/../model/ --force",
              "would overwrite the input");
  shell.fails("prune other --weights model/model.safetensors --amount 0.5 --out model --force",
              "would overwrite the input");
  shell.fails("forward model --input in --out in --force", "would overwrite the input");
  shell.fails("forward model --input in --out model/model.safetensors --force",
              "would overwrite the input");
  std::filesystem::create_directory(shell / "links");
  for (const char* name : {"config.json", "model.safetensors"}) {
    std::filesystem::create_symlink(shell / "model" / name, shell / "links" / name);
  }
  shell.fails("prune links --amount 0.5 --out model --force", "would overwrite the input");
  shell.fails("forward links --input in --out links/model.safetensors --force", "would overwrite");
  shell.fails("train mlp --out . --force", "current folder");
  std::filesystem::create_symlink("nowhere", shell / "dangling");
  shell.fails("train mlp --out dangling", "is not a folder");
  shell.json("forward model --input in --out logits");
  shell.fails("forward model --input in --out logits", "--force");
  CHECK(read_file(shell / "model/model.safetensors", 1 << 20) == before);
}

TEST_CASE("wrong usage exits with 2, and a failure with 1", "[tools]") {
  Shell shell;
  for (const char* arguments :
       {"", "dance", "train rnn --out x", "train mlp", "train mlp --out x --epochs 0",
        "train mlp --out x --heads 2", "train mlp --out x --from y --width 3",
        "prune x --out y --amount 50", "eval x --device tpu", "train mlp --out x --from ''",
        "eval x --data ''"}) {
    CAPTURE(arguments);
    CHECK(shell.run(arguments) == 2);
  }
  CHECK(shell.run("train --help") == 0);
  shell.fails("eval absent", "there is no model folder absent");
  shell.fails("train mlp --out x --data absent", "there is no folder absent");
  CHECK_FALSE(std::filesystem::exists(shell / "x"));
}

}  // namespace
}  // namespace wick::test
