#include "data/chatml_template.h"

#include "data/text.h"

namespace wick::data {
namespace {

// The program, in the order of its parts. The second and third stand around the system message.
constexpr std::string_view kLoop = "{% for message in messages %}";
constexpr std::string_view kBeforeSystem =
    "{% if loop.first and messages[0]['role'] != 'system' %}{{ '<|im_start|>system\n";
constexpr std::string_view kAfterSystem = "<|im_end|>\n' }}{% endif %}";
constexpr std::string_view kRest =
    "{{'<|im_start|>' + message['role'] + '\n' + message['content'] + '<|im_end|>' + '\n'}}"
    "{% endfor %}{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}";

void check_known(bool is_known) {
  check(is_known,
        "wick only knows ChatGLM3's chat template and ChatML as SmolLM2 writes it, and this is "
        "another: write the prompt out for 'wick generate'");
}

/// What lies between `front` and `back`, with which `text` must start and end.
std::string_view between(std::string_view front, std::string_view text, std::string_view back) {
  check_known(text.starts_with(front) && text.substr(front.size()).ends_with(back));
  return text.substr(front.size(), text.size() - front.size() - back.size());
}

std::optional<std::string> read_default_system(std::string_view jinja) {
  // In Jinja, \n in quotes is a line end too, and one at the end of the program is ignored.
  std::string program = replace_all(plain_line_ends(jinja), "\\n", "\n");
  if (jinja.ends_with('\n')) program.pop_back();
  const std::string_view clause = between(kLoop, program, kRest);
  if (clause.empty()) return {};
  const std::string_view system = between(kBeforeSystem, clause, kAfterSystem);
  check_known(system.find_first_of("'\\") == std::string_view::npos);  // these would be code
  return std::string(system);
}

int64_t marker_id(const Bpe& tokenizer, std::string_view marker) {
  const std::optional<int64_t> id = tokenizer.special_id(marker);
  check(id.has_value(), "the chat template uses {}, and the tokenizer has no such special token",
        marker);
  return *id;
}

}  // namespace

ChatMlTemplate::ChatMlTemplate(std::string_view jinja, std::shared_ptr<const Bpe> tokenizer)
    : tokenizer_(std::move(tokenizer)),
      default_system_(read_default_system(jinja)),
      start_(marker_id(*tokenizer_, "<|im_start|>")),
      end_(marker_id(*tokenizer_, "<|im_end|>")) {
  // `prompt` takes every message for plain text, so a marker in this one would be lost.
  if (default_system_)
    check_known(tokenizer_->encode(*default_system_) == tokenizer_->encode_plain(*default_system_));
}

Ids ChatMlTemplate::prompt(const std::vector<Message>& messages) const {
  Ids ids;
  const auto add = [&](int64_t marker, const std::string& text) {
    ids.push_back(marker);
    for (const int64_t id : tokenizer_->encode_plain(text)) ids.push_back(id);
  };
  const auto add_message = [&](const std::string& role, const std::string& content) {
    add(start_, role + '\n' + content);  // in one go: the line end may merge with what follows
    add(end_, "\n");
  };
  if (default_system_ && !messages.empty() && messages.front().role != "system")
    add_message("system", *default_system_);
  for (const Message& message : messages) add_message(message.role, message.content);
  add(start_, "assistant\n");
  return ids;
}

}  // namespace wick::data
