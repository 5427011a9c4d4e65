#include "tensor/create.h"

#include <numeric>

#include "tensor/map.h"

namespace wick {

Tensor full(const Shape& shape, double value, TensorOptions options) {
  Tensor result = Tensor::empty(shape, options);
  const bool integral = !is_floating(options.dtype) && options.dtype != DType::boolean;
  assign(result, integral ? Operand(convert<int64_t>(value)) : Operand(value));
  return result;
}

Tensor zeros(const Shape& shape, TensorOptions options) { return full(shape, 0, options); }
Tensor ones(const Shape& shape, TensorOptions options) { return full(shape, 1, options); }
Tensor zeros_like(const Tensor& x) { return zeros(x.shape(), x.options()); }
Tensor ones_like(const Tensor& x) { return ones(x.shape(), x.options()); }

Tensor arange(int64_t count, TensorOptions options) {
  const Tensor values = Tensor::empty({count}, {DType::i64});
  auto* first = values.mutable_data<int64_t>();
  std::iota(first, first + count, int64_t{0});
  return raw::to(raw::to(values, options.dtype), options.device);
}

Tensor linspace(double first, double last, int64_t count, TensorOptions options) {
  const Tensor values = Tensor::empty({count});
  const double step = count > 1 ? (last - first) / static_cast<double>(count - 1) : 0;
  auto* out = values.mutable_data<float>();
  for (int64_t i = 0; i < count; ++i)
    out[i] = static_cast<float>(first + step * static_cast<double>(i));
  return raw::to(raw::to(values, options.dtype), options.device);
}

Tensor from_host(const void* values, int64_t count, const Shape& shape, TensorOptions options) {
  check(count == shape.numel(), "tensor: {} values do not fill the shape {}", count, shape);
  Tensor result = Tensor::empty(shape, options);
  kernels::copy_bytes(options.device, result.mutable_address(), Device::cpu, values,
                      result.bytes());
  result.keep_host_copy(values);
  return result;
}

Tensor Tensor::on_host() const {
  const auto& copy = impl().storage->host_copy;
  return raw::contiguous(copy != nullptr
                             ? Tensor({copy, dtype(), shape(), strides(), offset(), numel()})
                             : raw::to(detach(), Device::cpu));
}

template <class T>
std::vector<T> Tensor::to_vector() const {
  const Tensor host = on_host();
  std::vector<T> values(numel());
  with_type(dtype(), [&]<class Stored>(Stored) {
    const auto* stored = host.data<Stored>();
    for (size_t i = 0; i < values.size(); ++i) values[i] = convert<T>(stored[i]);
  });
  return values;
}

template std::vector<float> Tensor::to_vector() const;
template std::vector<double> Tensor::to_vector() const;
template std::vector<int64_t> Tensor::to_vector() const;
template std::vector<int> Tensor::to_vector() const;
template std::vector<uint8_t> Tensor::to_vector() const;

}  // namespace wick
