#include "tensor/map.h"

#include <algorithm>
#include <optional>
#include <span>

#include "tensor/views.h"

namespace wick {
namespace {

/// The operands that a formula takes.
class Operands {
 public:
  Operands(Formula formula, const Tensor& a, const Tensor& b, const Tensor& c)
      : all_{&a, &b, &c}, count_(info(formula).arity) {
    const auto given = std::ranges::count_if(all_, &Tensor::defined);
    check(given == count_, "{}: takes {} defined tensors, not {}", info(formula).name, count_,
          given);
  }

  const Tensor* const* begin() const { return all_.data(); }
  const Tensor* const* end() const { return all_.data() + count_; }

 private:
  std::array<const Tensor*, 3> all_;
  int count_;
};

bool is_number(const Tensor& x) { return x.rank() == 0 && x.device() == Device::cpu; }

int category(DType dtype) { return is_floating(dtype) ? 2 : dtype != DType::boolean ? 1 : 0; }

// PyTorch's rule: a number, or a tensor with no axes, changes the dtype only if it is of a higher
// category. So bf16 * 2.5 stays bf16, while i64 * 2.5 becomes f32.
DType common_dtype(const Operands& operands) {
  DType of_arrays = DType::boolean;
  DType of_numbers = DType::boolean;
  for (const Tensor* x : operands) {
    DType& group = x->rank() > 0 ? of_arrays : of_numbers;
    group = promote(group, x->dtype());
  }
  return category(of_numbers) > category(of_arrays) ? of_numbers : of_arrays;
}

DType result_dtype(Formula formula, const Operands& operands) {
  if (info(formula).kind == kernels::Kind::comparison) return DType::boolean;
  const DType dtype = common_dtype(operands);
  return info(formula).kind == kernels::Kind::real && !is_floating(dtype) ? DType::f32 : dtype;
}

/// A walk over a shape: row by row, or with its axes in another order.
struct Walk {
  const Shape& shape;
  std::optional<Shape> order;
};

// How to walk `x` as if it had that shape. Axes that follow on in memory merge into one, so most
// tensors end up with a single axis and the kernel has no index arithmetic to do.
kernels::Layout layout_of(const Tensor& x, const Walk& walk) {
  const Shape& shape = walk.shape;
  kernels::Layout layout{.rank = 0};
  for (int i = 0; i < shape.rank(); ++i) {
    const int axis = walk.order ? static_cast<int>((*walk.order)[i]) : i;
    if (shape[axis] == 1) continue;
    const int own = axis - shape.rank() + x.rank();
    const int64_t stride = own < 0 || x.shape()[own] == 1 ? 0 : x.strides()[own];
    const bool merges = layout.rank > 0 && layout.strides[layout.rank - 1] == stride * shape[axis];
    if (!merges) layout.sizes[layout.rank++] = 1;
    layout.sizes[layout.rank - 1] *= shape[axis];
    layout.strides[layout.rank - 1] = stride;
  }
  return layout.rank > 0 ? layout : kernels::Layout{.strides = {1}};
}

kernels::MapInput input_of(const Tensor& x, const Walk& walk) {
  if (!is_number(x)) return {x.address(), x.dtype(), layout_of(x, walk)};
  return with_type(x.dtype(), [&]<class Stored>(Stored) {
    const Stored value = *static_cast<const Stored*>(x.address());
    return kernels::MapInput{.real = convert<float>(value), .integer = convert<int64_t>(value)};
  });
}

void launch(const Tensor& out, Formula formula, const Operands& operands) {
  const auto [name, arity, kind] = info(formula);
  const Walk walk{out.shape(), raw::memory_order(out)};
  const bool converts_to_floats = formula == Formula::identity && is_floating(out.dtype());
  kernels::Map job{formula,
                   out.numel(),
                   kind != kernels::Kind::real && !converts_to_floats,
                   out.mutable_address(),
                   out.dtype(),
                   layout_of(out, walk),
                   {}};
  kernels::MapInput* next = job.in;
  for (const Tensor* x : operands) {
    // A number travels with the launch, but its gradient could not travel back.
    if (!is_number(*x) || (x->requires_grad() && !NoGrad::is_active()))
      check_same_device(name, *x, out);
    job.on_integers &= !is_floating(x->dtype());
    // An f16 0.1 equals the number 0.1 only once that is rounded to f16 too.
    const bool rounds =
        kind == kernels::Kind::comparison && is_number(*x) && is_floating(common_dtype(operands));
    *next++ = input_of(rounds ? raw::to(*x, common_dtype(operands)) : *x, walk);
  }
  if (job.count > 0) kernels::map(out.device(), job);
}

// Reading an element and writing that same element is safe. Any other overlap is not: some
// elements would be read after they had been overwritten.
Tensor safe_to_read(const Tensor& x, const Tensor& target) {
  if (!x.defined() || !x.shares_storage(target)) return x;
  const bool same = x.offset() == target.offset() && x.shape() == target.shape() &&
                    x.strides() == target.strides();
  return same ? x : raw::clone(x);
}

// If all operands of the full size are permuted in the same way, so is the result. The kernel then
// reads and writes them all in the order of memory.
Tensor result_like(const Operands& operands, const Shape& shape, TensorOptions options) {
  Tensor out = Tensor::empty(shape, options);
  const Tensor* model = nullptr;
  for (const Tensor* x : operands) {
    if (x->shape() != shape) continue;
    if (model != nullptr ? x->strides() != model->strides() : !raw::memory_order(*x)) return out;
    model = x;
  }
  return model != nullptr ? out.as_strided(shape, model->strides(), 0) : out;
}

Tensor copy_to(Tensor out, const Tensor& x) {
  launch(out, Formula::identity, {Formula::identity, x, {}, {}});
  out.mark_computed_from(x, "copy");
  return out;
}

}  // namespace

void assign(const Tensor& target, const Operand& source) {
  raw::map_into(target, Formula::identity,
                is_number(source) ? Tensor(source) : raw::to(source, target.device()));
}

void operator+=(const Tensor& target, const Operand& other) {
  raw::map_into(target, Formula::add, target, other);
}
void operator-=(const Tensor& target, const Operand& other) {
  raw::map_into(target, Formula::subtract, target, other);
}
void operator*=(const Tensor& target, const Operand& other) {
  raw::map_into(target, Formula::multiply, target, other);
}

namespace raw {

Tensor map(Formula formula, const Operand& a, const Operand& b, const Operand& c) {
  const char* name = info(formula).name;
  const Operands operands(formula, a, b, c);
  Shape shape;
  Device device = Device::cpu;
  for (const Tensor* x : operands) {
    shape = broadcast_shapes(name, shape, x->shape());
    if (!is_number(*x)) device = x->device();
  }

  Tensor out = result_like(operands, shape, {result_dtype(formula, operands), device});
  launch(out, formula, operands);
  for (const Tensor* x : operands) out.mark_computed_from(*x, name);
  return out;
}

void map_into(const Tensor& target, Formula formula, const Operand& a, const Operand& b,
              const Operand& c) {
  const char* name = formula == Formula::identity ? "assign" : info(formula).name;
  const Operands operands(formula, a, b, c);
  for (const Tensor* x : operands) {
    check(broadcast_shapes(name, target.shape(), x->shape()) == target.shape(),
          "{}: an operand of shape {} does not fit into {}", name, x->shape(), target.shape());
    check(NoGrad::is_active() || !x->requires_grad(),
          "{}: writing in place would drop a gradient: compute a new tensor instead, or do it in a "
          "NoGrad scope",
          name);
  }
  const DType dtype = result_dtype(formula, operands);
  check(formula == Formula::identity || category(dtype) <= category(target.dtype()),
        "{}: a result of dtype {} does not fit into {}", name, dtype, target.dtype());
  for (int axis = 0; axis < target.rank(); ++axis) {
    check(target.strides()[axis] != 0 || target.shape()[axis] <= 1,
          "{}: cannot write to an expanded tensor, whose elements share memory: clone it first",
          name);
  }
  launch(target, formula,
         {formula, safe_to_read(a, target), safe_to_read(b, target), safe_to_read(c, target)});
}

Tensor clone(const Tensor& x) { return copy_to(Tensor::empty(x.shape(), x.options()), x); }

Tensor contiguous(const Tensor& x) { return x.is_contiguous() ? x : clone(x); }

Tensor to(const Tensor& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  return copy_to(result_like({Formula::identity, x, {}, {}}, x.shape(), {dtype, x.device()}), x);
}

Tensor to(const Tensor& x, Device device) {
  if (x.device() == device) return x;
  const Tensor source = contiguous(x);
  Tensor out = Tensor::empty(x.shape(), {x.dtype(), device});
  kernels::copy_bytes(device, out.mutable_address(), x.device(), source.address(), x.bytes());
  if (x.device() == Device::cpu) out.keep_host_copy(source.address());
  out.mark_computed_from(x, "to");
  return out;
}

}  // namespace raw
}  // namespace wick
