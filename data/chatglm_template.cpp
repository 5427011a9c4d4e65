#include "data/chatglm_template.h"

#include "data/text.h"

namespace wick::data {

Ids ChatGlmTemplate::prompt(const std::vector<Message>& messages) const {
  Ids ids = tokenizer_->start_ids();
  for (const Message& message : messages) {
    ids.push_back(role_id(message.role));
    // Encoded apart, each of the two gets a space in front, as it did when the model was trained.
    for (const std::string& text : {message.metadata + '\n', message.content}) {
      for (const int64_t id : tokenizer_->encode(text)) ids.push_back(id);
    }
  }
  ids.push_back(role_id("assistant"));
  return ids;
}

// The model ends its turn by starting another's: the user's, or that of a tool which it has called.
Ids ChatGlmTemplate::stop_ids() const {
  return {tokenizer_->end_id(), role_id("user"), role_id("observation")};
}

Message ChatGlmTemplate::reply(std::string_view text) const {
  const size_t line_end = text.find('\n');
  if (line_end == std::string_view::npos) return {"assistant", std::string(trim(text))};
  return {.role = "assistant",
          .content = std::string(trim(text.substr(line_end))),
          .metadata = std::string(text.substr(0, line_end))};
}

int64_t ChatGlmTemplate::role_id(std::string_view role) const {
  const std::optional<int64_t> id = tokenizer_->special_id(fmt::format("<|{}|>", role));
  check(id.has_value(), "ChatGLM3 has no role '{}': it has system, user, assistant and observation",
        role);
  return *id;
}

}  // namespace wick::data
