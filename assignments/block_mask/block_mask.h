#pragma once

#include <vector>

#include "nn/prune/prune.h"

// All tensors here are f32 on the CPU, need not be contiguous, and have no axis of size 0. No
// function changes a tensor that it is given, and gradients need not flow through any.
//
// To refuse is to throw a wick::Error, as `check` does. Every function that takes a BlockSize
// refuses a side below 1, a weight that does not have two axes, and a weight with a NaN or an
// infinity in it, even under a mask.
namespace wick::assignment {

struct BlockSize {
  int64_t rows, columns;
};

/// The mean magnitude of each block: [blocks down, blocks across].
Tensor block_scores(const Tensor& weight, BlockSize block);

struct MaskedWeight {
  Tensor weight;  ///< need not be zero where it is masked
  Tensor mask;    ///< ones and zeros
};

/// A new mask for each matrix, in which `amount` of all their living blocks have become zeros. The
/// lowest scores of weight * mask go first, and among equals the block with more places, then that
/// of the earlier matrix, then the first row by row.
///
/// Refuses a mask that does not have its weight's shape, and what `amount.of` refuses. It may trust
/// that a mask holds only ones and zeros.
std::vector<Tensor> mask_blocks(const std::vector<MaskedWeight>& matrices, nn::prune::Amount amount,
                                BlockSize block);

enum class Ranking {
  per_layer,  ///< each layer loses `amount` of its own living blocks
  global,     ///< the layers compete, in the model's order
};

/// Makes each of the `layers` a MaskedLinear, if it is none yet, and masks blocks as `mask_blocks`
/// does. No names means all Linear layers, and no Conv2d. The parameters keep their values, and an
/// optimizer that has them goes on working. If anything is refused, the model is left as it was.
void prune_blocks(nn::Module& model, nn::prune::Amount amount, BlockSize block, Ranking ranking,
                  const nn::prune::Layers& layers = {});

/// A matrix as the list of its blocks that are not all zero, row by row.
struct BlockSparse {
  Shape shape;  ///< of the matrix: [outputs, inputs]
  BlockSize block;
  std::vector<int64_t> starts;   ///< [blocks down + 1]: how many are stored before each block row
  std::vector<int64_t> columns;  ///< [stored], counted in blocks
  std::vector<float> values;     ///< [stored, block.rows, block.columns], with 0 past the edges
};

BlockSparse pack_blocks(const Tensor& weight, BlockSize block);

/// x weight': [batch, inputs] to [batch, outputs]. It visits only the stored blocks, and never
/// builds the dense matrix. It may trust `weight`, but refuses an `x` of any other shape.
Tensor block_linear(const Tensor& x, const BlockSparse& weight);

}  // namespace wick::assignment
