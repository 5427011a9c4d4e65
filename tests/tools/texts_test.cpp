// The verbs for models of texts, run as a user does.
#include "tensor/safetensors.h"
#include "tests/tools/shell.h"

namespace wick::test {
namespace {

const std::string kTiny = " --width 16 --layers 1 --heads 2 --max-length 16 --batch 8 ";

// 好 and 差 in GBK, each after a number that differs from row to row.
std::string chinese_reviews() {
  std::string csv = "label,review\r\n";
  for (int row = 0; row < 120; ++row)
    csv +=
        fmt::format("{},{}{}\r\n", row < 80 ? 1 : 0, row % 10, row < 80 ? "\xBA\xC3" : "\xB2\xEE");
  return csv;
}

TEST_CASE("sorted and uneven Chinese reviews: train, evaluate, predict, tokenize", "[tools]") {
  Shell shell;
  shell.file("reviews.csv", chinese_reviews());
  const std::string train = "train classifier --data reviews.csv --out model --epochs 10 --lr 0.01";
  shell.fails(train, "--encoding");
  CHECK(shell.json(train + kTiny + "--encoding GBK")["validation_examples"] == 4 + 2);
  for (const char* plot : {"loss.svg", "accuracy.svg", "learning_rate.svg"})
    CHECK(shell.read(Path("model") / plot).starts_with("<svg"));

  const auto test = shell.json("eval model --data reviews.csv --encoding GBK");
  CHECK(test["majority_baseline"] == 80.0 / 120);
  CHECK(test["confusion"] == nlohmann::json{{40, 0}, {0, 80}});

  shell.file("one.txt", "7差\r\n");
  const auto answers = shell.json("predict model --text 3好 one.txt")["predictions"];
  CHECK(answers[0]["label"] == "1");
  CHECK(answers[0]["probability"] > 0.5);
  CHECK(answers[1]["input"] == "one.txt");
  CHECK(answers[1]["label"] == "0");
  CHECK(answers[1]["probability"] ==
        shell.json("predict model --text 3好 --text 7差")["predictions"][1]["probability"]);
  shell.fails("predict model --text ' '", "has no text");
  CHECK(shell.run("predict model") == 2);

  shell.json("predict model --text '好<&' --attention map.svg");
  CHECK(shell.read("map.svg").find(">&lt;<") != std::string::npos);
  shell.fails("predict model --text a --attention map.svg", "--force");
  shell.fails("predict model one.txt --attention one.txt --force", "would overwrite the input");
  CHECK(shell.json("tokenize model --text 好")["pieces"] == nlohmann::json::array({"好"}));
  shell.fails("generate model --prompt a", "no language model");
}

TEST_CASE("a language model learns a text, continues it, and becomes a classifier", "[tools]") {
  Shell shell;
  std::string text;
  for (int line = 0; line < 300; ++line) text += "One, two, 三, four.\r\n";
  shell.file("count.txt", text);
  const auto run =
      shell.json("train lm --data count.txt --out lm --epochs 30 --lr 0.02 --dtype bf16" + kTiny);
  CHECK(run["validation_perplexity"] < 1.2);
  CHECK(shell.json("eval lm --data count.txt")["trained_on_this_data"] == true);

  const std::string generate = "generate lm --prompt 'One, two' --temperature 0 --max-tokens 40";
  const std::string written = shell.json(generate)["text"];
  CHECK(written.starts_with(", 三, four.\nOne, two, 三, four.\nOne, two, 三, four.\n"));
  REQUIRE(shell.run(generate) == 0);
  CHECK(shell.read("stdout") == "One, two" + written + '\n');
  shell.fails("predict lm --text a", "of the kind 'lm'");

  shell.json("prune lm --amount 0.1 --out pruned");
  shell.json("quantize lm --data count.txt --out int8");
  CHECK(shell.json("eval int8 --data count.txt")["perplexity"] < 1.3);
  shell.file("reviews.csv", easy_reviews(40));
  shell.json(
      "train classifier --from pruned --data reviews.csv --out tuned --dropout 0.1 --steps 2");
  CHECK(shell.json("predict tuned --text good")["predictions"].size() == 1);
}

TEST_CASE("a run that is killed or interrupted again and again ends with the same bits",
          "[tools]") {
  Shell shell;
  shell.file("reviews.csv", easy_reviews(200));
  const std::string train =
      "train classifier --data reviews.csv --dropout 0.1 --steps 400 --device cpu" + kTiny;
  const auto whole = shell.json(train + "--out whole");

  const std::string resumable = train + "--out model --checkpoint-every 1 --resume";
  for (const char* signal : {"KILL", "INT", "KILL", "TERM"}) {
    shell.stop_after_change(resumable, "model/checkpoint/checkpoint.safetensors", signal);
    REQUIRE(std::filesystem::exists(shell / "model/checkpoint/checkpoint.safetensors"));
  }
  CHECK(shell.errors().find("add --resume") != std::string::npos);
  shell.json("eval model --data reviews.csv");
  CHECK(shell.errors().find("not finished") != std::string::npos);
  shell.fails(train + "--out model", "continue it with --resume");
  CHECK(shell.run(resumable + " --lr 0.5") == 1);
  CHECK(shell.errors().find("and this one has 0.5") != std::string::npos);

  for (int again = 0; again < 2; ++again) {
    CHECK(shell.json(train + "--out model --resume")["loss"] == whole["loss"]);
    CHECK((shell.read("model/model.safetensors") == shell.read("whole/model.safetensors")));
    CHECK_FALSE(std::filesystem::exists(shell / "model/checkpoint/checkpoint.safetensors"));
  }
}

TEST_CASE("a run that fails leaves the model that it was to replace", "[tools]") {
  Shell shell;
  shell.json("train mlp --out model --steps 2");
  const std::string before = shell.read("model/model.safetensors");
  CHECK(shell.run("train mlp --out model --force --lr 300 --steps 400 --checkpoint-every 1") == 1);
  CHECK(shell.errors().find("was the first op") != std::string::npos);
  CHECK(std::filesystem::exists(shell / "model/checkpoint/model.safetensors"));
  CHECK((shell.read("model/model.safetensors") == before));

  shell.file("model/checkpoint/notes.txt", "mine");
  shell.fails("train mlp --out model --force", "it holds 'notes.txt'");
  shell.fails("train mlp --out new --profile new/trace.json", "would lie in --out");
  shell.fails("train mlp --out new --profile new", "different names");
}

TEST_CASE("the options of a Transformer reach its folder", "[tools]") {
  Shell shell;
  shell.file("reviews.csv", easy_reviews(40));
  shell.json(
      "train classifier --data reviews.csv --out model --steps 2 --positions sinusoidal "
      "--ffn-factor 4 --tokenizer basic_english --profile trace.json" +
      kTiny);
  CHECK(shell.errors().find("attention") != std::string::npos);
  CHECK(nlohmann::json::parse(shell.read("trace.json"))["traceEvents"].size() > 50);
  const NamedTensors weights = load_safetensors(shell / "model/model.safetensors");
  CHECK(weights.at("blocks.0.ffn.net.0.weight").size(0) == 64);
  CHECK_FALSE(weights.contains("position.pos_embed"));
  CHECK(shell.json("tokenize model --text Qwzx")["pieces"][0] == "<unk>");
  for (const char* flags :
       {"lm --token-dropout 0.1", "mlp --dropout 0.1", "lm --dropout nan", "lm --dtype f16"})
    CHECK(shell.run(fmt::format("train {} --out x", flags)) == 2);
}

TEST_CASE("control characters in labels and names do not reach the terminal", "[tools]") {
  Shell shell;
  const std::string label = "a\033[2J\u009B2J";
  shell.file("x.csv", "text,label\ngood," + label + "\nbad,b\n");
  shell.file("other.csv", "text,label\ngood,c\n");
  shell.file("\x9B.txt", "good");
  save_safetensors(shell / "tensors", {{label, ones({1})}});
  shell.json("train classifier --data x.csv --out model --steps 1" + kTiny);
  for (const char* command :
       {"eval model --data x.csv", "eval model --data other.csv", "predict model *.txt",
        "inspect tensors", "eval model --data x.csv --weights tensors"}) {
    shell.run(command);
    const std::string shown = shell.read("stdout") + shell.errors();
    CAPTURE(command, shown);
    CHECK((shown.find("a [2J 2J") != std::string::npos ||
           shown.find("\uFFFD.txt") != std::string::npos));
    CHECK(shown.find_first_of("\033\x9B") == std::string::npos);
  }
}

TEST_CASE("a label that looks like a missing value is a class only on request", "[tools]") {
  Shell shell;
  shell.file("x.csv", "text,label\nParis,EU\nOhio,NA\n");
  const std::string train = "train classifier --data x.csv --out model --steps 1" + kTiny;
  shell.fails(train, "--keep-label");
  shell.json(train + "--keep-label NA");
  CHECK(shell.json("eval model --data x.csv")["labels"] == nlohmann::json::array({"EU", "NA"}));
}

}  // namespace
}  // namespace wick::test
