#pragma once

#include <functional>
#include <vector>

#include "tensor/shape.h"

// The ops again, as plain loops in double precision that share no arithmetic with the library.
namespace wick::reference {

using Index = Shape;

struct Array {
  Shape shape;
  std::vector<double> values;

  /// Broadcasts: surplus axes in front, and positions on an axis of size 1, are ignored.
  double operator[](const Index& index) const;
};

Array generate(const Shape& shape, const std::function<double(const Index&)>& element);

/// Of up to three arrays that broadcast. Absent ones count as 0.
Array elementwise(const std::vector<Array>& in,
                  const std::function<double(double, double, double)>& formula);

/// `fold` gets the elements along `axes`, in order, for each element of the result.
Array reduce(const Array& x, const std::vector<int>& axes, bool keepdim,
             const std::function<double(const std::vector<double>&)>& fold);

Array transposed(const Array& matrices);
Array matmul(const Array& a, const Array& b);
Array log_softmax(const Array& x, int axis);
Array cross_entropy(const Array& logits, const Array& labels, double smoothing, int64_t ignored);
Array layer_norm(const Array& x, const Array& weight, const Array& bias);
Array rms_norm(const Array& x, const Array& weight);

/// Two heads of 8 features, of which `turned` turn, at the positions 3, 13, 23, ...
Array rotary(const Array& x, int64_t turned, bool adjacent_pairs);
Array attention(const Array& qkv, const std::vector<int64_t>& lengths, int64_t heads,
                int64_t kv_heads, bool causal);

double sum(const std::vector<double>& values);
double mean(const std::vector<double>& values);
double squared_deviations(const std::vector<double>& values);
double gelu(double x);
double gelu_tanh(double x);

}  // namespace wick::reference
