#include "data/published_tokenizer.h"

#include <nlohmann/json.hpp>

#include "data/chatglm_template.h"
#include "data/chatml_template.h"
#include "data/tokenizer_file.h"
#include "tensor/json_text.h"

namespace wick::data {
namespace {

using Json = nlohmann::json;

/// A link to nowhere counts, so that reading it says what is wrong.
bool is_there(const Path& file) { return exists(symlink_status(file)); }

/// The template's program. As in `transformers`, a file of its own wins over the config.
std::optional<std::string> read_jinja(const Path& folder) {
  if (const Path file = folder / "chat_template.jinja"; is_there(file))
    return read_tokenizer_file(file);
  const Path file = folder / "tokenizer_config.json";
  if (!is_there(file)) return {};
  const std::string text = read_tokenizer_file(file);
  try {
    const Json config = parse_json(text);
    check(config.is_object(), "it is not a JSON object");
    const Json jinja = config.value("chat_template", Json());
    if (jinja.is_null()) return {};
    check(jinja.is_string(), "chat_template is not one string, and wick reads no list of them");
    return jinja.get<std::string>();
  } catch (const Error& error) {
    fail("{}: {}", file.string(), error.what());
  }
}

}  // namespace

std::shared_ptr<const Tokenizer> load_published_tokenizer(const Path& folder, bool is_chatglm) {
  if (const Path file = folder / "tokenizer.model"; is_chatglm && is_there(file))
    return std::make_shared<ChatGlmTokenizer>(file);
  if (const Path file = folder / "tokenizer.json"; is_there(file))
    return std::make_shared<Bpe>(Bpe::load(file));
  for (const char* other : {"tokenizer.model", "vocab.json", "merges.txt", "vocab.txt"}) {
    check(!is_there(folder / other),
          "{} has {} and no tokenizer.json: wick reads only that, and ChatGLM3's tokenizer.model",
          folder.string(), other);
  }
  return nullptr;
}

std::unique_ptr<ChatTemplate> load_chat_template(const Path& folder,
                                                 std::shared_ptr<const Tokenizer> tokenizer) {
  check(tokenizer != nullptr, "{} has no tokenizer, so it cannot chat", folder.string());
  if (auto chatglm = std::dynamic_pointer_cast<const ChatGlmTokenizer>(tokenizer))
    return std::make_unique<ChatGlmTemplate>(std::move(chatglm));

  const std::optional<std::string> jinja = read_jinja(folder);
  auto bpe = std::dynamic_pointer_cast<const Bpe>(std::move(tokenizer));
  check(jinja && bpe,
        "{} has no chat template, so the model only continues a text: use 'wick generate'",
        folder.string());
  try {
    return std::make_unique<ChatMlTemplate>(*jinja, std::move(bpe));
  } catch (const Error& error) {
    fail("{}: {}", folder.string(), error.what());
  }
}

}  // namespace wick::data
