#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/tokenizer.h"

namespace wick::data {

struct Message {
  std::string role;  ///< "system", "user" or "assistant"; ChatGLM3 also has "observation"
  std::string content;
  std::string metadata = {};  ///< only in ChatGLM3: the line after the role, such as a tool's name
};

/// How a model was taught to see a conversation: as one text, with markers between the messages.
class ChatTemplate {
 public:
  virtual ~ChatTemplate() = default;

  /// The whole conversation from its first id, up to where the assistant speaks. A marker that is
  /// typed into a message stays plain text, so no message can pass itself off as another.
  virtual Ids prompt(const std::vector<Message>& messages) const = 0;

  /// The assistant has finished when it gives one of these.
  virtual Ids stop_ids() const = 0;

  /// The assistant's raw text, as a message for the history.
  virtual Message reply(std::string_view text) const = 0;
};

}  // namespace wick::data
