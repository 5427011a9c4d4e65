#pragma once

#include "tensor/tensor.h"

// Two ways to store a weight NAME in less room. Each keeps its shape in the i64 tensor NAME_shape.
//
//   sparse   NAME_values has the elements that are not zero, row by row, and the u8 NAME_bitmap a
//            bit for every element, lowest first, which is set for those.
//   nibbles  NAME_nibbles is u8 [outputs, ceil(inputs / 2)]: the codes -8 to 7 of `as_matrix`, plus
//            8, two to a byte, the first in its low half.
//
// All results here are on the CPU.
namespace wick::nn {

Tensor shape_as_tensor(const Shape& shape);

/// The shape of the weight `name`, whether it is plain or packed.
Shape weight_shape_in(const NamedTensors& state, const std::string& name = "weight");

/// The three tensors that stand for `name`.
NamedTensors to_sparse_tensors(const std::string& name, const Tensor& x);

/// `state` with every sparse weight as a plain one.
NamedTensors without_sparse_tensors(NamedTensors state);

/// i64 [outputs + 1]: how many values come before each row of a sparse weight. Throws unless its
/// tensors fit together.
Tensor sparse_row_starts(const std::string& name, const NamedTensors& state);

/// For i8 codes [outputs, inputs].
Tensor to_nibbles(const Tensor& codes);

/// NAME_nibbles itself. Throws unless it fits NAME_shape.
const Tensor& checked_nibbles(const std::string& name, const NamedTensors& state);

/// `state` with every weight in nibbles as i8 codes.
NamedTensors without_nibbles(NamedTensors state);

/// How many of a row's `inputs` share each of its scales. Only one power of two gives that many.
int64_t group_size_for(int64_t inputs, int64_t groups);

/// Spreads [outputs, groups] over [outputs, inputs], as far as broadcasting does not.
Tensor for_each_weight(const Tensor& of_groups, int64_t inputs);

/// `state` with every weight unpacked and, if it has zero points, as i32 codes less those. An
/// element is then 0 just where the weight is.
NamedTensors with_plain_weights(const NamedTensors& state);

}  // namespace wick::nn
