#include "autograd/finite.h"

#include <cmath>

#include "autograd/ops.h"

namespace wick {

// Zero times a finite number is zero, and times anything else NaN.
bool is_finite(const Tensor& x) { return !std::isnan(sum(x.detach() * 0).item()); }

void CheckFinite::see(Pass pass, std::string_view op, const Tensor& result) {
  if (pass == Pass::other || is_finite(result)) return;
  fail("{} ({}) was the first op to give values that are not finite, in a tensor of shape {}", op,
       to_string(pass), result.shape());
}

}  // namespace wick
