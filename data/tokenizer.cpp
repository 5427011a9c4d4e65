#include "data/tokenizer.h"

#include <utility>

#include "data/text.h"
#include "kernels/runtime/cpu/parallel.h"
#include "report/characters.h"
#include "tensor/create.h"

namespace wick::data {

Sequences Tokenizer::encode_all(const std::vector<std::string>& texts) const {
  std::vector<Ids> encoded(texts.size());
  kernels::cpu::parallel_tasks(std::ssize(texts), thread_count(),
                               [&](int64_t i) { encoded[i] = encode(texts[i]); });
  Ids packed;
  std::vector<int64_t> lengths;
  for (const Ids& ids : encoded) {
    packed.insert(packed.end(), ids.begin(), ids.end());
    lengths.push_back(std::ssize(ids));
  }
  return {tensor(packed), lengths};
}

void Tokenizer::check_id(int64_t id) const {
  check(id >= 0 && id < size(), "there is no token {}: this tokenizer's ids are 0 to {}", id,
        size() - 1);
}

std::vector<std::string> Tokenizer::spell_out(const Ids& ids) const {
  TextStream stream(*this);
  std::vector<std::string> parts;
  parts.reserve(ids.size());
  for (const int64_t id : ids) parts.push_back(stream.push(id));
  return parts;
}

TextStream::TextStream(const Tokenizer& tokenizer, Ids before)
    : tokenizer_(tokenizer), last_(std::move(before)) {}

std::string TextStream::push(int64_t id) {
  const size_t known = tokenizer_.decode(last_).size();
  last_.push_back(id);
  const std::string added = tokenizer_.decode(last_).substr(known);
  if (!added.empty()) last_ = {id};
  held_ += added;
  const size_t whole = whole_characters(held_);
  std::string text = report::valid_utf8(std::string_view(held_).substr(0, whole));
  held_.erase(0, whole);
  return text;
}

std::string TextStream::finish() { return report::valid_utf8(std::exchange(held_, {})); }

}  // namespace wick::data
