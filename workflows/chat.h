#pragma once

#include "data/chat_template.h"
#include "workflows/generate.h"
#include "workflows/model.h"

namespace wick {

/// Why a reply ended.
enum class Ending { finished, max_tokens, context_full };

struct Reply {
  std::string text;
  data::Ids ids;
  Ending ending;
  double tokens_per_second;
};

/// A chat with a published model, in that model's own format. The history stays in the key-value
/// cache, so a turn costs only its own tokens.
class Conversation {
 public:
  /// `model` must outlive it. A `system` message replaces the model's own, if it has one.
  explicit Conversation(const Model& model, const std::string& system = "");

  /// Adds the message and the reply to the history. `on_text` gets the reply as it comes, in whole
  /// characters. If the message leaves no room for a reply, it throws and nothing is added.
  Reply say(const std::string& message, int64_t max_tokens = 1024, Sampling sampling = {},
            const OnText& on_text = {});

  /// Forgets all but the system message.
  void clear();

 private:
  const Model& model_;
  std::unique_ptr<data::ChatTemplate> template_;
  Reader reader_;
  std::vector<data::Message> history_;
};

/// Continues `prompt` until the model ends the text. A published model also stops where its context
/// is full. Any other goes on from the last half.
Reply continue_text(const Model& model, const std::string& prompt, int64_t max_tokens = 200,
                    Sampling sampling = {}, const OnText& on_text = {});

}  // namespace wick
