#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tensor/files.h"
#include "tensor/sequences.h"

namespace wick::data {

using Ids = std::vector<int64_t>;

/// Cuts text into pieces from a fixed list, and gives each piece's place in that list: its id.
class Tokenizer {
 public:
  virtual ~Tokenizer() = default;

  /// How many pieces there are. The ids run from 0 to one less.
  virtual int64_t size() const = 0;

  /// Throws unless `text` is valid UTF-8.
  virtual Ids encode(std::string_view text) const = 0;

  /// What a model expects before any text. `encode` does not add them.
  virtual Ids start_ids() const { return {}; }

  /// The raw bytes, which may stop inside a character: see report/characters.h.
  virtual std::string decode(const Ids& ids) const = 0;

  /// One piece, fit to show to a person: parts of characters and control characters are \xNN.
  virtual std::string piece(int64_t id) const = 0;

  virtual void save(const Path& file) const = 0;

  /// The i64 ids of each whole text, found on all threads.
  Sequences encode_all(const std::vector<std::string>& texts) const;

  /// What each of `ids` adds to the text, as valid UTF-8. A character that takes several tokens
  /// goes with the last of them.
  std::vector<std::string> spell_out(const Ids& ids) const;

 protected:
  void check_id(int64_t id) const;
};

/// Turns tokens into text as they come, and holds the start of a character back until it is whole.
class TextStream {
 public:
  /// The tokens will follow those of `before`.
  explicit TextStream(const Tokenizer& tokenizer, Ids before = {});

  /// The valid UTF-8 that `id` completes.
  std::string push(int64_t id);

  /// What is still held back, as U+FFFD.
  std::string finish();

 private:
  const Tokenizer& tokenizer_;
  Ids last_;  // back to an id with text: what lies between two pieces can depend on the first
  std::string held_;
};

}  // namespace wick::data
