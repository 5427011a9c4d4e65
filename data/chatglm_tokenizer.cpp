#include "data/chatglm_tokenizer.h"

#include <sentencepiece_processor.h>

#include <algorithm>
#include <array>

#include "data/text.h"
#include "data/tokenizer_file.h"
#include "report/characters.h"

namespace wick::data {
namespace {

constexpr auto kSpecialTokens =
    std::to_array<std::string_view>({"[MASK]", "[gMASK]", "[sMASK]", "sop", "eop", "<|system|>",
                                     "<|user|>", "<|assistant|>", "<|observation|>"});

constexpr std::string_view kSpace = "\u2581";  // ▁, as a piece writes it

}  // namespace

ChatGlmTokenizer::ChatGlmTokenizer(const Path& file)
    : file_content_(read_tokenizer_file(file)),
      model_(std::make_unique<sentencepiece::SentencePieceProcessor>()) {
  // A tiktoken file has a line for each piece, in Base64 and with its id. The first is "!".
  check(
      !file_content_.starts_with("IQ== 0"),
      "{} is a tiktoken file, such as GLM-4 has, and wick only reads ChatGLM3's SentencePiece one",
      file.string());
  check(model_->LoadFromSerializedProto(file_content_).ok() && end_id() >= 0,
        "{} is damaged, or is no SentencePiece model: download it again", file.string());
}

ChatGlmTokenizer::~ChatGlmTokenizer() = default;

void ChatGlmTokenizer::save(const Path& file) const { write_file(file, file_content_); }

int64_t ChatGlmTokenizer::size() const {
  return model_->GetPieceSize() + std::ssize(kSpecialTokens);
}

Ids ChatGlmTokenizer::encode(std::string_view text) const {
  check_utf8(text);
  std::vector<int> ids;
  const auto status = model_->Encode(text, &ids);
  check(status.ok(), "SentencePiece cannot encode the text: {}", status.message());
  return {ids.begin(), ids.end()};
}

Ids ChatGlmTokenizer::start_ids() const { return {*special_id("[gMASK]"), *special_id("sop")}; }

// The library's own decoding turns the first bytes of a character into U+FFFD. A stream needs them
// as they are, to wait for the rest.
std::string ChatGlmTokenizer::decode(const Ids& ids) const {
  std::string bytes;
  bool starts_text = true;  // what follows a special token was encoded apart, with its own space
  for (const int64_t id : ids) {
    const std::string text = text_of(id);
    if (text.empty()) continue;
    const bool has_added_space = starts_text && text.front() == ' ' && !model_->IsByte(id);
    bytes.append(text, has_added_space ? 1 : 0);
    starts_text = is_special(id);
  }
  return bytes;
}

std::string ChatGlmTokenizer::piece(int64_t id) const {
  const std::string text = text_of(id);
  return report::escaped(text.empty() && id < size() ? model_->IdToPiece(id) : text);
}

std::optional<int64_t> ChatGlmTokenizer::special_id(std::string_view name) const {
  const auto token = std::ranges::find(kSpecialTokens, name);
  if (token == kSpecialTokens.end()) return {};
  return model_->GetPieceSize() + (token - kSpecialTokens.begin());
}

int64_t ChatGlmTokenizer::end_id() const { return model_->eos_id(); }

bool ChatGlmTokenizer::is_special(int64_t id) const {
  return id >= model_->GetPieceSize() && id < size();
}

std::string ChatGlmTokenizer::text_of(int64_t id) const {
  if (id >= size()) return "";
  check_id(id);
  if (is_special(id)) return std::string(kSpecialTokens[id - model_->GetPieceSize()]);
  if (model_->IsControl(id) || model_->IsUnknown(id)) return "";
  std::string text = model_->IdToPiece(id);
  if (model_->IsByte(id))
    return {static_cast<char>(std::stoi(text.substr(1), nullptr, 16))};  // <0xE5>
  return replace_all(text, kSpace, " ");
}

}  // namespace wick::data
