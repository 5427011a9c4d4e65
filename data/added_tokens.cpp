#include "data/added_tokens.h"

#include <algorithm>

namespace wick::data {

void AddedTokens::add(AddedToken token) {
  first_bytes_.set(static_cast<uint8_t>(token.text.front()));
  tokens_.push_back(std::move(token));
}

const AddedToken* AddedTokens::find(std::string_view text) const {
  const auto token = std::ranges::find(tokens_, text, &AddedToken::text);
  return token == tokens_.end() ? nullptr : &*token;
}

const AddedToken* AddedTokens::longest_at_front(std::string_view text) const {
  if (!first_bytes_[static_cast<uint8_t>(text.front())]) return nullptr;
  const AddedToken* longest = nullptr;
  for (const AddedToken& token : tokens_) {
    if (text.starts_with(token.text) && (!longest || token.text.size() > longest->text.size()))
      longest = &token;
  }
  return longest;
}

std::vector<AddedTokens::Stretch> AddedTokens::split(std::string_view text,
                                                     bool find_special) const {
  if (tokens_.empty()) return {{text, nullptr}};
  std::vector<Stretch> stretches;
  size_t begin = 0;
  for (size_t at = 0; at < text.size();) {
    const AddedToken* token = longest_at_front(text.substr(at));
    const size_t end = at + (token ? token->text.size() : 1);
    if (token && (find_special || !token->special)) {
      stretches.push_back({text.substr(begin, at - begin), token});
      begin = end;
    }
    at = end;
  }
  stretches.push_back({text.substr(begin), nullptr});
  return stretches;
}

}  // namespace wick::data
