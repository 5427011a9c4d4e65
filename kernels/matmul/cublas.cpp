#include "kernels/matmul/cublas.h"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <algorithm>
#include <climits>
#include <optional>

#include "kernels/runtime/error.h"

namespace wick::kernels::cuda {
namespace {

constexpr int64_t kFewestMultiplies = 1 << 22;

/// Linking cuBLAS would add 0.1 s and 200 MB to the start of every program, so it is opened on
/// first use. Its default math mode keeps f32 products in f32.
class Cublas {
 public:
  // The header has two functions of this name. The library has the one with a cublasComputeType_t.
  using Multiply = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int,
                                      int, int, const void*, const void*, cudaDataType, int,
                                      long long, const void*, cudaDataType, int, long long,
                                      const void*, void*, cudaDataType, int, long long, int,
                                      cublasComputeType_t, cublasGemmAlgo_t);
  Cublas() {
    const std::string name = fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR);
    library_ = dlopen(name.c_str(), RTLD_NOW);
    if (library_ == nullptr) fail("cuda: cannot load cuBLAS: {}", dlerror());
    multiply = find<Multiply>("cublasGemmStridedBatchedEx");
    const cublasStatus_t status = find<decltype(&cublasCreate_v2)>("cublasCreate_v2")(&handle);
    check(status == CUBLAS_STATUS_SUCCESS, "cuda: cuBLAS did not start: status {}", int{status});
  }

  cublasHandle_t handle = nullptr;
  Multiply multiply = nullptr;

 private:
  template <class Function>
  Function find(const char* name) {
    void* function = dlsym(library_, name);
    check(function != nullptr, "cuda: cuBLAS has no {}", name);
    return reinterpret_cast<Function>(function);
  }

  void* library_ = nullptr;
};

cudaDataType type_of(Floats array) { return array.is_bf16 ? CUDA_R_16BF : CUDA_R_32F; }

struct Operand {
  cublasOperation_t operation;
  int leading_dimension;
};

// cuBLAS stores matrices column by column, so to it a matrix stored row by row is the transpose.
std::optional<Operand> as_transposed(Matrix matrix, int64_t rows, int64_t columns) {
  if (std::max({matrix.row_stride, matrix.column_stride, rows, columns}) > INT_MAX) return {};
  if (matrix.column_stride == 1 && matrix.row_stride >= columns) {
    return Operand{CUBLAS_OP_N, static_cast<int>(matrix.row_stride)};
  }
  if (matrix.row_stride == 1 && matrix.column_stride >= rows) {
    return Operand{CUBLAS_OP_T, static_cast<int>(matrix.column_stride)};
  }
  return {};
}

}  // namespace

bool multiply_with_cublas(const Matmul& job) {
  const std::optional a = as_transposed(job.a, job.rows, job.depth);
  const std::optional b = as_transposed(job.b, job.depth, job.columns);
  const int64_t multiplies = job.batch * job.rows * job.depth * job.columns;
  if (!a || !b || multiplies < kFewestMultiplies || job.batch > INT_MAX) return false;

  if (job.out.is_bf16 && !job.a.data.is_bf16) return false;

  // Asking for b' a' = (a b)' column by column gives a b row by row.
  static const Cublas cublas;
  const float one = 1;
  const float zero = 0;
  const auto columns = static_cast<int>(job.columns);
  const cublasStatus_t status = cublas.multiply(
      cublas.handle, b->operation, a->operation, columns, static_cast<int>(job.rows),
      static_cast<int>(job.depth), &one, job.b.data.address, type_of(job.b.data),
      b->leading_dimension, job.b_batch_stride, job.a.data.address, type_of(job.a.data),
      a->leading_dimension, job.a_batch_stride, &zero, job.out.f32(), type_of(job.out), columns,
      job.rows * job.columns, static_cast<int>(job.batch), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  check(status == CUBLAS_STATUS_SUCCESS, "cuda: a cuBLAS product failed: status {}", int{status});
  return true;
}

}  // namespace wick::kernels::cuda
