#include "autograd/ops/rotary.h"

#include "autograd/graph.h"
#include "kernels/rotary/rotary.h"
#include "tensor/floats.h"
#include "tensor/map.h"

namespace wick {
namespace {

Tensor turn(const Tensor& x, const Tensor& positions, RotaryOptions options, float direction) {
  Tensor out = raw::clone(x.detach());
  if (out.numel() == 0 || options.turned == 0) return out;
  kernels::rotary(x.device(), {{mutable_floats_of(out), out.size(1)},
                               positions.data<int64_t>(),
                               out.size(0),
                               options.heads,
                               options.head_size,
                               options.turned / 2,
                               options.adjacent_pairs,
                               static_cast<float>(options.base),
                               direction});
  return out;
}

}  // namespace

Tensor rotary(const Tensor& x, const Tensor& positions, RotaryOptions options) {
  check(options.turned >= 0 && options.turned % 2 == 0 && options.turned <= options.head_size,
        "rotary: a head of {} features cannot turn {} of them in pairs", options.head_size,
        options.turned);
  check(x.rank() == 2 && options.heads > 0 && options.heads * options.head_size <= x.size(1),
        "rotary: rows of {} do not hold {} heads of {}", x.shape(), options.heads,
        options.head_size);
  check(positions.shape() == Shape{x.size(0)},
        "rotary: {} tokens cannot have positions of shape {}", x.size(0), positions.shape());
  check(options.base > 0, "rotary: the base must be positive, not {}", options.base);
  check_f32_or_bf16("rotary", "input", x);
  check_dtype("rotary", "positions", positions, DType::i64);
  check_same_device("rotary", x, positions);

  // The transpose of a turn is the turn back.
  const Tensor places = raw::contiguous(positions);
  return record("rotary", turn(x, places, options, 1),
                wrt(x, [options, places = save(places)](const Tensor& grad) {
                  return turn(grad, *places, options, -1);
                }));
}

}  // namespace wick
