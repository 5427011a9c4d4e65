#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tensor/tensor.h"

namespace wick::bench {

/// What an op can be given. All are f32 unless it says otherwise.
struct OpInputs {
  Tensor x, y;     ///< [rows, columns], in 0.5 to 1.5. `y` may be a row or a column, to broadcast
  Tensor row;      ///< [columns]
  Tensor weight;   ///< [67, columns]
  Tensor mask;     ///< bool, like `x`
  Tensor picks;    ///< i64 below `columns`, like `x`
  Tensor ids;      ///< i64 [rows], below `rows` and `columns`
  Tensor images;   ///< [batch, 12, height, width]
  Tensor filters;  ///< [20, 12, 3, 3]
  Tensor qkv;      ///< [batch, length, 3 * 96]
};

struct Op {
  std::string name;
  std::function<Tensor(const OpInputs&)> call;
  std::string pytorch;  ///< the same as a Python expression, with `F` for `torch.nn.functional`
};

/// Every public op.
std::vector<Op> all_ops();

}  // namespace wick::bench
