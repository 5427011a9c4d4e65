// Encoding and decoding. Training is in bpe_train.cpp, and the file format in bpe_file.cpp.
#include "data/bpe.h"

#include <numeric>
#include <queue>
#include <span>

#include "data/bpe_words.h"
#include "report/characters.h"

namespace wick::data {

Bpe::Bpe(std::vector<Pair> merges, bool lowercase, size_t most_words)
    : merges_(std::move(merges)), lowercase_(lowercase) {
  ids_.resize(kBytes + merges_.size());
  std::iota(ids_.begin(), ids_.end(), 0);
  merged_id_.reserve(merges_.size());
  for (int byte = 0; byte < kBytes; ++byte) pieces_.emplace_back(1, static_cast<char>(byte));
  for (const Pair& pair : merges_) {
    merged_id_[pair] = std::ssize(pieces_);
    pieces_.push_back(pieces_[pair.left] + pieces_[pair.right]);
  }
  // Most words of a text are one piece, and looking those up is far quicker than merging them.
  for (const std::string& word : std::span(pieces_).first(std::min(pieces_.size(), most_words))) {
    if (const Ids ids = merge_word(word); ids.size() == 1) whole_words_[word] = ids[0];
  }
}

Ids Bpe::encode(std::string_view text, bool find_special) const {
  Ids ids;
  for (const auto& [raw, raw_token] : added_to_raw_.split(text, find_special)) {
    const std::string normal = normalise(raw, lowercase_);
    for (const auto& [words, token] : added_to_normal_.split(normal, find_special)) {
      if (split_digits_) {
        for (const std::string_view part : split_digits(words)) encode_words(part, ids);
      } else {
        encode_words(words, ids);
      }
      if (token) ids.push_back(token->id);
    }
    if (raw_token) ids.push_back(raw_token->id);
  }
  return ids;
}

void Bpe::encode_words(std::string_view normal, Ids& ids) const {
  for (const std::string_view found : split_words(normal)) {
    std::string word(found);
    // SmolLM2 has no piece for some rare bytes, and learned from texts with those left out.
    if (lacks_bytes_) std::erase_if(word, [&](uint8_t byte) { return ids_[byte] == Chain::kNone; });
    if (const auto whole = whole_words_.find(word); whole != whole_words_.end()) {
      ids.push_back(ids_[whole->second]);
    } else if (!word.empty()) {
      for (const int64_t number : merge_word(word)) ids.push_back(ids_[number]);
    }
  }
}

// Replays training on one word: the earliest merge that fits goes first, from left to right.
Ids Bpe::merge_word(std::string_view word) const {
  Chain chain;
  chain.append(word);

  using Offer = std::tuple<int64_t, int64_t, Pair>;  // the new id, the place, and what is there
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;  // the lowest on top
  const auto offer = [&](int64_t at) {
    const std::optional<Pair> pair = chain.pair(at);
    const auto merge = pair ? merged_id_.find(*pair) : merged_id_.end();
    if (merge != merged_id_.end()) offers.emplace(merge->second, at, merge->first);
  };
  for (int64_t at = 0; at < chain.places(); ++at) offer(at);

  while (!offers.empty()) {
    const auto [id, at, pair] = offers.top();
    offers.pop();
    if (chain.pair(at) != pair) continue;  // an earlier merge took one of the two
    chain.join(at, id);
    offer(chain.previous(at));
    offer(at);
  }

  Ids ids;
  for (int64_t at = 0; at != Chain::kNone; at = chain.next(at)) ids.push_back(chain.id(at));
  return ids;
}

std::string Bpe::decode(const Ids& ids) const {
  std::string bytes;
  for (const int64_t id : ids) {
    check_id(id);
    bytes += pieces_[id];
  }
  return bytes;
}

std::string Bpe::piece(int64_t id) const { return report::escaped(decode({id})); }

std::optional<int64_t> Bpe::special_id(std::string_view text) const {
  for (const AddedToken* token : {added_to_raw_.find(text), added_to_normal_.find(text)}) {
    if (token && token->special) return token->id;
  }
  return {};
}

}  // namespace wick::data
