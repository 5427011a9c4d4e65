#include "workflows/chat.h"

#include "data/published_tokenizer.h"
#include "data/text.h"
#include "report/stopwatch.h"
#include "workflows/published/load.h"

namespace wick {
namespace {

/// Passes text on without the white space at its two ends.
class Trimmer {
 public:
  std::string push(const std::string& more) {
    held_ += more;
    const std::string_view body = data::trim(held_);
    if (body.empty()) return "";
    const size_t end = body.data() + body.size() - held_.data();
    std::string text = has_begun_ ? held_.substr(0, end) : std::string(body);
    held_.erase(0, end);
    has_begun_ = true;
    return text;
  }

 private:
  std::string held_;
  bool has_begun_ = false;
};

Reply write(const Model& model, Reader& reader, const data::Ids& prompt, int64_t max_tokens,
            Sampling sampling, data::Ids stop_ids, const OnText& on_text) {
  int64_t room = max_tokens;
  if (model.origin) {
    room = model.config.max_length() - std::ssize(prompt);
    check(room > 0, "that makes {} tokens, which leaves no room in the model's context of {}",
          prompt.size(), model.config.max_length());
    const data::Ids& own = model.origin->config.stop_ids;
    stop_ids.insert(stop_ids.end(), own.begin(), own.end());
  }

  Reply reply{};
  const auto add = [&](const std::string& more) {
    reply.text += more;
    if (on_text) on_text(more);
  };
  data::TextStream stream(model.tokens(), prompt);
  // Reading the prompt is another kind of work, so the speed is that of the tokens after the first.
  report::Stopwatch stopwatch;
  std::vector<double> times;
  const int64_t count = std::min(max_tokens, room);
  reply.ids = reader.generate(prompt, count, sampling, stop_ids, [&](int64_t id) {
    times.push_back(stopwatch.seconds());
    if (id < model.tokens().size()) add(stream.push(id));  // a vocabulary may be padded
  });
  add(stream.finish());

  const auto written = static_cast<double>(times.size());
  reply.tokens_per_second = times.size() > 1 ? (written - 1) / (times.back() - times.front())
                                             : written / stopwatch.seconds();
  reply.ending = std::ssize(reply.ids) < count   ? Ending::finished
                 : model.origin && count == room ? Ending::context_full
                                                 : Ending::max_tokens;
  return reply;
}

}  // namespace

Conversation::Conversation(const Model& model, const std::string& system)
    : model_(model), reader_(model.language_model()) {
  check(model.origin != nullptr,
        "only a published chat model has a chat template: 'wick generate' continues a text");
  model.tokens();
  template_ = data::load_chat_template(model.origin->folder, model.tokenizer);
  if (!system.empty()) history_.push_back({"system", system});
}

Reply Conversation::say(const std::string& message, int64_t max_tokens, Sampling sampling,
                        const OnText& on_text) {
  std::vector<data::Message> messages = history_;
  messages.push_back({"user", message});
  Trimmer trimmer;
  Reply reply = write(model_, reader_, template_->prompt(messages), max_tokens, sampling,
                      template_->stop_ids(), [&](const std::string& more) {
                        if (on_text) on_text(trimmer.push(more));
                      });
  messages.push_back(template_->reply(reply.text));
  history_ = std::move(messages);
  reply.text = std::string(data::trim(reply.text));
  return reply;
}

void Conversation::clear() {
  std::erase_if(history_, [](const data::Message& message) { return message.role != "system"; });
}

Reply continue_text(const Model& model, const std::string& prompt, int64_t max_tokens,
                    Sampling sampling, const OnText& on_text) {
  Reader reader(model.language_model());
  data::Ids ids = model.tokens().start_ids();
  for (const int64_t id : model.tokens().encode(prompt)) ids.push_back(id);
  return write(model, reader, ids, max_tokens, sampling, {}, on_text);
}

}  // namespace wick
