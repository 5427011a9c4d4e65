#include "data/bpe_settings.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace wick::data {
namespace {

using Json = nlohmann::json;

/// A setting that is absent counts as null.
const Json& setting(const Json& file, std::string_view path) {
  static const Json absent;
  const Json::json_pointer pointer('/' + std::string(path));
  return file.contains(pointer) ? file.at(pointer) : absent;
}

/// Throws unless the setting at `path` has one of these values.
void allow(const Json& file, const std::string& path, std::initializer_list<Json> values) {
  const Json& value = setting(file, path);
  if (std::ranges::count(values, value) > 0) return;
  fail("{} is {:.60}, and wick only implements {}", path,
       value.is_primitive() ? value.dump() : "set", values.begin()->dump());
}

/// The paths of a stage's steps. It has none, or is one itself, or is a Sequence with a `list`.
std::vector<std::string> steps(const Json& file, const std::string& stage, const char* list) {
  if (setting(file, stage).is_null()) return {};
  if (setting(file, stage + "/type") != "Sequence") return {stage};
  std::vector<std::string> paths(file.at(stage).at(list).size());
  for (size_t i = 0; i < paths.size(); ++i) paths[i] = fmt::format("{}/{}/{}", stage, list, i);
  return paths;
}

/// Version 1.0 of the format has a name for GPT-2's way to split, and 2.0 spells it out.
void check_word_splitting(const Json& file, const std::string& step) {
  allow(file, "version", {"1.0", "2.0"});
  if (file.at("version") == "1.0") {
    allow(file, step + "/type", {"ByteLevel"});
    allow(file, step + "/add_prefix_space", {false});
    allow(file, step + "/use_regex", {true, nullptr});
    return;
  }
  allow(file, "model/byte_level", {true});
  allow(file, step + "/type", {"Split"});
  allow(file, step + "/behavior", {"Isolated", nullptr});
  allow(file, step + "/invert", {false, nullptr});
  allow(file, step + "/pattern/Regex/pattern",
        {R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)"});
}

/// The last step must split into words. Those before it may only set the digits apart.
bool splits_digits(const Json& file) {
  const std::vector<std::string> paths = steps(file, "pre_tokenizer", "pretokenizers");
  for (size_t i = 0; i + 1 < paths.size(); ++i) {
    allow(file, paths[i] + "/type", {"Digits"});
    allow(file, paths[i] + "/individual_digits", {true});
  }
  check_word_splitting(file, paths.empty() ? "pre_tokenizer" : paths.back());
  return paths.size() > 1;
}

/// The template for a single text lists special tokens and the text itself. Version 1.0 has the
/// tokens' names there, and 2.0 their ids.
Ids read_start_ids(const Json& file) {
  const bool has_ids = setting(file, "version") == "2.0";
  Ids start;
  for (const std::string& step : steps(file, "post_processor", "processors")) {
    allow(file, step + "/type", {"TemplateProcessing", "ByteLevel"});
    const Json& processor = setting(file, step);
    if (processor.at("type") == "ByteLevel") continue;  // it leaves the ids alone
    const Json& parts = processor.at("single");
    check(parts.is_array() && !parts.empty() && parts.back().contains(has_ids ? "seq" : "Sequence"),
          "{}/single does not end with the text, and wick only puts tokens before it", step);
    Ids front;
    for (size_t i = 0; i + 1 < parts.size(); ++i) {
      const Json& token = has_ids
                              ? parts[i]
                              : processor.at("special_tokens")
                                    .at(parts[i].at("SpecialToken").at("id").get<std::string>());
      for (const int64_t id : token.at("ids")) front.push_back(id);
    }
    start.insert(start.begin(), front.begin(), front.end());
  }
  return start;
}

void check_added_tokens(const Json& file) {
  const Json& tokens = setting(file, "added_tokens");
  check(tokens.is_array() || tokens.is_null(), "added_tokens is not a list");
  for (size_t i = 0; i < tokens.size(); ++i) {
    for (const char* flag : {"single_word", "lstrip", "rstrip", "control"})
      allow(file, fmt::format("added_tokens/{}/{}", i, flag), {false, nullptr});
  }
}

}  // namespace

BpeSettings read_bpe_settings(const Json& file) {
  allow(file, "model/type", {"BPE", nullptr});  // GPT-2's file is older than this setting
  allow(file, "model/dropout", {nullptr, 0});
  allow(file, "model/continuing_subword_prefix", {nullptr, ""});
  allow(file, "model/end_of_word_suffix", {nullptr, ""});
  allow(file, "model/byte_fallback", {false, nullptr});
  allow(file, "model/ignore_merges", {false, nullptr});
  allow(file, "decoder/type", {"ByteLevel"});
  for (const char* step : {"piece_normalizer", "truncation", "padding"})
    allow(file, step, {nullptr});
  check_added_tokens(file);
  const bool lowercase = !setting(file, "normalizer").is_null();
  if (lowercase) allow(file, "normalizer/type", {"Lowercase"});
  return {.lowercase = lowercase,
          .split_digits = splits_digits(file),
          .start_ids = read_start_ids(file)};
}

}  // namespace wick::data
