#include "tests/autograd/reference.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

namespace wick::reference {
namespace {

size_t position(const Shape& shape, const Index& index) {
  size_t flat = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    flat = flat * shape[axis] + (shape[axis] == 1 ? 0 : index[index.rank() - shape.rank() + axis]);
  }
  return flat;
}

Shape common_shape(Shape a, Shape b) {
  while (a.rank() < b.rank()) a = a.inserting(0, 1);
  while (b.rank() < a.rank()) b = b.inserting(0, 1);
  for (int axis = 0; axis < a.rank(); ++axis) a[axis] = a[axis] == 1 ? b[axis] : a[axis];
  return a;
}

double log_sum_exp(const std::vector<double>& values) {
  double total = 0;
  for (const double value : values) total += std::exp(value);
  return std::log(total);
}

}  // namespace

double Array::operator[](const Index& index) const { return values[position(shape, index)]; }

Array generate(const Shape& shape, const std::function<double(const Index&)>& element) {
  Array result{shape, std::vector<double>(shape.numel())};
  for (size_t flat = 0; flat < result.values.size(); ++flat) {
    Index index = shape;
    auto rest = static_cast<int64_t>(flat);
    for (int axis = shape.rank() - 1; axis >= 0; rest /= shape[axis--])
      index[axis] = rest % shape[axis];
    result.values[flat] = element(index);
  }
  return result;
}

Array elementwise(const std::vector<Array>& in,
                  const std::function<double(double, double, double)>& formula) {
  Shape shape;
  for (const Array& x : in) shape = common_shape(shape, x.shape);
  return generate(shape, [&](const Index& i) {
    return formula(in[0][i], in.size() > 1 ? in[1][i] : 0, in.size() > 2 ? in[2][i] : 0);
  });
}

Array reduce(const Array& x, const std::vector<int>& axes, bool keepdim,
             const std::function<double(const std::vector<double>&)>& fold) {
  Shape kept;
  Array result;
  for (int axis = 0; axis < x.shape.rank(); ++axis) {
    const bool reduced = axes.empty() || std::count(axes.begin(), axes.end(), axis) > 0;
    kept.push_back(reduced ? 1 : x.shape[axis]);
    if (!reduced || keepdim) result.shape.push_back(kept[axis]);
  }
  std::vector<std::vector<double>> groups(kept.numel());
  generate(x.shape, [&](const Index& i) { return groups[position(kept, i)].emplace_back(x[i]); });
  for (const auto& group : groups) result.values.push_back(fold(group));
  return result;
}

Array transposed(const Array& matrices) {
  const int last = matrices.shape.rank() - 1;
  const auto swapped = [&](const Shape& s) {
    return s.with(last, s[last - 1]).with(last - 1, s[last]);
  };
  return generate(swapped(matrices.shape), [&](const Index& i) { return matrices[swapped(i)]; });
}

Array matmul(const Array& a, const Array& b) {
  if (a.shape.rank() == 1) {
    const Array row = matmul({a.shape.inserting(0, 1), a.values}, b);
    return {row.shape.without(row.shape.rank() - (b.shape.rank() == 1 ? 1 : 2)), row.values};
  }
  if (b.shape.rank() == 1) {
    const Array column = matmul(a, {b.shape.inserting(1, 1), b.values});
    return {column.shape.without(column.shape.rank() - 1), column.values};
  }
  const int64_t depth = a.shape[a.shape.rank() - 1];
  const int64_t columns = b.shape[b.shape.rank() - 1];
  const Shape shape =
      common_shape(a.shape.with(a.shape.rank() - 1, 1), b.shape.with(b.shape.rank() - 2, 1));
  return generate(shape, [&](const Index& i) {
    const size_t row = position(a.shape, i.with(i.rank() - 1, 0));
    const size_t column = position(b.shape, i.with(i.rank() - 2, 0));
    double total = 0;
    for (int64_t k = 0; k < depth; ++k) total += a.values[row + k] * b.values[column + k * columns];
    return total;
  });
}

Array log_softmax(const Array& x, int axis) {
  return elementwise({x, reduce(x, {axis}, true, log_sum_exp)},
                     [](double a, double b, double) { return a - b; });
}

