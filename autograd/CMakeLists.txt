wick_add_folder(autograd USES tensor SOURCES
  backward.cpp
  dot.cpp
  finite.cpp
  gradcheck.cpp
  graph.cpp
  ops/arithmetic.cpp
  ops/attention.cpp
  ops/convolution.cpp
  ops/dropout.cpp
  ops/fake_quantize.cpp
  ops/index.cpp
  ops/matmul.cpp
  ops/norm.cpp
  ops/reduce.cpp
  ops/shape.cpp
  ops/softmax.cpp
  ops/unary.cpp)
