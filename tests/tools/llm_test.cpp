// The verbs on published language models, run as a user does.
#include <set>

#include "nn/state.h"
#include "tensor/checkpoint.h"
#include "tensor/safetensors.h"
#include "tests/tools/shell.h"

namespace wick::test {
namespace {

namespace fs = std::filesystem;

/// The tiny published folders, ids for them in "ids", and a text.
class ModelShell : public Shell {
 public:
  ModelShell() {
    const Path fixtures = source_root() / "tests/fixtures";
    fs::copy(fixtures / "decoders", path(), fs::copy_options::recursive);
    save_safetensors(*this / "ids", {{"input", fixture("decoders/glm.expected").at("input")}});
    file("text.txt", easy_reviews(60));
  }

  /// Gives a folder a tokenizer, and for its pieces a larger embedding of random vectors.
  void add_tokenizer(const std::string& model, const std::string& tokenizer) {
    fs::copy(source_root() / "tests/fixtures/published_tokenizers" / tokenizer, *this / model);
    NamedTensors tensors = load_tensors(*this / model);
    for (auto& [name, x] : tensors) {
      if (x.rank() == 2 && x.size(0) == 300) x = to(randn({700, x.size(1)}) / 4, x.dtype());
    }
    save_safetensors(*this / model / "model.safetensors", tensors);
    auto config = nlohmann::json::parse(read(model + "/config.json"));
    config[model == "glm" ? "padded_vocab_size" : "vocab_size"] = 700;
    file(model + "/config.json", config.dump());
  }

  Tensor logits(const std::string& model) {
    json(fmt::format("forward {} --input ids --out logits --force", model));
    return load_safetensors(*this / "logits").at("logits");
  }
  NamedTensors tensors(const std::string& model) const { return load_tensors(*this / model); }

