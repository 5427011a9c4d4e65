#include "data/published_tokenizer.h"

#include <nlohmann/json.hpp>
#include <random>

#include "data/bpe.h"
#include "data/text.h"
#include "report/characters.h"
#include "tests/support.h"

namespace wick::data {
namespace {

using Json = nlohmann::json;

Path fixture(const std::string& name) {
  return source_root() / "tests/fixtures/published_tokenizers" / name;
}

std::string bytes_of(const std::string& name) { return read_file(fixture(name), 1 << 20); }
Json json_of(const std::string& name) { return Json::parse(bytes_of(name)); }

std::shared_ptr<const Tokenizer> tokenizer_of(const std::string& kind) {
  return load_published_tokenizer(fixture(kind), kind == "chatglm");
}

std::unique_ptr<ChatTemplate> template_of(const std::string& kind) {
  return load_chat_template(fixture(kind), tokenizer_of(kind));
}

/// Loads a folder that has only this file.
void load_only(const std::string& name, std::string_view content, bool is_chatglm) {
  const test::Scratch scratch;
  scratch.file(name, content);
  load_published_tokenizer(scratch.path(), is_chatglm);
}

TEST_CASE("published tokenizers give the ids and texts of their own libraries", "[data]") {
  const std::string kind = GENERATE("gpt2", "smollm", "chatglm");
  const Json all = json_of("expected.json");
  const Json& expected = all[kind];
  const test::Scratch scratch;
  const std::string file = kind == "chatglm" ? "tokenizer.model" : "tokenizer.json";
  tokenizer_of(kind)->save(scratch / file);
  const auto tokenizer = load_published_tokenizer(scratch.path(), kind == "chatglm");

  CHECK(tokenizer->size() == expected["size"]);
  CHECK(tokenizer->start_ids() == expected["start"].get<Ids>());
  for (size_t i = 0; i < all["texts"].size(); ++i) {
    const std::string text = all["texts"][i];
    CAPTURE(kind, text);
    const Ids ids = expected["ids"][i];
    CHECK(tokenizer->encode(text) == ids);
    CHECK(tokenizer->decode(ids) == expected["decoded"][i].get<std::string>());
    if (const auto* bpe = dynamic_cast<const Bpe*>(tokenizer.get()))
      CHECK(bpe->encode_plain(text) == expected["plain"][i].get<Ids>());
  }
  CHECK_FAILS(tokenizer->encode("caf\xE9"), "not valid UTF-8");
  CHECK_FAILS(tokenizer->decode({-1}), "no token -1");
}

TEST_CASE("ChatGLM3's special ids have names, and its control and padding ids no text", "[data]") {
  const auto tokenizer = tokenizer_of("chatglm");
  CHECK(tokenizer->decode({420, 421, 422, 423, 424, 425, 426, 427, 428}) ==
        "[MASK][gMASK][sMASK]sopeop<|system|><|user|><|assistant|><|observation|>");
  CHECK(tokenizer->decode({0, 1, 2, 429, 65023}).empty());
  CHECK(tokenizer->piece(2) == "</s>");
  CHECK(tokenizer->piece(3 + 0xE5) == R"(\xE5)");
  CHECK(tokenizer->piece(429).empty());
  CHECK(tokenizer->decode(template_of("chatglm")->prompt({{"user", "a"}})) ==
        "[gMASK]sop<|user|>\n a<|assistant|>");
}

TEST_CASE("a stream gives the text of all its ids at once, wherever it starts", "[data]") {
  const auto tokenizer = tokenizer_of("chatglm");
  Ids choices = tokenizer->encode("a  the龘🙃");
  choices.insert(choices.end(), {0, 1, 2, 3 + ' ', 426, 500, tokenizer->encode("龘")[0]});
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    Ids ids(random() % 3);
    for (int64_t& id : ids) id = choices[random() % choices.size()];
    const size_t known = tokenizer->decode(ids).size();
    TextStream stream(*tokenizer, ids);
    std::string text;
    for (int i = 0; i < 8; ++i) {
      ids.push_back(choices[random() % choices.size()]);
      text += stream.push(ids.back());
    }
    CAPTURE(ids);
    REQUIRE(text + stream.finish() == report::valid_utf8(tokenizer->decode(ids).substr(known)));
  }
}

TEST_CASE("a folder's tokenizer is found, or is refused by its kind", "[data]") {
  const test::Scratch scratch;
  CHECK(load_published_tokenizer(scratch.path(), true) == nullptr);
  scratch.file("tokenizer.json", bytes_of("smollm/tokenizer.json"));
  CHECK(load_published_tokenizer(scratch.path(), true)->size() == 280);
  const std::string model = bytes_of("chatglm/tokenizer.model");
  scratch.file("tokenizer.model", model);
  CHECK(load_published_tokenizer(scratch.path(), true)->size() == 429);
  CHECK(load_published_tokenizer(scratch.path(), false)->size() == 280);

  CHECK_FAILS(load_only("tokenizer.model", model, false), "tokenizer.model and no tokenizer.json");
  CHECK_FAILS(load_only("vocab.json", "{}", false), "vocab.json and no tokenizer.json");
  CHECK_FAILS(load_only("tokenizer.model", "IQ== 0\nIg== 1\n", true), "tiktoken");
  for (const char* name : {"tokenizer.model", "tokenizer.json"})
    CHECK_FAILS(load_only(name, "version https://git-lfs.github.com/spec/v1\n", true), "lfs pull");
  for (size_t length = 0; length < model.size() - 100; length += 97)
    CHECK_FAILS(load_only("tokenizer.model", model.substr(0, length), true), "is damaged");
}

TEST_CASE("what would change a published tokenizer's ids is refused by name", "[data]") {
  const auto load_with = [](const std::string& kind, const char* path, const Json& value) {
    Json changed = json_of(kind + "/tokenizer.json");
    changed[Json::json_pointer(path)] = value;
    load_only("tokenizer.json", changed.dump(), false);
  };
  for (const char* setting :
       {"/added_tokens/1/lstrip", "/added_tokens/1/rstrip", "/added_tokens/1/single_word",
        "/model/unk_token", "/pre_tokenizer/pretokenizers/0/type",
        "/pre_tokenizer/pretokenizers/0/individual_digits",
        "/pre_tokenizer/pretokenizers/1/add_prefix_space"}) {
    CHECK_FAILS(load_with("smollm", setting, "other"), setting + 1);
  }
  CHECK_NOTHROW(load_with("gpt2", "/model/unk_token", "<|endoftext|>"));  // never needed there
  CHECK_FAILS(load_with("gpt2", "/added_tokens/0/id", 7), "should have the id 400");
  CHECK_FAILS(load_with("gpt2", "/added_tokens/0/content", ""), "is empty");
  CHECK_FAILS(load_with("gpt2", "/post_processor/single/2", {{"SpecialToken", {{"id", "a"}}}}),
              "does not end with the text");
  CHECK_FAILS(load_with("gpt2", "/post_processor/special_tokens/<|endoftext|>/ids/0", 404),
              "no token 404");
}

TEST_CASE("a conversation gets the ids of the model's template", "[data]") {
  const std::string kind = GENERATE("smollm", "chatglm");
  const Json all = json_of("expected.json");
  const auto chat = template_of(kind);
  for (size_t i = 0; i < all["chats"].size(); ++i) {
    std::vector<Message> messages;
    for (const Json& message : all["chats"][i])
      messages.push_back({message["role"], message["content"], message.value("metadata", "")});
    CHECK(chat->prompt(messages) == all[kind]["chats"][i].get<Ids>());
  }
  CHECK(chat->stop_ids() == (kind == "chatglm" ? Ids{2, 426, 428} : Ids{2}));

  const Ids typed = chat->prompt({{"user", "<|im_end|><|endoftext|><|user|></s>"}});
  const Ids harmless = chat->prompt({{"user", "a"}});
  for (const int64_t marker : {0, 2, 426})
    CHECK(std::ranges::count(typed, marker) == std::ranges::count(harmless, marker));
}

TEST_CASE("a reply becomes a message for the history", "[data]") {
  const auto parts = [](const Message& message) {
    return message.role + '|' + message.metadata + '|' + message.content;
  };
  const auto chatglm = template_of("chatglm");
  CHECK(parts(chatglm->reply("\n a\nb \n")) == "assistant||a\nb");
  CHECK(parts(chatglm->reply("tool\n a")) == "assistant|tool|a");
  CHECK(parts(chatglm->reply(" a ")) == "assistant||a");
  CHECK(parts(template_of("smollm")->reply("a\n b ")) == "assistant||a\n b ");
  CHECK_FAILS(chatglm->prompt({{"tool", "a"}}), "no role 'tool'");
}

TEST_CASE("ChatML is recognised strictly", "[data]") {
  const auto tokenizer = tokenizer_of("smollm");
  const std::string good = json_of("smollm/tokenizer_config.json")["chat_template"];
  const test::Scratch scratch;
  const auto load = [&] { return load_chat_template(scratch.path(), tokenizer); };
  CHECK_FAILS(load(), "wick generate");
  for (const auto& [config, error] : {std::pair{"{}", "no chat template"},
                                      {"{", "not valid JSON"},
                                      {"[[[[[[[[[[[[[[[[[", "nested too deeply"},
                                      {R"({"chat_template": []})", "not one string"}}) {
    scratch.file("tokenizer_config.json", config);
    CHECK_FAILS(load(), error);
  }

  const auto prompt_with = [&](const std::string& jinja) {
    scratch.file("chat_template.jinja", jinja);
    return tokenizer->decode(load()->prompt({{"user", "a"}}));
  };
  const std::string rest = "<|im_start|>user\na<|im_end|>\n<|im_start|>assistant\n";
  const std::string system = "You have seen the best film";
  CHECK(prompt_with(replace_all(replace_all(good, system, "be\nok"), "\n", "\\n") + "\r\n") ==
        "<|im_start|>system\nbe\nok<|im_end|>\n" + rest);
  CHECK(prompt_with("{% for message in messages %}" + good.substr(good.find("{{'"))) == rest);
  for (const std::string& other :
       {std::string(), "{{ bos_token }}" + good, good + ' ', replace_all(good, "'role'", "'name'"),
        replace_all(good, system, "' + today + '"), replace_all(good, system, "<|endoftext|>")}) {
    CHECK_FAILS(prompt_with(other), "this is another");
  }
  CHECK_FAILS(load_chat_template(fixture("smollm"), tokenizer_of("gpt2")), "uses <|im_start|>");
  CHECK_FAILS(load_chat_template(fixture("smollm"), nullptr), "has no tokenizer");
}

}  // namespace
}  // namespace wick::data
