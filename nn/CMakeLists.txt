wick_add_folder(nn USES autograd SOURCES
  convolution.cpp
  frozen_linear.cpp
  layers.cpp
  linear.cpp
  loss.cpp
  models/cnn.cpp
  models/decoder.cpp
  models/lite_blocks.cpp
  models/lite_transformer.cpp
  models/mlp.cpp
  models/transformer.cpp
  module.cpp
  packing.cpp
  prune/draft.cpp
  prune/gradual.cpp
  prune/masks.cpp
  prune/prune.cpp
  prune/shrink.cpp
  prune/sparse_linear.cpp
  prune/structured.cpp
  prune/threshold.cpp
  prune/wanda.cpp
  quant/histogram.cpp
  quant/observer.cpp
  quant/observer_histogram.cpp
  quant/narrow_linear.cpp
  quant/quantize.cpp
  quant/quantized_linear.cpp
  sequential.cpp
  state.cpp
  stored_linear.cpp)

# These leave their loops over billions of weights to the compiler's vectoriser.
set_source_files_properties(prune/threshold.cpp state.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
