wick_add_folder(nn USES autograd SOURCES
  layers.cpp
  linear.cpp
  loss.cpp
  models/lite_blocks.cpp
  models/lite_transformer.cpp
  models/mlp.cpp
  module.cpp
  prune/prune.cpp
  quant/observer.cpp
  quant/quantize.cpp
  quant/quantized_linear.cpp
  sequential.cpp
  state.cpp)
