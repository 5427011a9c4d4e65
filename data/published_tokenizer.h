#pragma once

#include <memory>

#include "data/chat_template.h"
#include "data/tokenizer.h"

// The text side of a model's folder, as Hugging Face publishes it.
namespace wick::data {

/// Reads tokenizer.json, or for ChatGLM3 tokenizer.model if that is there. Null if the folder has
/// no tokenizer at all. Throws if it has one of a kind that wick does not read.
std::shared_ptr<const Tokenizer> load_published_tokenizer(const Path& folder, bool is_chatglm);

/// ChatGLM3's template, or ChatML as the SmolLM2 family writes it. Throws if the folder has no
/// template, or another one.
std::unique_ptr<ChatTemplate> load_chat_template(const Path& folder,
                                                 std::shared_ptr<const Tokenizer> tokenizer);

}  // namespace wick::data
