// tokenizer.json, the format of Hugging Face's `tokenizers`.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "data/bpe.h"

namespace wick::data {
namespace {

using Json = nlohmann::json;

constexpr int64_t kLongestFile = 1 << 26;

/// JSON holds characters and not bytes, so each byte has a visible character to stand for it: its
/// own in Latin-1 if that is visible, or else the next from U+0100 on. That makes a space Ġ.
std::vector<std::string> spell_bytes() {
  std::vector<std::string> spellings;
  int spare = 0x100;
  for (int byte = 0; byte < Bpe::kBytes; ++byte) {
    const bool visible = (byte > ' ' && byte <= '~') || (byte > 0xA0 && byte != 0xAD);
    const int code = visible ? byte : spare++;
    spellings.push_back(code < 0x80 ? std::string{static_cast<char>(code)}  // in UTF-8
                                    : std::string{static_cast<char>(0xC0 | code >> 6),
                                                  static_cast<char>(0x80 | (code & 0x3F))});
  }
  return spellings;
}

bool is_set(const Json& file, const char* key) {
  return file.contains(key) && !file[key].is_null();
}

/// Throws unless the setting at `path` has one of these values. One that is absent counts as null.
void allow(const Json& file, const std::string& path, std::initializer_list<Json> values) {
  const Json::json_pointer pointer('/' + path);
  const Json absent;
  const Json& value = file.contains(pointer) ? file.at(pointer) : absent;
  if (std::ranges::count(values, value) > 0) return;
  fail("{} is {:.60}, and wick only implements {}", path,
       value.is_primitive() ? value.dump() : "set", values.begin()->dump());
}

/// Version 1.0 of the format has a name for GPT-2's way to split, and 2.0 spells it out.
void check_splitting(const Json& file) {
  allow(file, "version", {"1.0", "2.0"});
  if (file.at("version") == "1.0") {
    allow(file, "pre_tokenizer/type", {"ByteLevel"});
    allow(file, "pre_tokenizer/add_prefix_space", {false});
    allow(file, "pre_tokenizer/use_regex", {true, nullptr});
    return;
  }
  allow(file, "model/byte_level", {true});
  allow(file, "pre_tokenizer/type", {"Split"});
  allow(file, "pre_tokenizer/behavior", {"Isolated", nullptr});
  allow(file, "pre_tokenizer/invert", {false, nullptr});
  allow(file, "pre_tokenizer/pattern/Regex/pattern",
        {R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)"});
}

/// Refuses whatever would change the ids or their text, and wick lacks.
void check_settings(const Json& file) {
  allow(file, "model/type", {"BPE"});
  allow(file, "model/dropout", {nullptr, 0});
  allow(file, "model/continuing_subword_prefix", {nullptr, ""});
  allow(file, "model/end_of_word_suffix", {nullptr, ""});
  allow(file, "model/byte_fallback", {false, nullptr});
  allow(file, "model/ignore_merges", {false, nullptr});
  allow(file, "added_tokens", {Json::array(), nullptr});
  allow(file, "decoder/type", {"ByteLevel"});
  for (const char* step : {"piece_normalizer", "truncation", "padding"})
    allow(file, step, {nullptr});
  if (is_set(file, "normalizer")) allow(file, "normalizer/type", {"Lowercase"});
  if (is_set(file, "post_processor")) allow(file, "post_processor/type", {"ByteLevel"});
  check_splitting(file);
}

/// A merge is written "a b", or ["a", "b"].
std::pair<std::string, std::string> halves(const Json& merge) {
  if (merge.is_array() && merge.size() == 2) return merge;
  const std::string text = merge;
  const size_t space = text.find(' ');
  check(space != std::string::npos, "the merge '{:.60}' does not have two pieces", text);
  return {text.substr(0, space), text.substr(space + 1)};
}

/// The merges say all there is to know. The vocabulary only has to agree with them.
std::vector<Pair> read_merges(const Json& vocab, const Json& merges) {
  check(vocab.is_object() && merges.is_array() && vocab.size() == Bpe::kBytes + merges.size(),
        "the vocab has {} pieces, and should have the 256 bytes and one for each of {} merges",
        vocab.size(), merges.size());
  std::unordered_map<std::string, int64_t> ids;
  const auto add = [&](const std::string& piece) {
    const int64_t id = std::ssize(ids);
    check(vocab.contains(piece) && vocab.at(piece) == id,
          "'{:.60}' should have the id {}: wick numbers the bytes by value, then the merges in "
          "order",
          piece, id);
    ids[piece] = id;
  };
  for (const std::string& byte : spell_bytes()) add(byte);

  std::vector<Pair> pairs;
  for (const Json& merge : merges) {
    const auto [left, right] = halves(merge);
    check(ids.contains(left) && ids.contains(right),
          "the merge '{:.60} {:.60}' uses a piece that no earlier merge makes", left, right);
    pairs.push_back({ids[left], ids[right]});
    add(left + right);
  }
  return pairs;
}

}  // namespace

Bpe Bpe::load(const Path& file) {
  const std::string content = read_file(file, kLongestFile);
  try {
    const Json json = Json::parse(content);
    check_settings(json);
    const Json& model = json.at("model");
    return {read_merges(model.at("vocab"), model.at("merges")), is_set(json, "normalizer")};
  } catch (const Json::exception& error) {
    fail("{} is not a valid tokenizer.json: {:.200}", file.string(), error.what());
  } catch (const Error& error) {
    fail("{}: {}", file.string(), error.what());
  }
}

void Bpe::save(const Path& file) const {
  std::vector<std::string> spellings = spell_bytes();
  Json merges = Json::array();
  for (const auto& [left, right] : merges_) {
    merges.push_back(spellings[left] + ' ' + spellings[right]);
    spellings.push_back(spellings[left] + spellings[right]);
  }
  Json vocab;
  for (int64_t id = 0; id < size(); ++id) vocab[spellings[id]] = id;

  const Json byte_level = {{"type", "ByteLevel"},
                           {"add_prefix_space", false},
                           {"trim_offsets", true},
                           {"use_regex", true}};
  const Json json = {{"version", "1.0"},
                     {"added_tokens", Json::array()},
                     {"normalizer", lowercase_ ? Json{{"type", "Lowercase"}} : Json()},
                     {"pre_tokenizer", byte_level},
                     {"model", {{"type", "BPE"}, {"vocab", vocab}, {"merges", merges}}},
                     {"decoder", byte_level}};
  const std::string content = json.dump(1) + '\n';
  check(std::ssize(content) <= kLongestFile,
        "{} would be over the limit of {} MiB: use fewer pieces", file.string(),
        kLongestFile >> 20);
  write_file(file, content);
}

}  // namespace wick::data
