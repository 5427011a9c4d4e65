#pragma once

#include "kernels/runtime/floats.h"
#include "kernels/runtime/kernel.h"

// All arrays here are [rows, columns] and contiguous, unless they say otherwise.
namespace wick::kernels {

/// The softmax of each row, or its logarithm.
struct Softmax {
  float* out;
  const float* in;
  int64_t rows, columns;
  bool log;
};

WICK_KERNEL(softmax, Softmax);

enum class SoftmaxMethod { three_passes, online };

/// The same by one of the methods of ladder.cu.
struct SoftmaxRung {
  SoftmaxMethod method;
  float* out;
  const float* in;
  int64_t rows, columns;
};

WICK_GPU_KERNEL(softmax_by, SoftmaxRung);

/// The distribution that cross-entropy pulls each row towards: its label, with the share
/// `smoothing` spread over all classes.
struct Targets {
  const int64_t* labels;  ///< [rows]
  int64_t rows, columns;
  float smoothing;
  int64_t ignored_label;

  WICK_HOST_DEVICE float on_every_class() const { return smoothing / static_cast<float>(columns); }
  WICK_HOST_DEVICE float extra_on_label() const { return 1 - smoothing; }

  /// A row's loss from its label's log-probability and the sum of all of them. Without smoothing
  /// the sum is left out: a class may then have a probability of 0, and 0 * -infinity is NaN.
  WICK_HOST_DEVICE float loss(float of_label, float sum) const {
    return -extra_on_label() * of_label - (smoothing > 0 ? on_every_class() * sum : 0);
  }
};

/// Two numbers per row, from which the gradient works out all of its probabilities again.
struct LogNormaliser {
  float max;
  float log_sum;  ///< of exp(logit - max)
};

/// losses[row] = -sum(target * log_softmax(logits)), or 0 for an ignored row.
struct CrossEntropy {
  float* losses;               ///< [rows]
  LogNormaliser* normalisers;  ///< [rows]
  Floats logits;
  Targets targets;
};

WICK_KERNEL(cross_entropy, CrossEntropy);

/// grad_logits = (probability - target) * *grad * scale, or 0 in an ignored row.
struct CrossEntropyGradient {
  MutableFloats grad_logits;
  Floats logits;
  const LogNormaliser* normalisers;
  const float* grad;  ///< one number
  float scale;
  Targets targets;
};

WICK_KERNEL(cross_entropy_gradient, CrossEntropyGradient);

}  // namespace wick::kernels
