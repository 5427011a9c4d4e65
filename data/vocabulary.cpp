#include "data/vocabulary.h"

#include <algorithm>

#include "data/text.h"
#include "data/tokenizer_file.h"
#include "report/characters.h"
#include "tensor/create.h"

namespace wick::data {
namespace {

constexpr const char* kUnknown = "<unk>";
constexpr std::string_view kLineBreak = "<br />";

bool is_a_word_alone(char c) {
  return c == '\'' || c == '.' || c == ',' || c == '(' || c == ')' || c == '!' || c == '?';
}

size_t leading_gap(std::string_view text) {
  if (text.front() == ';' || text.front() == ':') return 1;
  return text.front() == '<' && text.starts_with(kLineBreak) ? kLineBreak.size()
                                                             : leading_space(text);
}

}  // namespace

std::vector<std::string> basic_english(std::string_view text) {
  std::string lower = lowercase(text);
  std::erase(lower, '"');

  std::vector<std::string> words;
  size_t start = 0;
  for (size_t at = 0; at < lower.size();) {
    const bool alone = is_a_word_alone(lower[at]);
    const size_t boundary = alone ? 1 : leading_gap(std::string_view(lower).substr(at));
    if (boundary == 0) {
      ++at;
      continue;
    }
    if (at > start) words.emplace_back(lower, start, at - start);
    if (alone) words.emplace_back(1, lower[at]);
    start = at += boundary;
  }
  if (start < lower.size()) words.emplace_back(lower, start);
  return words;
}

Vocabulary::Vocabulary(std::vector<std::string> words) : words_(std::move(words)) {
  for (int64_t id = 0; id < std::ssize(words_); ++id) ids_.emplace(words_[id], id);
}

Vocabulary Vocabulary::build(const std::vector<std::string>& texts, int64_t size) {
  check(size >= 2, "a vocabulary needs at least 2 entries, not {}", size);
  std::unordered_map<std::string, int64_t> counts;
  for (const std::string& text : texts) {
    for (std::string& word : basic_english(text)) ++counts[std::move(word)];
  }
  counts.erase(kUnknown);

  std::vector<std::pair<int64_t, std::string>> ranking;
  ranking.reserve(counts.size());
  for (const auto& [word, count] : counts) ranking.emplace_back(-count, word);
  std::ranges::sort(ranking);
  ranking.resize(std::min<size_t>(ranking.size(), size - 1));

  std::vector<std::string> words = {kUnknown};
  for (auto& [rank, word] : ranking) words.push_back(std::move(word));
  return Vocabulary(std::move(words));
}

Vocabulary Vocabulary::load(const Path& file) {
  const std::string content = read_text(file, "UTF-8", kLongestTokenizerFile);
  std::vector<std::string> words;
  for (std::string_view rest = trim(content); !rest.empty();)
    words.emplace_back(trim(take_line(rest)));
  check(!words.empty() && words.front() == kUnknown,
        "{} is no vocabulary: its first line must be {}", file.string(), kUnknown);
  Vocabulary vocabulary(std::move(words));
  for (int64_t id = 0; id < vocabulary.size(); ++id) {
    const std::string& word = vocabulary.word(id);
    check(!word.empty() && vocabulary.id(word) == id,
          "{}, line {}: the word is empty or was there before", file.string(), id + 1);
  }
  return vocabulary;
}

void Vocabulary::save(const Path& file) const {
  std::string content;
  for (const std::string& word : words_) content += word + '\n';
  write_file(file, content);
}

int64_t Vocabulary::id(const std::string& word) const {
  const auto found = ids_.find(word);
  return found == ids_.end() ? 0 : found->second;
}

Ids Vocabulary::encode(std::string_view text) const {
  check_utf8(text);
  Ids ids;
  for (const std::string& word : basic_english(text)) ids.push_back(id(word));
  return ids;
}

std::string Vocabulary::decode(const Ids& ids) const {
  std::string text;
  for (const int64_t id : ids) {
    check_id(id);
    text += (text.empty() ? "" : " ") + words_[id];
  }
  return text;
}

std::string Vocabulary::piece(int64_t id) const { return report::escaped(decode({id})); }

}  // namespace wick::data
