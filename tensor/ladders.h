#pragma once

#include "kernels/elementwise/transpose.h"
#include "kernels/matmul/matmul.h"
#include "kernels/reduce/reduce.h"
#include "kernels/softmax/softmax.h"
#include "tensor/tensor.h"

// Four ops by the method of your choice, to compare the methods. They take contiguous f32 tensors
// on `sim` or `cuda`, and have no gradient.
namespace wick::ladder {

using kernels::MatmulMethod, kernels::SoftmaxMethod, kernels::SumMethod, kernels::TransposeMethod;

Tensor sum(SumMethod method, const Tensor& x);

/// Of a matrix, as a copy.
Tensor transpose(TransposeMethod method, const Tensor& x);

/// Of each row of a matrix.
Tensor softmax(SoftmaxMethod method, const Tensor& x);

/// Of two matrices.
Tensor matmul(MatmulMethod method, const Tensor& a, const Tensor& b);

template <class Method>
struct Rung {
  const char* name;
  Method method;
};

constexpr Rung<SumMethod> kSums[] = {{"atomic", SumMethod::atomic},
                                     {"tree", SumMethod::tree},
                                     {"warp shuffle", SumMethod::warp_shuffle}};
constexpr Rung<TransposeMethod> kTransposes[] = {{"naive", TransposeMethod::naive},
                                                 {"tiled", TransposeMethod::tiled},
                                                 {"padded", TransposeMethod::padded}};
constexpr Rung<SoftmaxMethod> kSoftmaxes[] = {{"three passes", SoftmaxMethod::three_passes},
                                              {"online", SoftmaxMethod::online}};
constexpr Rung<MatmulMethod> kMatmuls[] = {{"naive", MatmulMethod::naive},
                                           {"coalesced", MatmulMethod::coalesced},
                                           {"shared tiles", MatmulMethod::shared_tiles},
                                           {"register tiles", MatmulMethod::register_tiles},
                                           {"tensor cores", MatmulMethod::tensor_cores},
                                           {"pipelined", MatmulMethod::pipelined}};

}  // namespace wick::ladder
