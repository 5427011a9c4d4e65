#pragma once

#include <map>

#include "nn/quant/narrow_linear.h"
#include "nn/quant/quantized_linear.h"

// Quantization in three steps: `prepare` the model, run it on a few hundred training examples or
// train it some more, and `convert` it. Every layer takes and returns floats, so any mix works.
namespace wick::nn::quant {

enum class Mode {
  int8,          ///< weights and inputs, with the inputs' range from calibration
  dynamic,       ///< the same, with a range for each input row as it comes
  weights_only,  ///< in a WeightFormat
};

/// How to quantize a layer.
struct Config {
  Mode mode = Mode::int8;
  ObserverKind observer = ObserverKind::min_max;
  CodeRange input_codes = kUint8Codes;  ///< that the observed range is spread over
  bool per_channel = true;              ///< a scale for each output's int8 weights
  WeightFormat weights = {};            ///< for weights_only
};

constexpr Config kFp16{.mode = Mode::weights_only, .weights = {.bits = 16}};

/// "wick", which is the default, or one with the scales of PyTorch's qconfig "default", "fbgemm",
/// "x86", "qnnpack" or "onednn".
Config preset(const std::string& name);

/// A Linear that notes the range of its inputs, and knows what it is to become.
class ObservedLinear : public Linear {
 public:
  explicit ObservedLinear(const Linear& dense, const Config& config = {});

  Tensor apply(const Tensor& x, Activation activation) override;
  Tensor weight() const override;
  const Observer& observer() const { return *observer_; }

  /// From now on, it rounds its inputs and weights as the converted layer will, and observes only
  /// while it is training.
  void simulate() { simulates_ = true; }

  std::unique_ptr<FrozenLinear> converted() const;

 private:
  Tensor simulated_input(const Tensor& x) const;
  Tensor simulated_weight() const;

  Config config_;
  std::unique_ptr<Observer> observer_;
  Tensor mask_;  // of a pruned layer, whose zeros stay zero
  bool simulates_ = false;
};

/// Makes every Linear in `model` an ObservedLinear, except those named in `skip`, which stay float.
/// Those in `exceptions` get a Config of their own.
void prepare(Module& model, const std::vector<std::string>& skip = {}, const Config& config = {},
             const std::map<std::string, Config>& exceptions = {});

/// For quantization-aware training: has every ObservedLinear `simulate`. The gradient passes
/// straight through the rounding, so the model learns to live with it. Make the optimizer
/// afterwards.
void simulate(Module& model);

/// Makes every ObservedLinear what its Config says. If one cannot be quantized, it throws, names
/// the layer, and changes nothing.
void convert(Module& model);

}  // namespace wick::nn::quant
