#include "block_mask.h"

#include "assignments/kit/todo.h"
#include "autograd/ops.h"
#include "kernels/runtime/portable.h"

namespace wick::assignment {

Tensor block_scores(const Tensor& /*weight*/, BlockSize /*block*/) { todo("block_scores"); }

std::vector<Tensor> mask_blocks(const std::vector<MaskedWeight>& /*matrices*/,
                                nn::prune::Amount /*amount*/, BlockSize /*block*/) {
  todo("mask_blocks");
}

void prune_blocks(nn::Module& /*model*/, nn::prune::Amount /*amount*/, BlockSize /*block*/,
                  Ranking /*ranking*/, const nn::prune::Layers& /*layers*/) {
  todo("prune_blocks");
}

BlockSparse pack_blocks(const Tensor& /*weight*/, BlockSize /*block*/) { todo("pack_blocks"); }

Tensor block_linear(const Tensor& /*x*/, const BlockSparse& /*weight*/) { todo("block_linear"); }

}  // namespace wick::assignment
