#include "data/windows.h"

#include <algorithm>
#include <span>

#include "tensor/map.h"
#include "tensor/random.h"

namespace wick::data {
namespace {

using Text = std::span<const int64_t>;

/// New sequences, put together from parts of old ones.
class Builder {
 public:
  void start_sequence() { lengths_.push_back(0); }

  void append(Text part) {
    ids_.insert(ids_.end(), part.begin(), part.end());
    lengths_.back() += std::ssize(part);
  }

  Sequences finish() const { return {tensor(ids_), lengths_}; }

 private:
  std::vector<int64_t> ids_, lengths_;
};

template <class Visit>
void for_each_text(const Sequences& texts, const Visit& visit) {
  check(texts.values().device() == Device::cpu && texts.values().rank() == 1,
        "texts must be ids [tokens] on the cpu, not {} on {}", texts.values().shape(),
        texts.values().device());
  const Tensor ids = raw::contiguous(texts.values());
  for (int64_t s = 0; s < texts.count(); ++s)
    visit(Text(ids.data<int64_t>() + texts.offsets()[s], texts.length(s)));
}

}  // namespace

Sequences truncate(const Sequences& texts, int64_t head, int64_t tail) {
  check(head >= 0 && tail >= 0, "truncate: cannot keep {} and {} tokens", head, tail);
  Builder kept;
  for_each_text(texts, [&](Text text) {
    const int64_t from_head = std::min(head, std::ssize(text));
    kept.start_sequence();
    kept.append(text.first(from_head));
    kept.append(text.last(std::min(tail, std::ssize(text) - from_head)));
  });
  return kept.finish();
}

Windows sliding_windows(const Sequences& texts, int64_t length, int64_t overlap) {
  check(overlap >= 0 && overlap < length, "windows of {} tokens cannot overlap by {}", length,
        overlap);
  Builder windows;
  std::vector<int64_t> owners;
  int64_t number = 0;
  for_each_text(texts, [&](Text text) {
    for (int64_t start = 0; start == 0 || start + overlap < std::ssize(text);
         start += length - overlap) {
      windows.start_sequence();
      windows.append(text.subspan(start, std::min(length, std::ssize(text) - start)));
      owners.push_back(number);
    }
    ++number;
  });
  return {windows.finish(), owners};
}

Sequences each_after(const std::vector<int64_t>& start, const Sequences& texts) {
  Builder longer;
  for_each_text(texts, [&](Text text) {
    longer.start_sequence();
    longer.append(start);
    longer.append(text);
  });
  return longer.finish();
}

Sequences drop_tokens(const Sequences& texts, double probability) {
  check(probability >= 0 && probability < 1, "token dropout must be at least 0 and under 1, not {}",
        probability);
  if (probability == 0) return texts;
  const Tensor random = rand({texts.values().size(0)});
  const auto* next = random.data<float>();
  Builder kept;
  for_each_text(texts, [&](Text text) {
    kept.start_sequence();
    for (const int64_t& id : text) {
      if (*next++ >= probability) kept.append({&id, 1});
    }
  });
  return kept.finish();
}

Dataset next_token_task(const Sequences& texts) {
  Builder inputs;
  Builder labels;
  for_each_text(texts, [&](Text text) {
    if (text.size() < 2) return;
    inputs.start_sequence();
    inputs.append(text.first(text.size() - 1));
    labels.start_sequence();
    labels.append(text.subspan(1));
  });
  return {inputs.finish(), labels.finish().values()};
}

}  // namespace wick::data
