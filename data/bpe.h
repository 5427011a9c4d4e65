#pragma once

#include <unordered_map>

#include "data/bpe_chain.h"
#include "data/tokenizer.h"

namespace wick::data {

struct BpeOptions {
  int64_t size = 10'000;  ///< the pieces to have in all, the 256 bytes among them
  bool lowercase = false;
};

/// Byte-pair encoding, as in GPT-2. The first 256 pieces are the bytes, so any text can be spelled.
/// Each further piece is a merge: two earlier pieces that often stood side by side within a word.
class Bpe : public Tokenizer {
 public:
  static constexpr int64_t kBytes = 256;

  /// Merges the commonest pair, and on a tie the one with the lowest ids, until there are
  /// `options.size` pieces or no pair occurs twice.
  static Bpe train(const std::vector<std::string>& texts, BpeOptions options = {});

  /// The file is a tokenizer.json, with which Hugging Face's `tokenizers` gives the same ids.
  static Bpe load(const Path& file);
  void save(const Path& file) const override;

  int64_t size() const override { return std::ssize(pieces_); }
  Ids encode(std::string_view text) const override;
  std::string decode(const Ids& ids) const override;
  std::string piece(int64_t id) const override;

  bool lowercases() const { return lowercase_; }

  /// In the order in which they were learned: merge i makes the piece with the id 256 + i.
  const std::vector<Pair>& merges() const { return merges_; }

 private:
  Bpe(std::vector<Pair> merges, bool lowercase);

  Ids merge_word(std::string_view word) const;

  std::vector<Pair> merges_;
  bool lowercase_;
  std::vector<std::string> pieces_;                        ///< the bytes of each id
  std::unordered_map<Pair, int64_t, PairHash> merged_id_;  ///< what each merge makes
  std::unordered_map<std::string, int64_t> whole_words_;   ///< words that end up as one piece
};

}  // namespace wick::data
