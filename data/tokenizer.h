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

  /// The raw bytes, which may stop inside a character: see `valid_utf8` in data/text.h.
  virtual std::string decode(const Ids& ids) const = 0;

  /// One piece, fit to show to a person: parts of characters and control characters are \xNN.
  virtual std::string piece(int64_t id) const = 0;

  virtual void save(const Path& file) const = 0;

  /// The i64 ids of each whole text, found on all threads.
  Sequences encode_all(const std::vector<std::string>& texts) const;

 protected:
  void check_id(int64_t id) const;
};

}  // namespace wick::data
