#pragma once

#include <memory>

#include "data/bpe.h"
#include "data/chat_template.h"

namespace wick::data {

/// ChatML, in which a message is "<|im_start|>role\ncontent<|im_end|>\n".
class ChatMlTemplate : public ChatTemplate {
 public:
  /// `jinja` is the template as it is published: a program in the language Jinja. wick does not run
  /// it. It throws unless the program is the SmolLM2 family's, with any system message or none.
  ChatMlTemplate(std::string_view jinja, std::shared_ptr<const Bpe> tokenizer);

  Ids prompt(const std::vector<Message>& messages) const override;
  Ids stop_ids() const override { return {end_}; }
  Message reply(std::string_view text) const override { return {"assistant", std::string(text)}; }

 private:
  std::shared_ptr<const Bpe> tokenizer_;
  std::optional<std::string> default_system_;  ///< for a conversation that starts without one
  int64_t start_, end_;
};

}  // namespace wick::data
