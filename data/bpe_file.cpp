// tokenizer.json, the format of Hugging Face's `tokenizers`.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "data/bpe.h"
#include "data/bpe_settings.h"
#include "data/bpe_words.h"
#include "data/tokenizer_file.h"
#include "tensor/json_text.h"

namespace wick::data {
namespace {

using Json = nlohmann::json;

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

/// The bytes that a piece of the file stands for. One that is not spelled so stands for itself.
std::string unspell(const std::string& piece) {
  static const auto byte_of = [] {
    std::unordered_map<std::string, char> bytes;
    for (const std::string& spelling : spell_bytes())
      bytes.emplace(spelling, static_cast<char>(bytes.size()));
    return bytes;
  }();
  std::string bytes;
  for (size_t at = 0, length = 0; at < piece.size(); at += length) {
    length = static_cast<uint8_t>(piece[at]) < 0x80 ? 1 : 2;
    const auto byte = byte_of.find(piece.substr(at, length));
    if (byte == byte_of.end()) return piece;
    bytes += byte->second;
  }
  return bytes;
}

/// A merge is written "a b", or ["a", "b"].
std::pair<std::string, std::string> halves(const Json& merge) {
  if (merge.is_array() && merge.size() == 2) return merge;
  const std::string text = merge;
  const size_t space = text.find(' ');
  check(space != std::string::npos, "the merge '{:.60}' does not have two pieces", text);
  return {text.substr(0, space), text.substr(space + 1)};
}

/// The pieces of a file, with the file's ids and with wick's numbers for them.
class Pieces {
 public:
  explicit Pieces(const Json& model) {
    const auto& vocab = model.at("vocab").get_ref<const Json::object_t&>();
    entries_.reserve(vocab.size());
    std::vector<bool> taken(vocab.size());
    for (const auto& [piece, value] : vocab) {
      const int64_t id = value;
      check(id >= 0 && id < std::ssize(vocab) && !taken[id],
            "'{:.60}' has the id {}, but the vocab should have each id from 0 to {} once", piece,
            id, vocab.size() - 1);
      taken[id] = true;
      entries_[piece].id = id;
    }
    number_bytes(model);
    for (const Json& merge : model.at("merges").get_ref<const Json::array_t&>())
      number_merge(merge);
  }

  std::vector<Pair> merges;  ///< in wick's numbers
  Ids ids;                   ///< the file's id for each of wick's numbers

  /// The bytes of each id, given those of each number.
  std::vector<std::string> by_id(std::vector<std::string> by_number) const {
    std::vector<std::string> pieces(entries_.size());
    for (const auto& [piece, entry] : entries_) {
      pieces[entry.id] = entry.number == Chain::kNone ? unspell(std::string(piece))
                                                      : std::move(by_number[entry.number]);
    }
    return pieces;
  }

  std::optional<int64_t> id(std::string_view piece) const {
    const auto entry = entries_.find(piece);
    return entry == entries_.end() ? std::nullopt : std::optional(entry->second.id);
  }

 private:
  struct Entry {
    int64_t id = Chain::kNone, number = Chain::kNone;
  };

  void give_next_number(Entry& entry) {
    entry.number = std::ssize(ids);
    ids.push_back(entry.id);
  }

  void number_bytes(const Json& model) {
    for (const std::string& byte : spell_bytes()) {
      if (const auto entry = entries_.find(byte); entry != entries_.end()) {
        give_next_number(entry->second);
      } else {
        check(!model.contains("unk_token") || model.at("unk_token").is_null(),
              "model/unk_token is set for bytes that the vocab lacks, and wick only drops them");
        ids.push_back(Chain::kNone);
      }
    }
  }

  void number_merge(const Json& merge) {
    const auto [left, right] = halves(merge);
    const Pair pair{number(left), number(right)};
    check(pair.left != Chain::kNone && pair.right != Chain::kNone,
          "the merge '{:.60} {:.60}' uses a piece that no earlier merge makes", left, right);
    const auto made = entries_.find(left + right);
    check(made != entries_.end(), "the merge '{:.60} {:.60}' makes a piece that the vocab lacks",
          left, right);
    check(made->second.number == Chain::kNone,
          "the merge '{:.60} {:.60}' makes the same piece as an earlier one", left, right);
    merges.push_back(pair);
    give_next_number(made->second);
  }

  int64_t number(std::string_view piece) const {
    const auto entry = entries_.find(piece);
    return entry == entries_.end() ? Chain::kNone : entry->second.number;
  }

  std::unordered_map<std::string_view, Entry> entries_;  ///< the keys point into the JSON
};

}  // namespace

Bpe Bpe::parse(const std::string& content) {
  const Json json = parse_json(content);
  const BpeSettings settings = read_bpe_settings(json);
  const Pieces pieces(json.at("model"));

  // A published tokenizer is large and mostly encodes short prompts, so a quick start counts more
  // than quick rare words.
  const bool is_published = !std::ranges::is_sorted(pieces.ids);
  Bpe bpe(pieces.merges, settings.lowercase, is_published ? 4096 : SIZE_MAX);
  bpe.ids_ = pieces.ids;
  bpe.pieces_ = pieces.by_id(std::move(bpe.pieces_));
  bpe.lacks_bytes_ = std::ranges::count(pieces.ids, Chain::kNone) > 0;
  bpe.split_digits_ = settings.split_digits;
  bpe.start_ids_ = settings.start_ids;
  bpe.file_content_ = content;

  const Json none;
  for (const Json& token : json.contains("added_tokens") ? json.at("added_tokens") : none) {
    const std::string text = token.at("content");
    check(!text.empty(), "an added token is empty");
    // `tokenizers` works the id out like this, whatever the file says.
    const int64_t id = pieces.id(text).value_or(bpe.size());
    check(token.at("id") == id, "the added token '{:.60}' should have the id {}", text, id);
    if (id == bpe.size()) bpe.pieces_.push_back(text);
    const bool special = token.at("special");
    if (token.at("normalized").get<bool>()) {
      bpe.added_to_normal_.add({normalise(text, settings.lowercase), id, special});
    } else {
      bpe.added_to_raw_.add({text, id, special});
    }
  }
  for (const int64_t id : bpe.start_ids_) bpe.check_id(id);
  return bpe;
}

Bpe Bpe::load(const Path& file) {
  const std::string content = read_tokenizer_file(file);
  try {
    return parse(content);
  } catch (const Json::exception& error) {
    fail("{} is not a valid tokenizer.json: {:.200}", file.string(), error.what());
  } catch (const Error& error) {
    fail("{}: {}", file.string(), error.what());
  }
}

void Bpe::save(const Path& file) const {
  if (!file_content_.empty()) return write_file(file, file_content_);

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
  check(std::ssize(content) <= kLongestTokenizerFile && 2 * size() < kMostJsonValues,
        "{} would be over the limit of {} MiB or {} values: use fewer pieces", file.string(),
        kLongestTokenizerFile >> 20, kMostJsonValues);
  write_file(file, content);
}

}  // namespace wick::data
