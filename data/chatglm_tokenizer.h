#pragma once

#include <memory>
#include <optional>

#include "data/tokenizer.h"

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace wick::data {

/// ChatGLM3's tokenizer: a SentencePiece model, and nine special tokens after its last piece.
/// SentencePiece puts a space before every text, so that the first word is spelled like any other,
/// and falls back on bytes for a character that has no piece.
class ChatGlmTokenizer : public Tokenizer {
 public:
  /// `file` is a tokenizer.model.
  explicit ChatGlmTokenizer(const Path& file);
  ~ChatGlmTokenizer() override;

  void save(const Path& file) const override;

  int64_t size() const override;

  /// Never gives a special id: "<|user|>" in a text is spelled like any other words.
  Ids encode(std::string_view text) const override;

  /// [gMASK] and sop.
  Ids start_ids() const override;

  /// A special id gives its name. <unk>, <s> and </s> give nothing, and nor do the ids from
  /// `size()` on, with which the model pads its vocabulary to a round number.
  std::string decode(const Ids& ids) const override;
  std::string piece(int64_t id) const override;

  /// The id of a special token such as <|user|>, if there is that token.
  std::optional<int64_t> special_id(std::string_view name) const;

  /// The id of </s>.
  int64_t end_id() const;

 private:
  bool is_special(int64_t id) const;
  std::string text_of(int64_t id) const;

  std::string file_content_;
  std::unique_ptr<sentencepiece::SentencePieceProcessor> model_;
};

}  // namespace wick::data
