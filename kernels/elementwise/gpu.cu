#include "kernels/elementwise/elementwise.h"
#include "kernels/elementwise/transpose.h"
#include "kernels/runtime/quad.h"

namespace wick::kernels::WICK_GPU {

#include "kernels/elementwise/formulas.h"

template <class T>
__device__ T read_element(const MapInput& input, int64_t index) {
  if (input.data == nullptr) return input.number<T>();
  const int64_t offset = input.layout.offset(index);
  return with_type(input.dtype, [&](auto stored) {
    return convert<T>(static_cast<const decltype(stored)*>(input.data)[offset]);
  });
}

template <class T>
__device__ T evaluate_any(Formula chosen, T a, T b, T c) {
#define WICK_ENTRY(name, arity, kind)                                              \
  if constexpr (std::is_same_v<T, float> || Kind::kind != Kind::real) {            \
    if (chosen == Formula::name) return formula::evaluate<Formula::name>(a, b, c); \
  }
  WICK_FORMULAS(WICK_ENTRY)
#undef WICK_ENTRY
  return a;
}

// One thread per element, for any formula, layout and dtype. All threads take the same branches,
// so no warp has to run both sides of one.
template <class T>
__global__ void map_strided(Map map) {
  const int64_t index = thread_number();
  if (index >= map.count) return;

  const T result =
      evaluate_any(map.formula, read_element<T>(map.in[0], index),
                   read_element<T>(map.in[1], index), read_element<T>(map.in[2], index));
  const int64_t offset = map.out_layout.offset(index);
  with_type(map.out_dtype, [&](auto stored) {
    static_cast<decltype(stored)*>(map.out)[offset] = convert<decltype(stored)>(result);
  });
}

/// A contiguous array of f32 or bf16, or one number.
struct Operand {
  Floats array;
  float number;

  __device__ Quad load(int64_t i, int64_t count) const {
    return array ? Quad::load(array + i, count) : Quad{{number, number, number, number}};
  }
};

// The usual case needs no index arithmetic. A thread takes four neighbouring elements, and its
// neighbour the next four, so a warp's reads merge into one run of memory.
template <Formula kFormula>
__global__ void map_contiguous(MutableFloats out, Operand a, Operand b, Operand c, int64_t count) {
  const int64_t first = 4 * thread_number();
  const int64_t left = count - first;
  if (left <= 0) return;
  const Quad as = a.load(first, left), bs = b.load(first, left), cs = c.load(first, left);
  Quad results;
  for (int i = 0; i < 4; ++i) results[i] = formula::evaluate<kFormula>(as[i], bs[i], cs[i]);
  results.store(out + first, left);
}

bool is_array_of_floats(DType dtype, const Layout& layout) {
  return (dtype == DType::f32 || dtype == DType::bf16) && layout.is_contiguous();
}

void map(const Map& map) {
  if (map.on_integers) return launch_threads(map_strided<int64_t>, map.count, map);

  bool contiguous = is_array_of_floats(map.out_dtype, map.out_layout);
  const Layout& from = map.in[0].layout;
  if (contiguous && map.formula == Formula::identity && map.in[0].dtype == DType::f32 &&
      map.out_dtype == DType::f32 && from.rank == 2 && from.strides[0] == 1 &&
      from.strides[1] == from.sizes[0]) {
    return transpose_by({TransposeMethod::padded, static_cast<float*>(map.out),
                         static_cast<const float*>(map.in[0].data), from.sizes[1], from.sizes[0]});
  }
  Operand in[3];
  for (int i = 0; i < 3; ++i) {
    const MapInput& input = map.in[i];
    contiguous &= input.data == nullptr || is_array_of_floats(input.dtype, input.layout);
    in[i] = {{input.data, input.dtype == DType::bf16}, input.real};
  }
  if (!contiguous) return launch_threads(map_strided<float>, map.count, map);

#define WICK_ENTRY(name, arity, kind) map_contiguous<Formula::name>,
  static const decltype(&map_contiguous<Formula::add>) kernels[] = { WICK_FORMULAS(WICK_ENTRY) };
#undef WICK_ENTRY
  launch_threads(kernels[static_cast<size_t>(map.formula)], ceil_div(map.count, 4),
                 MutableFloats(map.out, map.out_dtype == DType::bf16), in[0], in[1], in[2],
                 map.count);
}

}  // namespace wick::kernels::WICK_GPU
