#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "data/tokenizer.h"

namespace wick::data {

/// torchtext's "basic_english": lower case, split at white space, with ' . , ( ) ! ? as words of
/// their own, and without " ; : and <br />.
std::vector<std::string> basic_english(std::string_view text);

/// Numbers for the commonest words. Id 0 is "<unk>", which stands for all the others.
class Vocabulary : public Tokenizer {
 public:
  /// At most `size` entries: "<unk>", then the words by falling count, and on a tie by the
  /// alphabet.
  static Vocabulary build(const std::vector<std::string>& texts, int64_t size = 10'000);

  /// One word per line, in the order of their ids.
  static Vocabulary load(const Path& file);
  void save(const Path& file) const override;

  int64_t size() const override { return std::ssize(words_); }
  const std::string& word(int64_t id) const { return words_.at(id); }
  int64_t id(const std::string& word) const;

  Ids encode(std::string_view text) const override;

  /// The words with spaces between them. Their case and the original spacing are lost.
  std::string decode(const Ids& ids) const override;
  std::string piece(int64_t id) const override;

 private:
  explicit Vocabulary(std::vector<std::string> words);

  std::vector<std::string> words_;
  std::unordered_map<std::string, int64_t> ids_;
};

}  // namespace wick::data
