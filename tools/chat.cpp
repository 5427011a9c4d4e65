#include <unistd.h>

#include <iostream>

#include "data/text.h"
#include "report/characters.h"
#include "tools/writing_verb.h"

namespace wick::tools {
namespace {

class Chat : public WritingVerb {
 public:
  explicit Chat(CLI::App& app)
      : WritingVerb(app, "chat", "Talk with a chat model, a message per line", 1024) {
    flags->add_option("--system", system_, "A system message, in the place of the model's own");
  }

 private:
  /// The next line of standard input, whichever way it ends, or nothing after the last.
  std::optional<std::string> read_line() {
    if (unread_.empty() && !std::getline(std::cin, unread_)) return {};
    std::string_view rest = unread_;
    std::string line(data::take_line(rest));
    unread_.erase(0, line.size());
    if (line.starts_with("\uFEFF")) line.erase(0, 3);  // a file's byte-order mark
    return line;
  }

  /// The next message, or nothing at `exit` or the end of the input.
  std::optional<std::string> read_message() {
    while (true) {
      if (is_interactive_) std::fputs("\nyou: ", stderr);
      const std::optional<std::string> line = read_line();
      if (!line) return {};
      std::string message(data::trim(*line));
      if (is_command(message, "exit")) return {};
      if (!message.empty()) return message;
    }
  }

  static bool is_command(const std::string& message, const char* command) {
    return strcasecmp(message.c_str(), command) == 0;
  }

  Reply answer(Conversation& conversation, const std::string& message) const {
    Reply reply = conversation.say(message, max_tokens, sampling,
                                   [&](const std::string& more) { show_now(more); });
    show_now("\n");
    if (reply.ending == Ending::max_tokens)
      fmt::print(stderr, "note: the reply was cut off by --max-tokens {}\n", max_tokens);
    if (reply.ending == Ending::context_full)
      fmt::print(stderr, "note: the model's context is full: 'clear' starts a new chat\n");
    return reply;
  }

  Answer run(Device device) override {
    const Model model = load(device);
    Conversation conversation(model, system_);
    if (is_interactive_)
      fmt::print(stderr, "'clear' forgets the chat so far, and 'exit' ends it.\n");

    Answer result{to_json({}), ""};
    auto turns = nlohmann::ordered_json::array();
    while (const std::optional<std::string> message = read_message()) {
      if (is_command(*message, "clear")) {
        conversation.clear();
        continue;
      }
      try {
        result.json = to_json(answer(conversation, *message));
        turns.push_back(result.json);
      } catch (const Error& error) {
        // A person can try again, but a script would take later replies for the wrong messages'.
        if (!is_interactive_) fail("cannot answer message {}: {}", turns.size() + 1, error.what());
        fmt::print(stderr, "cannot answer: {}\n", report::one_line(error.what()));
      }
    }
    result.json["turns"] = turns;
    return result;
  }

  std::string system_, unread_;
  bool is_interactive_ = isatty(STDIN_FILENO) != 0;
};

}  // namespace

std::unique_ptr<Verb> make_chat(CLI::App& app) { return std::make_unique<Chat>(app); }

}  // namespace wick::tools
