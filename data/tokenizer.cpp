#include "data/tokenizer.h"

#include "kernels/runtime/cpu/parallel.h"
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

}  // namespace wick::data