  std::set<std::string> files(const std::string& folder) const {
    std::set<std::string> names;
    for (const Path& entry : fs::directory_iterator(*this / folder)) names.insert(entry.filename());
    return names;
  }
};

TEST_CASE("a pruned copy keeps the files and dtypes, and has one threshold in each chosen block",
          "[tools]") {
  ModelShell shell;
  for (const std::string model : {"glm", "glm_bin", "llama", "gpt2"}) {
    CAPTURE(model);
    shell.file(model + "/LICENSE", "terms");
    std::set<std::string> files = shell.files(model);
    files.insert("wick.json");
    shell.file(model + "/tf_model.h5", "weights that would not be pruned");
    const auto result = shell.json("prune " + model + " --layers 1 --amount 0.5 --out cut --force");
    CHECK(shell.files("cut") == files);
    CHECK(shell.read("cut/config.json") == shell.read(model + "/config.json"));
    CHECK(result["parameters"] == shell.json("inspect " + model)["parameters"]);

    const NamedTensors after = shell.tensors("cut");
    int64_t weights = 0;
    int64_t zeros = 0;
    float largest_gone = 0;
    float least_kept = INFINITY;
    for (const auto& [name, before] : shell.tensors(model)) {
      const Tensor& x = after.at(name);
      REQUIRE(x.dtype() == before.dtype());
      if (name.find(".1.") == std::string::npos || x.rank() != 2) {
        CHECK_CLOSE(x, before, 0);
        continue;
      }
      CHECK_CLOSE(x, where(x != 0, before, 0), 0);
      weights += x.numel();
      zeros += sum(x == 0).item<int64_t>();
      largest_gone = std::max(largest_gone, amax(abs(before - x)).item());
      least_kept = std::min(least_kept, amin(where(x != 0, abs(x), 1000)).item());
    }
    CHECK(2 * zeros == weights);
    CHECK(largest_gone <= least_kept);
    CHECK(result["parameters"].get<int64_t>() - result["nonzero"].get<int64_t>() == zeros);
  }
  shell.fails("prune glm --layers 2 --amount 0.5 --out x", "0 to 1");
  shell.fails("prune glm --amount 0.5 --out llama --force", "not a copy that wick has made");
  shell.fails("prune llama --layers head --amount 0.5 --out x", "no head of its own");
  shell.fails("prune llama --method wanda --amount 0.5 --out x", "Wanda needs --data");
  shell.fails("prune glm --amount 0.5 --out glm --force", "would overwrite the input");
  shell.file("cut/notes.txt", "mine");
  shell.fails("prune glm --amount 0.5 --out cut --force", "notes.txt");
}

TEST_CASE("sparse and quantized copies run as they are stored", "[tools]") {
  ModelShell shell;
  for (const std::string model : {"glm", "llama", "gpt2"}) {
    CAPTURE(model);
    const auto make = [&](const std::string& command) { return shell.json(command + " --force"); };
    const auto dense = make("prune " + model + " --method 2:4 --out dense");
    const auto sparse = make("prune " + model + " --method 2:4 --out sparse --store sparse");
    CHECK(sparse["nonzero"] == dense["nonzero"]);
    CHECK(sparse["parameters"] == dense["parameters"]);
    CHECK(shell.read("sparse/config.json").find("\"wick_") != std::string::npos);
    const Tensor expected = shell.logits("dense");
    CHECK_CLOSE(shell.logits("sparse"), expected);

    make("prune sparse --amount 0 --layers 0 --out again");
    CHECK(shell.read("again/config.json").find("\"wick_") == std::string::npos);
    const NamedTensors again = shell.tensors("again");
    for (const auto& [name, x] : shell.tensors("dense")) CHECK_CLOSE(again.at(name), x, 0);

    const auto codes = make("quantize dense --out int8");
    CHECK(codes["parameters"] == dense["parameters"]);
    CHECK_CLOSE(shell.logits("int8"), expected, 0.2);
    CHECK(make("quantize dense --group 32 --out grouped")["bytes"] > codes["bytes"]);
    make("quantize sparse --out both");
    CHECK(shell.json("inspect both").dump().find("sparse i8") != std::string::npos);
    CHECK_CLOSE(shell.logits("both"), shell.logits("int8"));
    CHECK(make("quantize dense --bits 4 --skip 0 --out int4")["parameters"] == dense["parameters"]);
    CHECK(mean(abs(shell.logits("int4") - expected)).item() < mean(abs(expected)).item() / 3);
  }
  shell.fails("prune int8 --amount 0.5 --out x", "quantized");
  shell.fails("quantize int8 --out x", "quantized already");
  shell.fails("quantize glm --dynamic --out x", "--dynamic is not for a published model");
}

TEST_CASE("weights with masks attached load as their product, and are saved as that", "[tools]") {
  ModelShell shell;
  NamedTensors tensors = shell.tensors("glm");
  const std::string name = "transformer.encoder.layers.0.mlp.dense_4h_to_h.weight";
  const Tensor weight = tensors.at(name);
  const Tensor mask = to(rand(weight.shape()) < 0.5, DType::f16);
  tensors[name] = weight * mask;
  save_safetensors(shell / "product", tensors);
  tensors.erase(name);
  tensors.insert({{name + "_orig", weight}, {name + "_mask", mask}});
  save_safetensors(shell / "masked", tensors);

  CHECK_CLOSE(shell.logits("glm --weights masked"), shell.logits("glm --weights product"), 0);
  shell.json("prune glm --weights masked --layers 1 --amount 0.1 --out cut");
  CHECK_CLOSE(shell.tensors("cut").at(name), weight * mask, 0);
}

TEST_CASE("a broken shard is named, and what a killed run left is cleared up", "[tools]") {
  ModelShell shell;
  shell.file(".wick-partial-abcdef/cut/model.safetensors", "half");
  shell.json("prune glm --amount 0.5 --out cut");
  CHECK(!fs::exists(shell / ".wick-partial-abcdef"));

  const std::string shard = "model-00002-of-00002.safetensors";
  fs::resize_file(shell / "glm" / shard, fs::file_size(shell / "glm" / shard) - 1);
  shell.fails("prune glm --amount 0.5 --out x", shard);
  fs::remove(shell / "glm" / shard);
  shell.fails("inspect glm", shard);
  CHECK(!fs::exists(shell / "x"));
}

TEST_CASE("Wanda prunes each row alike, and fine-tuning keeps its zeros", "[tools]") {
  ModelShell shell;
  shell.fails("eval llama --data text.txt", "no tokenizer");
  shell.add_tokenizer("llama", "smollm");
  shell.json("prune llama --method wanda --amount 0.25 --data text.txt --out cut");
  const std::string name = "model.layers.1.mlp.down_proj.weight";
  const Tensor weight = shell.tensors("cut").at(name);
  CHECK_CLOSE(mean(to(weight == 0, DType::f32), 1), full({weight.size(0)}, 0.25));

  const auto hurt = shell.json("eval cut --against llama --data text.txt");
  CHECK(hurt["kl_divergence"] > 0.001);
  CHECK(hurt["perplexity"] == shell.json("eval cut --data text.txt")["perplexity"]);
  CHECK(hurt["against_perplexity"] == shell.json("eval llama --data text.txt")["perplexity"]);
  CHECK(shell.json("prune llama --sensitivity --data text.txt")["layers"].size() == 2);

  shell.json(
      "train lm --from cut --data text.txt --steps 20 --lr 0.01 --out tuned "
      "--checkpoint-every 8");
  const auto tuned = shell.json("eval tuned --data text.txt");
  CHECK(tuned["perplexity"] < hurt["perplexity"].get<double>() / 2);
  CHECK(tuned["trained_on_this_data"] == true);
  CHECK(shell.tensors("tuned").at(name).dtype() == DType::bf16);
  CHECK_CLOSE(shell.tensors("tuned").at(name) == 0, weight == 0, 0);
}

TEST_CASE("a chat has a history, and ends clearly", "[tools]") {
  ModelShell shell;
  shell.add_tokenizer("glm", "chatglm");
  const auto chat = [&](const std::string& lines) {
    shell.file("lines", lines);
    return shell.json("chat glm --temperature 0 --max-tokens 6 <lines")["turns"];
  };
  const auto alone = chat("b\n");
  const auto turns = chat("\uFEFFa\r\n\n b\rclear\rb\nEXIT\nnever read\n");
  REQUIRE(turns.size() == 3);
  CHECK(turns[0]["ids"] == chat("a")[0]["ids"]);
  CHECK(turns[1]["ids"] != alone[0]["ids"]);
  CHECK(turns[2]["ids"] == alone[0]["ids"]);
  CHECK(alone[0]["ending"] == "max_tokens");

  shell.file("lines", "a\n");
  const auto full = shell.json("chat glm --temperature 0 <lines");
  CHECK(full["ending"] == "context_full");
  CHECK(full["ids"].size() + shell.json("tokenize glm --chat --text a")["ids"].size() == 64);
  shell.file("lines", easy_reviews(20));
  CHECK(shell.run("chat glm <lines") == 1);
  CHECK(shell.errors().find("no room in the model's context of 64") != std::string::npos);

  shell.add_tokenizer("gpt2", "gpt2");
  shell.fails("chat gpt2 <lines", "wick generate");
  CHECK(shell.json("generate gpt2 --prompt a --max-tokens 5")["ids"].size() == 5);
}

TEST_CASE("a small GLM learns a text, and can be pruned, tuned and quantized", "[tools]") {
  ModelShell shell;
  const std::string data = " --data text.txt";
  shell.json("train lm --blocks glm --width 32 --layers 2 --max-length 16 --epochs 30 --out own" +
             data);
  const double perplexity = shell.json("eval own" + data)["perplexity"];
  shell.json("train lm --blocks glm --width 32 --steps 1 --out untrained" + data);
  CHECK(10 * perplexity < shell.json("eval untrained" + data)["perplexity"]);
  shell.json("prune own --amount 0.7 --out cut --store sparse");
  const double hurt = shell.json("eval cut --against own" + data)["perplexity"];
  CHECK(hurt > perplexity);
  shell.json("train lm --from cut --epochs 10 --out tuned" + data);
  CHECK(shell.json("eval tuned" + data)["perplexity"] < hurt);
  CHECK(shell.json("inspect tuned")["nonzero"] == shell.json("inspect cut")["nonzero"]);
  shell.json("quantize own --out int8" + data);
  CHECK(shell.json("eval int8 --against own" + data)["kl_divergence"] < 0.01);
  CHECK(shell.json("generate own --prompt the --max-tokens 40")["ids"].size() == 40);
}

TEST_CASE("no name in a model's files leads outside its folder", "[tools]") {
  ModelShell shell;
  const Path mine = shell.file("mine", "private");
  NamedTensors tensors = shell.tensors("llama");
  tensors["../../mine.inv_freq"] = ones({1});
  save_safetensors(shell / "llama/model.safetensors", tensors);
  const std::set<std::string> before = shell.files(".");
  shell.json("quantize llama --out out/int8");
  CHECK(shell.files("out") == std::set<std::string>{"int8"});
  CHECK(shell.files(".").size() == before.size() + 3);  // out, stdout and stderr

  auto record = nlohmann::json::parse(shell.read("out/int8/wick.json"));
  for (const char* name : {"../../mine", mine.c_str()}) record["files"].push_back(name);
  shell.file("out/int8/wick.json", record.dump());
  shell.json("quantize llama --out out/int8 --force");
  CHECK(shell.read("mine") == "private");

  // As in Hugging Face's cache, every file is a link.
  shell.file("llama/LICENSE", "terms");
  fs::create_directory(shell / "links");
  for (const std::string& name : shell.files("llama"))
    fs::create_symlink(shell / "llama" / name, shell / "links" / name);
  shell.json("prune links --amount 0.5 --out cut");
  CHECK(shell.read("cut/LICENSE") == "terms");
  fs::create_symlink(mine, shell / "links/notes.txt");
  shell.fails("prune links --amount 0.5 --out x", "lies apart from the model");
  CHECK(!fs::exists(shell / "x"));
}

}  // namespace
}  // namespace wick::test
