#include "data/bpe.h"

#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "data/bpe_words.h"
#include "tests/support.h"

namespace wick::data {
namespace {

using Json = nlohmann::json;
using Strings = std::vector<std::string>;

/// BPE as a textbook has it: count every pair again before each merge.
struct NaiveBpe {
  std::vector<Pair> merges;

  NaiveBpe(const Strings& words, int64_t size) {
    while (256 + std::ssize(merges) < size) {
      std::map<Pair, int> counts;
      for (const std::string& word : words) {
        const Ids ids = encode(word);
        for (size_t i = 1; i < ids.size(); ++i) ++counts[{ids[i - 1], ids[i]}];
      }
      const auto best = std::ranges::max_element(counts, {}, [](auto& c) { return c.second; });
      if (best == counts.end() || best->second < 2) return;
      merges.push_back(best->first);
    }
  }

  Ids encode(const std::string& word) const {
    Ids ids(word.begin(), word.end());
    for (size_t merge = 0; merge < merges.size(); ++merge) {
      for (size_t i = 1; i < ids.size(); ++i) {
        if (ids[i - 1] != merges[merge].left || ids[i] != merges[merge].right) continue;
        ids[i - 1] = 256 + merge;
        ids.erase(ids.begin() + i);
      }
    }
    return ids;
  }
};

/// Few letters, so that there are many ties and runs such as "aaaaa".
std::string random_word(std::mt19937& random, size_t length) {
  std::string word(length, ' ');
  for (char& letter : word) letter = "aaabbc"[random() % 6];
  return word;
}

Json fixture(const std::string& name) {
  return Json::parse(read_file(source_root() / "tests/fixtures/tokenizer" / name, 1 << 20));
}

Bpe load(const Json& json) {
  const test::Scratch scratch;
  return Bpe::load(scratch.file("tokenizer.json", json.dump()));
}

TEST_CASE("training and encoding agree with a naive BPE, on any number of threads", "[data]") {
  const int seed = GENERATE(1, 2, 3, 4);
  std::mt19937 random(seed);
  Strings words(60);
  for (std::string& word : words) word = random_word(random, 1 + random() % 12);
  const int64_t size = seed % 2 == 0 ? 270 : 1000;  // reached, and not
  const NaiveBpe naive(words, size);

  const int threads = thread_count();
  set_thread_count(seed);
  const Bpe bpe = Bpe::train(words, {.size = size});
  set_thread_count(threads);
  CHECK(bpe.merges() == naive.merges);
  CHECK((bpe.size() == size) == (size == 270));

  for (int i = 0; i < 100; ++i) words.push_back(random_word(random, random() % 30));
  Ids expected;
  for (const std::string& word : words) {
    for (const int64_t id : naive.encode(word)) expected.push_back(id);
  }
  const Sequences all = bpe.encode_all(words);
  CHECK(all.values().to_vector<int64_t>() == expected);
  CHECK(all.count() == 160);
}

TEST_CASE("words are split as GPT-2 splits them", "[data]") {
  CHECK(split_words("It's 42!?  ok\r\n\n好，a \u180E ") ==
        std::vector<std::string_view>{"It", "'s", " 42", "!?", " ", " ok", "\r\n", "\n", "好", "，",
                                      "a", " \u180E", " "});
}

TEST_CASE("the ids are those of Hugging Face's tokenizers", "[data]") {
  const Json expected = fixture("ids.json");
  const Strings texts = expected["texts"];
  const bool lowered = GENERATE(false, true);
  Json theirs = fixture("tokenizer.json");
  if (lowered) theirs["normalizer"] = {{"type", "Lowercase"}};

  const test::Scratch scratch;
  const Bpe trained = Bpe::train(texts, {.lowercase = lowered});
  trained.save(scratch / "ours.json");
  const Json ours = Json::parse(read_file(scratch / "ours.json", 1 << 20));
  for (const char* key : {"normalizer", "pre_tokenizer"}) CHECK(ours[key] == theirs[key]);
  for (const auto& [piece, id] : theirs["model"]["vocab"].items()) {
    if (id < 256) CHECK(ours["model"]["vocab"].at(piece) == id);
  }
  for (const std::string& text : texts) CHECK(load(ours).encode(text) == trained.encode(text));

  const Bpe bpe = load(theirs);
  CHECK(bpe.lowercases() == lowered);
  for (size_t i = 0; i < texts.size(); ++i) {
    CAPTURE(texts[i]);
    CHECK(bpe.encode(texts[i]) == expected[lowered ? "lowered" : "cased"][i].get<Ids>());
    if (!lowered) CHECK(bpe.decode(bpe.encode(texts[i])) == texts[i]);
  }
}

TEST_CASE("version 2.0 of the file is read, if it splits as GPT-2 does", "[data]") {
  Json file = fixture("tokenizer.json");
  const std::vector<Pair> merges = load(file).merges();
  file["version"] = "2.0";
  file["model"]["byte_level"] = true;
  file["pre_tokenizer"] = {{"type", "Split"}};
  Json& pattern = file["pre_tokenizer"]["pattern"]["Regex"]["pattern"];
  pattern = R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";
  CHECK(load(file).merges() == merges);
  file["post_processor"] =
      Json::parse(R"({"type": "TemplateProcessing", "single": [{"ids": [7]}, {"seq": "A"}]})");
  CHECK(load(file).start_ids() == Ids{7});
  pattern = R"(\w+)";
  CHECK_FAILS(load(file), "pre_tokenizer/pattern");
}

TEST_CASE("a tokenizer that has seen nothing spells with bytes", "[data]") {
  const test::Scratch scratch;
  Bpe::train({}).save(scratch / "tokenizer.json");
  const Bpe bpe = Bpe::load(scratch / "tokenizer.json");
  CHECK(bpe.size() == 256);
  CHECK(bpe.encode("a好") == Ids{'a', 0xE5, 0xA5, 0xBD});
  CHECK(bpe.piece(0xE5) + bpe.piece('\n') + bpe.piece('a') == R"(\xE5\x0Aa)");
  CHECK(bpe.encode_all({}).count() == 0);
  CHECK(bpe.encode_all({"", ""}).lengths() == std::vector<int64_t>{0, 0});
}

TEST_CASE("bad sizes, ids and bytes are refused", "[data]") {
  CHECK_FAILS(Bpe::train({"a"}, {.size = 255}), "at least 256 entries, not 255");
  CHECK_FAILS(Bpe::train({"a", "b\xFF"}), "not valid UTF-8");
  const Bpe bpe = Bpe::train({"ab ab"});
  CHECK_FAILS(bpe.encode("caf\xE9"), R"(not valid UTF-8 at byte 4: \xE9)");
  CHECK_FAILS(bpe.encode_all({"a", "\xE5\xA5"}), "not valid UTF-8");
  CHECK_FAILS(bpe.decode({257}), "ids are 0 to 256");
  CHECK_FAILS(bpe.piece(-1), "no token -1");
}

TEST_CASE("a file that is damaged, or needs what wick lacks, is refused by name", "[data]") {
  const Json good = fixture("tokenizer.json");
  const auto load_with = [&](const char* path, const Json& value) {
    Json changed = good;
    changed[Json::json_pointer(path)] = value;
    load(changed);
  };
  for (const char* setting :
       {"/version", "/model/type", "/model/dropout", "/model/continuing_subword_prefix",
        "/model/end_of_word_suffix", "/model/byte_fallback", "/model/ignore_merges",
        "/added_tokens", "/truncation", "/padding", "/normalizer/type", "/pre_tokenizer/type",
        "/pre_tokenizer/add_prefix_space", "/pre_tokenizer/use_regex", "/post_processor/type",
        "/decoder/type"}) {
    CHECK_FAILS(load_with(setting, "other"), setting + 1);
  }
  CHECK_FAILS(load_with("/model/vocab/a", 1'000'000), "'a' has the id 1000000");
  CHECK_FAILS(load_with("/model/vocab/extra", 3), "each id from 0 to 476 once");
  CHECK_FAILS(load_with("/model/merges/0", "no such"), "no earlier merge");
  CHECK_FAILS(load_with("/model/merges/0", "one"), "two pieces");
  CHECK_FAILS(load_with("/model/merges/1", good["model"]["merges"][0]), "the same piece");
  CHECK_FAILS(load_with("/model/merges/0", "q q"), "that the vocab lacks");
  CHECK_FAILS(load_with("/model/merges/0", 7), "not a valid tokenizer.json");
  CHECK_FAILS(load(Json::array()), "decoder/type");
  const test::Scratch scratch;
  CHECK_FAILS(Bpe::load(scratch.file("cut", good.dump().substr(0, 500))),
              "cut: it is not valid JSON");
  CHECK_FAILS(Bpe::load(scratch.file("deep", std::string(100, '['))), "nested too deeply");
}

// In quadratic time, these would take hours.
TEST_CASE("a word of a megabyte is no trouble", "[data]") {
  std::mt19937 random(1);
  for (const std::string& word : {random_word(random, 1 << 20), std::string(1 << 20, ' ')}) {
    const Bpe bpe = Bpe::train({word}, {.size = 2000});
    const Ids ids = bpe.encode(word);
    CHECK(ids.size() < word.size() / 4);
    CHECK((bpe.decode(ids) == word));
  }
}

}  // namespace
}  // namespace wick::data
