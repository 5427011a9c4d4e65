#pragma once

#include <unordered_map>

#include "data/added_tokens.h"
#include "data/bpe_chain.h"
#include "data/tokenizer.h"

namespace wick::data {

struct BpeOptions {
  int64_t size = 10'000;  ///< the pieces to have in all, the 256 bytes among them
  bool lowercase = false;
};

/// Byte-pair encoding, as in GPT-2. The first 256 pieces are the bytes, so any text can be spelled.
/// Each further piece is a merge: two earlier pieces that often stood side by side within a word.
///
/// A published tokenizer gives its pieces other ids, and may add tokens such as <|endoftext|>. The
/// merging is still done in wick's numbers, and only its result is translated.
class Bpe : public Tokenizer {
 public:
  static constexpr int64_t kBytes = 256;

  /// Merges the commonest pair, and on a tie the one with the lowest ids, until there are
  /// `options.size` pieces or no pair occurs twice.
  static Bpe train(const std::vector<std::string>& texts, BpeOptions options = {});

  /// The file is a tokenizer.json, with which Hugging Face's `tokenizers` gives the same ids.
  /// wick's own are read, and those like GPT-2's and SmolLM2's. What was loaded is saved as it was.
  static Bpe load(const Path& file);
  void save(const Path& file) const override;

  int64_t size() const override { return std::ssize(pieces_); }
  Ids encode(std::string_view text) const override { return encode(text, true); }
  Ids start_ids() const override { return start_ids_; }
  std::string decode(const Ids& ids) const override;
  std::string piece(int64_t id) const override;

  /// For text that must not steer a model: a special token in it is spelled like any other words.
  Ids encode_plain(std::string_view text) const { return encode(text, false); }

  /// The id of a special token such as <|im_end|>, if there is that token.
  std::optional<int64_t> special_id(std::string_view text) const;

  bool lowercases() const { return lowercase_; }

  /// In the order in which they were learned: merge i makes the piece with the number 256 + i.
  /// These numbers are the ids too, unless the tokenizer is a published one.
  const std::vector<Pair>& merges() const { return merges_; }

 private:
  /// Only the first `most_words` pieces, which are the commonest, can enter `whole_words_`.
  Bpe(std::vector<Pair> merges, bool lowercase, size_t most_words = SIZE_MAX);

  static Bpe parse(const std::string& content);

  Ids encode(std::string_view text, bool find_special) const;
  void encode_words(std::string_view normal, Ids& ids) const;
  Ids merge_word(std::string_view word) const;

  std::vector<Pair> merges_;
  bool lowercase_;
  std::vector<std::string> pieces_;                        ///< the bytes of each id
  std::unordered_map<Pair, int64_t, PairHash> merged_id_;  ///< what each merge makes
  std::unordered_map<std::string, int64_t> whole_words_;   ///< words that end up as one piece
  Ids ids_;  ///< the id for each number, or Chain::kNone for a byte that has no piece

  // Only `load` sets these.
  AddedTokens added_to_raw_, added_to_normal_;  ///< sought before the case is lowered, and after
  bool lacks_bytes_ = false, split_digits_ = false;
  Ids start_ids_;
  std::string file_content_;
};

}  // namespace wick::data
