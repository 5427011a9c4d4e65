#include "workflows/calibrate.h"

#include "nn/quant/quantize.h"
#include "workflows/evaluate.h"

namespace wick {

void quantize(nn::Module& model, const data::Dataset& train, const QuantizeOptions& options) {
  nn::quant::prepare(model, options.skip);
  evaluate(model, train.sample(options.samples));
  nn::quant::convert(model);
}

}  // namespace wick
