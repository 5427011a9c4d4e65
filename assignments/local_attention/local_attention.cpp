#include "local_attention.h"

#include <cmath>

#include "assignments/kit/todo.h"
#include "autograd/ops.h"

namespace wick::assignment {

Tensor alibi_slopes(int64_t /*heads*/) { todo("alibi_slopes"); }

Tensor local_bias(const Tensor& /*slopes*/, int64_t /*length*/, int64_t /*window*/) {
  todo("local_bias");
}

Tensor masked_attention(const Tensor& /*q*/, const Tensor& /*k*/, const Tensor& /*v*/,
                        const Tensor& /*slopes*/, int64_t /*window*/) {
  todo("masked_attention");
}

Tensor blocked_attention(const Tensor& /*q*/, const Tensor& /*k*/, const Tensor& /*v*/,
                         const Tensor& /*slopes*/, int64_t /*window*/) {
  todo("blocked_attention");
}

}  // namespace wick::assignment
