#pragma once

#include "data/chat_template.h"
#include "data/chatglm_tokenizer.h"

namespace wick::data {

/// ChatGLM3's conversations. After [gMASK] and sop, a message is its role's token, a line of
/// metadata that is mostly empty, and its content. Nothing marks its end but the next role.
class ChatGlmTemplate : public ChatTemplate {
 public:
  explicit ChatGlmTemplate(std::shared_ptr<const ChatGlmTokenizer> tokenizer)
      : tokenizer_(std::move(tokenizer)) {}

  Ids prompt(const std::vector<Message>& messages) const override;
  Ids stop_ids() const override;
  Message reply(std::string_view text) const override;

 private:
  int64_t role_id(std::string_view role) const;

  std::shared_ptr<const ChatGlmTokenizer> tokenizer_;
};

}  // namespace wick::data