Array cross_entropy(const Array& logits, const Array& labels, double smoothing, int64_t ignored) {
  const int64_t classes = logits.shape[logits.shape.rank() - 1];
  const Array log_p = log_softmax(logits, logits.shape.rank() - 1);
  std::vector<double> losses;
  for (size_t row = 0; row < labels.values.size(); ++row) {
    const auto label = static_cast<int64_t>(labels.values[row]);
    if (label == ignored) continue;
    double& loss = losses.emplace_back(0);
    for (int64_t c = 0; c < classes; ++c) {
      loss -= ((c == label ? 1 - smoothing : 0) + smoothing / static_cast<double>(classes)) *
              log_p.values[row * classes + c];
    }
  }
  return {{}, {mean(losses)}};
}

Array layer_norm(const Array& x, const Array& weight, const Array& bias) {
  const std::vector<int> last = {x.shape.rank() - 1};
  const Array means = reduce(x, last, true, mean);
  const Array squares = reduce(x, last, true, squared_deviations);
  const auto width = static_cast<double>(weight.values.size());
  return generate(x.shape, [&](const Index& i) {
    return weight[i] * (x[i] - means[i]) / std::sqrt(squares[i] / width + 1e-5) + bias[i];
  });
}

Array rms_norm(const Array& x, const Array& weight) {
  const Array squares = elementwise({x}, [](double a, double, double) { return a * a; });
  const Array means = reduce(squares, {x.shape.rank() - 1}, true, mean);
  return generate(x.shape,
                  [&](const Index& i) { return weight[i] * x[i] / std::sqrt(means[i] + 1e-5); });
}

Array rotary(const Array& x, int64_t turned, bool adjacent_pairs) {
  Array out = x;
  for (int64_t token = 0; token < x.shape[0]; ++token) {
    for (int64_t head = 0; head < 2; ++head) {
      for (int64_t i = 0; i < turned / 2; ++i) {
        double* features = &out.values[token * x.shape[1] + head * 8];
        double& real = features[adjacent_pairs ? 2 * i : i];
        double& imaginary = features[adjacent_pairs ? 2 * i + 1 : i + turned / 2];
        const double speed =
            std::pow(10'000, -static_cast<double>(2 * i) / static_cast<double>(turned));
        const std::complex<double> point =
            std::complex(real, imaginary) *
            std::polar(1.0, static_cast<double>(3 + 10 * token) * speed);
        real = point.real();
        imaginary = point.imag();
      }
    }
  }
  return out;
}

Array attention(const Array& qkv, const std::vector<int64_t>& lengths, int64_t heads,
                int64_t kv_heads, bool causal) {
  const int64_t size = qkv.shape[1] / (heads + 2 * kv_heads);
  const auto at = [&](int64_t token, int64_t vector, int64_t d) {
    return qkv.values[token * qkv.shape[1] + vector * size + d];
  };
  Array out{{qkv.shape[0], heads * size}, {}};
  int64_t first = 0;
  for (const int64_t length : lengths) {
    for (int64_t query = first; query < first + length; ++query) {
      for (int64_t head = 0; head < heads; ++head) {
        const int64_t key = heads + head / (heads / kv_heads);
        std::vector<double> weights(causal ? query - first + 1 : length);
        for (int64_t j = 0; j < std::ssize(weights); ++j) {
          for (int64_t d = 0; d < size; ++d)
            weights[j] += at(query, head, d) * at(first + j, key, d);
          weights[j] = std::exp(weights[j] / std::sqrt(size));
        }
        const double total = sum(weights);
        for (int64_t d = 0; d < size; ++d) {
          double& result = out.values.emplace_back(0);
          for (int64_t j = 0; j < std::ssize(weights); ++j)
            result += weights[j] / total * at(first + j, key + kv_heads, d);
        }
      }
    }
    first += length;
  }
  return out;
}

double sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double mean(const std::vector<double>& values) {
  return sum(values) / static_cast<double>(values.size());
}

double squared_deviations(const std::vector<double>& values) {
  const double centre = mean(values);
  double total = 0;
  for (const double value : values) total += (value - centre) * (value - centre);
  return total;
}

double gelu_tanh(double x) {
  return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
}

double gelu(double x) { return x * (1 + std::erf(x / std::sqrt(2.0))) / 2; }

}  // namespace wick::reference
