// Every elementwise formula, written once for all devices.
//
// This file has no guard: it is included inside the namespace of each device and instruction set,
// where `Real` is one float (on a GPU) or a vector of floats (on the CPU). The lanes of a vector
// cannot branch, so formulas choose with `select`. The templates also serve integers.
namespace formula {

using math::select;

template <class T>
WICK_FORMULA T identity(T x) {
  return x;
}
template <class T>
WICK_FORMULA T add(T a, T b) {
  return a + b;
}
template <class T>
WICK_FORMULA T subtract(T a, T b) {
  return a - b;
}
template <class T>
WICK_FORMULA T multiply(T a, T b) {
  return a * b;
}
template <class T>
WICK_FORMULA T negate(T x) {
  return -x;
}
template <class T>
WICK_FORMULA T abs(T x) {
  return select(x <= T(0), T(T(0) - x), x);
}
template <class T>
WICK_FORMULA T sign(T x) {
  return select(x > T(0), T(1), select(x < T(0), T(-1), T(0)));
}

template <class T>
WICK_FORMULA auto is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression): only NaN differs from itself
}

// NaN wins here, so that it is never hidden.
template <class T>
WICK_FORMULA T maximum(T a, T b) {
  return select(a > b || is_nan(a), a, b);
}
template <class T>
WICK_FORMULA T minimum(T a, T b) {
  return select(a < b || is_nan(a), a, b);
}
// The same with one comparison, where the above has two.
WICK_FORMULA Real maximum(Real a, Real b) {
  return select(math::either_is_nan(a, b), Real(NAN), math::max(a, b));
}
WICK_FORMULA Real minimum(Real a, Real b) {
  return select(math::either_is_nan(a, b), Real(NAN), math::min(a, b));
}

template <class T>
WICK_FORMULA T clamp(T x, T low, T high) {
  return minimum(maximum(x, low), high);
}
template <class T>
WICK_FORMULA T where(T condition, T a, T b) {
  return select(condition != T(0), a, b);
}
template <class T>
WICK_FORMULA T relu(T x) {
  return select(x < T(0), T(0), x);
}

template <class T>
WICK_FORMULA T equal(T a, T b) {
  return select(a == b, T(1), T(0));
}
template <class T>
WICK_FORMULA T not_equal(T a, T b) {
  return select(a != b, T(1), T(0));
}
template <class T>
WICK_FORMULA T less(T a, T b) {
  return select(a < b, T(1), T(0));
}
template <class T>
WICK_FORMULA T less_equal(T a, T b) {
  return select(a <= b, T(1), T(0));
}

using math::cos, math::erf, math::exp, math::floor, math::log, math::pow, math::round, math::sin,
    math::sqrt, math::tanh;

WICK_FORMULA Real divide(Real a, Real b) { return a / b; }
WICK_FORMULA Real ceil(Real x) { return -floor(-x); }

WICK_FORMULA Real rsqrt(Real x) { return 1 / sqrt(x); }

WICK_FORMULA Real sigmoid(Real x) { return 1 / (1 + exp(-x)); }

WICK_FORMULA Real sigmoid_gradient(Real grad, Real out) { return grad * out * (1 - out); }

/// `expected` is the sum of grad * p over the row.
WICK_FORMULA Real softmax_gradient(Real grad, Real p, Real expected) {
  return p * (grad - expected);
}

/// The standard normal distribution at x.
struct Normal {
  Real density;
  Real below;  ///< the probability of a smaller value
};

// Formula 26.2.17 of Abramowitz and Stegun, good to 7.5e-8, gets both from one exponential. Past 12
// the density is as good as 0, and stopping there keeps clear of the slow subnormal numbers.
WICK_FORMULA Normal normal_at(Real x) {
  const Real distance = math::abs(x);
  const Real near = math::min(distance, 12);
  const Real density =
      select(distance > 12, Real(0), 0.398942280f * math::exp_of_moderate(-0.5f * near * near));
  const Real t = 1 / (1 + 0.2316419f * near);
  const Real tail =
      density * t *
      (0.319381530f +
       t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
  return {density, select(x < 0, tail, 1 - tail)};
}

WICK_FORMULA Real gelu(Real x) { return x * normal_at(x).below; }

WICK_FORMULA Real gelu_gradient(Real grad, Real x) {
  const Normal normal = normal_at(x);
  return grad * (normal.below + x * normal.density);
}

// GPT-2's GELU has (1 + tanh(u)) / 2 for the probability, and that is sigmoid(2u).
WICK_FORMULA Real gelu_tanh_share(Real x) {
  return sigmoid(x * (1.595769122f + 0.0713548163f * x * x));
}
WICK_FORMULA Real gelu_tanh(Real x) { return x * gelu_tanh_share(x); }
WICK_FORMULA Real gelu_tanh_gradient(Real grad, Real x) {
  const Real share = gelu_tanh_share(x);
  const Real bend = share * (1 - share) * x;
  return grad * (share + bend * 1.595769122f + bend * x * x * (3 * 0.0713548163f));
}

WICK_FORMULA Real swiglu(Real gate, Real value) { return gate * sigmoid(gate) * value; }
WICK_FORMULA Real swiglu_gradient(Real grad, Real gate, Real value) {
  const Real open = sigmoid(gate);
  return grad * value * open * (1 + gate * (1 - open));
}

WICK_FORMULA Real relu_gradient(Real grad, Real out) { return select(out <= 0, Real(0), grad); }

/// For `a`, in maximum(a, b). Equals share it.
WICK_FORMULA Real maximum_gradient(Real grad, Real a, Real b) {
  return select(a < b, Real(0), select(a == b, 0.5f * grad, grad));
}

WICK_FORMULA Real where_at_most(Real a, Real b, Real value) {
  return select(a <= b, value, Real(0));
}

WICK_FORMULA Real add_scaled(Real a, Real b, Real scale) { return a + scale * b; }

WICK_FORMULA Real squared_error(Real a, Real b) { return (a - b) * (a - b); }

/// The integer code of x, not yet clamped. Like PyTorch it multiplies by 1/scale and adds the zero
/// point after rounding: dividing, or adding first, gives another code next to a tie.
WICK_FORMULA Real quantize(Real x, Real inverse_scale, Real zero_point) {
  return round(x * inverse_scale) + zero_point;
}

WICK_FORMULA Real activate(Activation activation, Real x) {
  if (!is_gelu(activation)) return activation == Activation::relu ? relu(x) : x;
  return activation == Activation::gelu ? gelu(x) : gelu_tanh(x);
}

/// Calls the formula that `kFormula` names, with as many of the operands as it takes.
template <Formula kFormula, class T>
WICK_FORMULA T evaluate(T a, [[maybe_unused]] T b, [[maybe_unused]] T c = T(0)) {
#define WICK_OPERANDS_1 a
#define WICK_OPERANDS_2 a, b
#define WICK_OPERANDS_3 a, b, c
#define WICK_ENTRY(name, arity, kind) \
  if constexpr (kFormula == Formula::name) a = name(WICK_OPERANDS_##arity);
  WICK_FORMULAS(WICK_ENTRY)
#undef WICK_ENTRY
  return a;
}

}  // namespace formula
