#pragma once

namespace wick::assignment {

/// out[i] = in[0] + ... + in[i], for each i below `count`, which may be 0.
///
/// Both pointers are in the GPU's memory. They may be equal, and otherwise do not overlap and `in`
/// is left as it is. An infinite input makes the sums from there on infinite, and changes none
/// before it. Where infinities of both signs meet, the sum is NaN.
///
/// The additions may be done in any order: the tests use whole numbers, whose sums are exact.
void inclusive_scan(float* out, const float* in, int count);

}  // namespace wick::assignment
