// Every op, once. op_table_test.cpp checks each row's values and gradients on every device.
#include "tests/autograd/op_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "autograd/ops.h"

namespace wick::test {
namespace {

namespace ref = reference;
using ref::Array;
using ref::Index;
using Table = std::vector<OpCase>;
using Trials = std::vector<std::vector<Shape>>;
using Values = std::vector<double>;

constexpr Domain kPositive{0.25, 3};
constexpr Domain kTruth{0, 2, DType::boolean};
constexpr Domain kIntegers{-5, 5, DType::i64};

constexpr Domain indices_below(double limit) { return {0, limit, DType::i64}; }

// The last trial of most lists is large enough for several threads and several blocks.
const Trials kOne = {{{}}, {{0}}, {{1}}, {{3, 0, 2}}, {{7}}, {{3, 5, 2}}, {{67, 251}}};
const Trials kTwo = {{{}, {}},           {{0, 3}, {1, 3}},    {{1}, {1}},
                     {{7}, {}},          {{5, 1, 3}, {4, 1}}, {{67, 251}, {251}},
                     {{3, 1100}, {3, 1}}};
const Trials kThree = {
    {{}, {}, {}}, {{0}, {0}, {1}}, {{3, 1}, {3, 5}, {5}}, {{19, 33}, {19, 33}, {19, 33}}};
const Trials kCubes = {{{1, 1, 1}}, {{3, 5, 7}}, {{2, 300, 33}}, {{2, 2, 4500}}};

Trials with_empty(Trials trials) {
  trials.push_back({{0, 2, 3}});
  trials.push_back({{2, 0, 3}});
  return trials;
}

OpCase unary(const char* name, Tensor (*op)(const Tensor&), double (*formula)(double),
             Domain domain = {}) {
  return {name,
          [=](const Tensors& x) { return op(x[0]); },
          [=](const Arrays& x) {
            return ref::elementwise(x, [=](double a, double, double) { return formula(a); });
          },
          kOne,
          {domain}};
}

OpCase binary(const char* name, Tensor (*op)(const Operand&, const Operand&),
              const std::function<double(double, double)>& formula, Domain domain = {}) {
  return {name,
          [=](const Tensors& x) { return op(x[0], x[1]); },
          [=](const Arrays& x) {
            return ref::elementwise(x, [=](double a, double b, double) { return formula(a, b); });
          },
          kTwo,
          {domain, domain}};
}

Table elementwise_ops() {
  Table table = {
      unary("negate", operator-, [](double x) { return -x; }),
      unary("abs", abs, std::abs),
      unary("abs of integers", abs, std::abs, kIntegers),
      unary("square", square, [](double x) { return x * x; }),
      unary("sqrt", sqrt, std::sqrt, kPositive),
      unary(
          "rsqrt", rsqrt, [](double x) { return 1 / std::sqrt(x); }, kPositive),
      unary(
          "reciprocal", reciprocal, [](double x) { return 1 / x; }, kPositive),
      unary("exp", exp, std::exp),
      unary("log", log, std::log, kPositive),
      unary("sin", sin, std::sin, {-20, 20}),
      unary("cos", cos, std::cos, {-20, 20}),
      unary("erf", erf, std::erf, {-5, 5}),
      unary("sign", sign, [](double x) { return x > 0   ? 1.0
                                                : x < 0 ? -1.0
                                                        : 0.0; }),
      unary("round", round, std::rint),
      unary("floor", floor, std::floor),
      unary("ceil", ceil, std::ceil),
      unary("tanh", tanh, std::tanh, {-6, 6}),
      unary("sigmoid", sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }, {-12, 12}),
      unary("relu", relu, [](double x) { return std::max(x, 0.0); }),
      unary("gelu", gelu, ref::gelu, {-8, 8}),
      unary("gelu_tanh", gelu_tanh, ref::gelu_tanh, {-12, 12}),
      binary(
          "swiglu", [](const Operand& a, const Operand& b) { return swiglu(a, b); },
          [](double gate, double value) { return value * gate / (1 + std::exp(-gate)); }, Domain()),
      unary("silu", silu, [](double x) { return x / (1 + std::exp(-x)); }),
      unary(
          "logical_not", logical_not, [](double x) { return 1 - x; }, kTruth),
      unary(
          "numbers", [](const Tensor& x) { return 3 - x * 0.5 + 1 / (x + 4); },
          [](double x) { return 3 - x * 0.5 + 1 / (x + 4); }),
      unary("clone", clone, [](double x) { return x; }),
      unary("to i32", [](const Tensor& x) { return to(x, DType::i32); }, std::trunc, {-300, 300}),
      binary("divide", divide, std::divides(), kPositive),
      binary(
          "pow", pow, [](double a, double b) { return std::pow(a, b); }, kPositive),
      binary(
          "logical_and", [](const Operand& a, const Operand& b) { return logical_and(a, b); },
          std::logical_and(), kIntegers),
      binary(
          "logical_or", [](const Operand& a, const Operand& b) { return logical_or(a, b); },
          std::logical_or(), kTruth),
      {"where",
       [](const Tensors& x) { return where(x[0], x[1], x[2]); },
       [](const Arrays& x) {
         return ref::elementwise(
             x, [](double holds, double a, double b) { return holds != 0 ? a : b; });
       },
       kThree,
       {kTruth}},
      {"clamp", [](const Tensors& x) { return clamp(x[0], x[1], x[2]); },
       [](const Arrays& x) {
         return ref::elementwise(
             x, [](double a, double low, double high) { return std::min(std::max(a, low), high); });
       },
       kThree},
  };
  for (const Domain domain : {Domain(), kIntegers}) {
    table.insert(
        table.end(),
        {binary("add", add, std::plus(), domain),
         binary("subtract", subtract, std::minus(), domain),
         binary("multiply", multiply, std::multiplies(), domain),
         binary(
             "maximum", maximum, [](double a, double b) { return std::max(a, b); }, domain),
         binary(
             "minimum", minimum, [](double a, double b) { return std::min(a, b); }, domain),
         binary("==", operator==, std::equal_to(), domain),
         binary("!=", operator!=, std::not_equal_to(), domain),
         binary("<", operator<, std::less(), domain),
         binary("<=", operator<=, std::less_equal(), domain),
         binary(">", operator>, std::greater(), domain),
         binary(">=", operator>=, std::greater_equal(), domain)});
  }
  return table;
}

Table reductions() {
  const auto largest = [](const Values& v) { return std::ranges::max(v); };
  const auto smallest = [](const Values& v) { return std::ranges::min(v); };
  const auto variance = [](const Values& v) {
    return ref::squared_deviations(v) / (static_cast<double>(v.size()) - 1);
  };
  Table table;
  const std::vector<std::pair<Axes, std::vector<int>>> choices = {
      {{}, {}}, {1, {1}}, {-1, {2}}, {{0, 2}, {0, 2}}};
  for (const auto& choice : choices) {
    const Axes axes = choice.first;
    const bool keep = choice.second.size() == 1;
    const auto add_row = [&](const char* name, Tensor (*op)(const Tensor&, const Axes&, bool),
                             const auto& fold, const Trials& trials, Domain domain = {}) {
      table.push_back(
          {name,
           [=](const Tensors& x) { return op(x[0], axes, keep); },
           [=](const Arrays& x) { return ref::reduce(x[0], choice.second, keep, fold); },
           trials,
           {domain}});
    };
    add_row("sum", sum, &ref::sum, with_empty(kCubes));
    add_row("sum of bool", sum, &ref::sum, with_empty(kCubes), kTruth);
    add_row("mean", mean, &ref::mean, kCubes);
    add_row("var", [](const Tensor& x, const Axes& a, bool k) { return var(x, a, k); }, variance,
            {{{3, 5, 7}}});
    add_row("amax", amax, largest, kCubes);
    add_row("amin", amin, smallest, kCubes);
    add_row("amax of integers", amax, largest, kCubes, kIntegers);
  }
  for (const int axis : {0, 1, 2}) {
    const auto first_largest = [](const Values& v) {
      return std::ranges::max_element(v) - v.begin();
    };
    const auto first_smallest = [](const Values& v) {
      return std::ranges::min_element(v) - v.begin();
    };
    const Trials trials = {{{1, 1, 1}}, {{3, 5, 7}}, {{2, 70, 41}}};
    table.insert(
        table.end(),
        {{"argmax", [=](const Tensors& x) { return argmax(x[0], axis); },
          [=](const Arrays& x) { return ref::reduce(x[0], {axis}, false, first_largest); }, trials},
         {"argmin with ties",
          [=](const Tensors& x) { return argmin(x[0], axis, true); },
          [=](const Arrays& x) { return ref::reduce(x[0], {axis}, true, first_smallest); },
          trials,
          {kIntegers}},
         {"log_softmax",
          [=](const Tensors& x) { return log_softmax(x[0], axis); },
          [=](const Arrays& x) { return ref::log_softmax(x[0], axis); },
          with_empty(trials),
          {{-9, 9}}},
         {"softmax",
          [=](const Tensors& x) { return softmax(x[0], axis); },
          [=](const Arrays& x) {
            return ref::elementwise({ref::log_softmax(x[0], axis)},
                                    [](double a, double, double) { return std::exp(a); });
          },
          with_empty(trials),
          {{-9, 9}}}});
  }
  return table;
}

/// An op on one tensor [3, 4, 5] whose result has `shape`, and takes each element from `source`.
OpCase moving(const char* name, Tensor (*op)(const Tensor&), const Shape& shape,
              Index (*source)(const Index&)) {
  return {name,
          [=](const Tensors& x) { return op(x[0]); },
          [=](const Arrays& x) {
            return ref::generate(shape, [&](const Index& i) { return x[0][source(i)]; });
          },
          {{{3, 4, 5}}}};
}

Table shape_ops() {
  using X = const Tensor&;
  using I = const Index&;
  const auto picked = [](const Array& indices, I i) { return static_cast<int64_t>(indices[i]); };
  return {
      moving(
          "reshape",
          [](X x) {
            return reshape(x, {6, -1});
          },
          {6, 10},
          [](I i) {
            return Index{i[0] / 2, i[0] % 2 * 2 + i[1] / 5, i[1] % 5};
          }),
      moving(
          "flatten", [](X x) { return flatten(x, 1); }, {3, 20},
          [](I i) {
            return Index{i[0], i[1] / 5, i[1] % 5};
          }),
      moving(
          "permute",
          [](X x) {
            return permute(x, {-1, 0, 1});
          },
          {5, 3, 4},
          [](I i) {
            return Index{i[1], i[2], i[0]};
          }),
      moving(
          "transpose", [](X x) { return contiguous(transpose(x, 0, 2)); }, {5, 4, 3},
          [](I i) {
            return Index{i[2], i[1], i[0]};
          }),
      moving(
          "slice", [](X x) { return slice(x, 2, -4, kEnd, 2); }, {3, 4, 2},
          [](I i) { return i.with(2, 1 + 2 * i[2]); }),
      moving(
          "empty slice", [](X x) { return slice(x, 1, 3, 2); }, {3, 0, 5}, [](I i) { return i; }),
      moving(
          "select", [](X x) { return select(x, 1, -1); }, {3, 5},
          [](I i) { return i.inserting(1, 3); }),
      moving(
          "split", [](X x) { return split(x, 2, 2).back(); }, {3, 4, 1},
          [](I i) { return i.with(2, 4); }),
      moving(
          "expand",
          [](X x) {
            return expand(unsqueeze(x, 1), {2, 3, 6, 4, 5});
          },
          {2, 3, 6, 4, 5},
          [](I i) {
            return Index{i[1], i[3], i[4]};
          }),
      moving(
          "stack",
          [](X x) {
            return stack({select(x, 0, 2), select(x, 0, 0)}, -1);
          },
          {4, 5, 2},
          [](I i) {
            return Index{2 - 2 * i[2], i[0], i[1]};
          }),
      {"cat",
       [](const Tensors& x) { return cat(x, 1); },
       [](const Arrays& x) {
         const int64_t first = x[0].shape[1];
         return ref::generate(x[0].shape.with(1, first + x[1].shape[1]), [&](I i) {
           return i[1] < first ? x[0][i] : x[1][i.with(1, i[1] - first)];
         });
       },
       {{{1, 1}, {1, 1}}, {{2, 0}, {2, 3}}, {{3, 2, 5}, {3, 7, 5}}}},
      {"gather",
       [](const Tensors& x) { return gather(x[1], 1, x[0]); },
       [=](const Arrays& x) {
         return ref::generate(x[0].shape, [&](I i) { return x[1][i.with(1, picked(x[0], i))]; });
       },
       {{{2, 0}, {2, 4}}, {{3, 1}, {3, 4}}, {{2, 9, 3}, {3, 4, 5}}, {{3, 101, 67}, {3, 4, 67}}},
       {indices_below(4)}},
      {"index_select",
       [](const Tensors& x) { return index_select(x[1], 1, x[0]); },
       [=](const Arrays& x) {
         return ref::generate(x[1].shape.with(1, x[0].shape[0]),
                              [&](I i) { return x[1][i.with(1, picked(x[0], {i[1]}))]; });
       },
       {{{0}, {2, 4}}, {{1}, {1, 4}}, {{9}, {3, 4, 5}}},
       {indices_below(4)}},
      {"embedding",
       [](const Tensors& x) { return embedding(x[0], x[1]); },
       [=](const Arrays& x) {
         return ref::generate(x[0].shape.inserting(2, x[1].shape[1]), [&](I i) {
           return x[1][{picked(x[0], {i[0], i[1]}), i[2]}];
         });
       },
       {{{0, 3}, {11, 2}}, {{1, 1}, {11, 1}}, {{9, 31}, {11, 97}}},
       {indices_below(11)}},
      {"mean_over_tokens",
       [](const Tensors& x) {
         return mean_over_tokens({x[0], {2, 0, 1}});
       },
       [](const Arrays& x) {
         return ref::generate(x[0].shape, [&](I i) {
           return i[0] == 0 ? (x[0][i] + x[0][{1, i[1]}]) / 2 : i[0] == 1 ? 0 : x[0][i];
         });
       },
       {{{3, 1}}, {{3, 37}}}},
  };
}

Table layer_ops() {
  Table table = {
      {"matmul",
       [](const Tensors& x) { return matmul(x[0], x[1]); },
       [](const Arrays& x) { return ref::matmul(x[0], x[1]); },
       {{{1, 1}, {1, 1}},
        {{0, 3}, {3, 2}},
        {{2, 0}, {0, 3}},
        {{5}, {5}},
        {{5}, {2, 5, 3}},
        {{2, 3, 5}, {5}},
        {{7, 19}, {19, 33}},
        {{2, 3, 5}, {5, 4}},
        {{2, 1, 3, 5}, {4, 5, 2}},
        {{13, 17}, {5, 17, 49}},
        {{3, 300}, {300, 271}},
        {{67, 1}, {1, 751}},
        {{55, 521}, {521, 83}},
        {{5, 513}, {513, 1200}}}},
      {"layer_norm",
       [](const Tensors& x) { return layer_norm(x[0], x[1], x[2]); },
       [](const Arrays& x) { return ref::layer_norm(x[0], x[1], x[2]); },
       {{{0, 4}, {4}, {4}}, {{2, 1}, {1}, {1}}, {{2, 3, 7}, {7}, {7}}, {{150, 131}, {131}, {131}}}},
      {"rms_norm",
       [](const Tensors& x) { return rms_norm(x[0], x[1]); },
       [](const Arrays& x) { return ref::rms_norm(x[0], x[1]); },
       {{{0, 4}, {4}}, {{2, 3, 7}, {7}}, {{150, 131}, {131}}}},
  };
  for (const bool adjacent : {true, false}) {
    const int64_t turned = adjacent ? 4 : 8;
    table.push_back(
        {"rotary",
         [=](const Tensors& x) {
           const Tensor positions = 3 + 10 * arange(x[0].size(0), {DType::i64, x[0].device()});
           return rotary(x[0], positions, {2, 8, turned, adjacent});
         },
         [=](const Arrays& x) { return ref::rotary(x[0], turned, adjacent); },
         {{{0, 16}}, {{1, 16}}, {{5, 19}}}});
  }
  for (const Activation activation :
       {Activation::none, Activation::relu, Activation::gelu, Activation::gelu_tanh}) {
    const auto finish = [=](double product, double bias, double) {
      const double x = product + bias;
      return activation == Activation::relu        ? std::max(x, 0.0)
             : activation == Activation::gelu      ? ref::gelu(x)
             : activation == Activation::gelu_tanh ? ref::gelu_tanh(x)
                                                   : x;
    };
    table.push_back(
        {"linear",
         [=](const Tensors& x) { return linear(x[0], x[1], x[2], activation); },
         [=](const Arrays& x) {
           return ref::elementwise({ref::matmul(x[0], ref::transposed(x[1])), x[2]}, finish);
         },
         {{{0, 3}, {2, 3}, {2}},
          {{1}, {1, 1}, {1}},
          {{3, 37}, {10, 37}, {10}},
          {{2, 4, 5}, {3, 5}, {3}},
          {{50, 520}, {70, 520}, {70}}},
         {{-0.5, 0.5}}});
  }
  for (const double smoothing : {0.0, 0.2}) {
    table.push_back({"cross_entropy",
                     [=](const Tensors& x) {
                       return cross_entropy(x[1], x[0], {smoothing, -1});
                     },
                     [=](const Arrays& x) { return ref::cross_entropy(x[1], x[0], smoothing, -1); },
                     {{{9}, {9, 5}}, {{4, 3}, {4, 3, 7}}, {{7, 10}, {7, 10, 101}}},
                     {{-0.5, 5, DType::i64}, {-9, 9}}});
  }

  struct Setting {
    std::vector<int64_t> lengths;
    int64_t heads, kv_heads, head_size;
  };
  for (const Setting& s : std::vector<Setting>{{{}, 1, 1, 2},
                                               {{1}, 1, 1, 1},
                                               {{3, 0, 9}, 4, 2, 5},
                                               {{70, 33}, 2, 1, 35},
                                               {{9}, 1, 1, 128}}) {
    const int64_t tokens = std::accumulate(s.lengths.begin(), s.lengths.end(), int64_t{0});
    for (const bool causal : {false, true}) {
      table.push_back({"attention",
                       [=](const Tensors& x) {
                         return attention({x[0], s.lengths}, {s.heads, s.kv_heads, causal});
                       },
                       [=](const Arrays& x) {
                         return ref::attention(x[0], s.lengths, s.heads, s.kv_heads, causal);
                       },
                       {{{tokens, (s.heads + 2 * s.kv_heads) * s.head_size}}}});
    }
  }
  return table;
}

}  // namespace

std::vector<OpCase> op_table() {
  Table table;
  for (const Table& part : {elementwise_ops(), reductions(), shape_ops(), layer_ops()}) {
    table.insert(table.end(), part.begin(), part.end());
  }
  return table;
}

}  // namespace wick::test
