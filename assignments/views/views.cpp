#include "views.h"

#include "assignments/kit/todo.h"

namespace wick::assignment {

Tensor diagonal(const Tensor& /*x*/, int64_t /*offset*/, int /*row_axis*/, int /*column_axis*/) {
  todo("diagonal");
}

Tensor windows_along(const Tensor& /*x*/, int /*axis*/, int64_t /*size*/, int64_t /*step*/) {
  todo("windows_along");
}

Tensor view(const Tensor& /*x*/, const Shape& /*shape*/) { todo("view"); }

}  // namespace wick::assignment
