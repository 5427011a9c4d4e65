#include "nn/models/transformer.h"

#include "autograd/ops.h"
#include "nn/sequential.h"

namespace wick::nn {

Sequences pack(const Tensor& x) {
  return {flatten(x, 0, 1), std::vector<int64_t>(x.size(0), x.size(1))};
}

Tensor SequenceLayer::forward(const Tensor& x) {
  check(x.rank() == 3, "this layer takes Sequences or [batch, length, width], not {}", x.shape());
  return reshape(forward_packed(pack(x)), x.shape());
}

void Transformer::add_blocks(int64_t count,
                             const std::function<std::unique_ptr<Block>()>& make_block,
                             std::unique_ptr<Module> norm) {
  check(count >= 0, "a Transformer cannot have {} layers", count);
  Sequential list;
  for (int64_t i = 0; i < count; ++i) {
    std::unique_ptr<Block> block = make_block();
    blocks_.push_back(block.get());
    list.add(std::move(block));
  }
  add_module("blocks", std::move(list));
  norm_ = &add_module("norm", std::move(norm));
}

Tensor Transformer::features(const Sequences& ids, std::vector<KeyValueCache>* caches) {
  if (caches != nullptr) caches->resize(blocks_.size());
  Tensor x = embed(ids, caches == nullptr ? 0 : caches->front().length);
  for (size_t i = 0; i < blocks_.size(); ++i)
    x = blocks_[i]->run(ids.with(x), caches == nullptr ? nullptr : &(*caches)[i]);
  return (*norm_)(x);
}

Sequences Transformer::pack_ids(const Tensor& ids) {
  check(ids.rank() == 2, "a Transformer takes Sequences or ids of shape [batch, length], not {}",
        ids.shape());
  return pack(ids);
}

Tensor LanguageModel::forward(const Tensor& ids) {
  const Tensor packed = forward_packed(pack_ids(ids));
  return reshape(packed, {ids.size(0), ids.size(1), packed.size(1)});
}

Tensor LanguageModel::next_logits(const Tensor& ids, std::vector<KeyValueCache>& caches) {
  check(ids.rank() == 1 && ids.numel() > 0, "next_logits: takes ids of shape [length], not {}",
        ids.shape());
  const NoGrad no_grad;
  return logits(select(features({ids, {ids.size(0)}}, &caches), 0, -1));
}

}  // namespace wick::nn
