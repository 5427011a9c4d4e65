#include "tensor/index.h"
#include "tests/support.h"

namespace wick::test {
namespace {

TEST_CASE("bad shapes name the op, the shapes and the rule", "[autograd]") {
  const Tensor x = zeros({2, 3});
  CHECK(error_of([] {
          matmul(zeros({32, 784}), zeros({100, 784}));
        }) ==
        "matmul: cannot multiply [32, 784] by [100, 784]: the inner sizes 784 and 100 differ. "
        "Transpose the second?");
  CHECK_FAILS(x + zeros({2}), "add: cannot broadcast [2, 3] with [2]");
  CHECK_FAILS(matmul(zeros({2, 1, 1}), zeros({3, 1, 1})), "matmul: cannot broadcast");
  CHECK_FAILS(reshape(x, {4, -1}), "reshape: the 6 elements of [2, 3] do not fill [4, -1]");
  CHECK_FAILS(reshape(x, {-1, -1}), "negative size");
  CHECK_FAILS(permute(x, {0, 0}), "must name each axis");
  CHECK_FAILS(expand(x, {3}), "expand: cannot repeat");
  CHECK_FAILS(squeeze(x, 0), "does not have size 1");
  CHECK_FAILS(sum(x, 2), "sum: a tensor of shape [2, 3] has no axis 2");
  CHECK_FAILS(sum(x, {1, -1}), "names an axis twice");
  CHECK_FAILS(amax(zeros({0})), "has none");
  CHECK_FAILS(argmax(zeros({2, 0}), 1), "is empty");
  CHECK_FAILS(cat({x, zeros({2, 4})}), "may differ only on axis 0");
  CHECK_FAILS(cat({}), "no tensors");
  CHECK_FAILS(linear(x, zeros({3, 2})), "linear: an input of shape [2, 3] does not fit");
  CHECK_FAILS(linear(x, zeros({4, 3}), zeros({3})), "needs a bias of shape [4]");
  CHECK_FAILS(layer_norm(x, ones({2}), zeros({2})), "layer_norm: an input of shape");
  CHECK_FAILS(cross_entropy(x, arange(3)), "need labels of shape");
  CHECK_FAILS(attention({zeros({2, 7}), {2}}, {.heads = 1}), "do not divide");
  CHECK_FAILS(attention({zeros({2, 387}), {2}}, {.heads = 1}), "the limit is 128");
  CHECK_FAILS(dropout(x, 1.5), "0 to 1");
  CHECK_FAILS(x + Tensor(), "add: takes 2 defined tensors");
}

TEST_CASE("bad dtypes are named", "[autograd]") {
  CHECK_FAILS(matmul(arange(2), arange(2)), "one float dtype, not i64");
  CHECK_FAILS(where(ones({2}), 1, 0), "the condition must be bool, not f32");
  CHECK_FAILS(embedding(zeros({2}), zeros({3, 3})), "the indices must be i64, not f32");
  CHECK_FAILS(cross_entropy(zeros({2, 2}), zeros({2})), "the labels must be i64");
}

TEST_CASE("tensors on different devices are refused", "[autograd][devices]") {
  const Tensor here = zeros({2, 2});
  const Tensor there = to(here, gpu);
  CHECK_FAILS(here + there, "add: one tensor is on cpu");
  CHECK_FAILS(matmul(here, there), "matmul: one tensor is on cpu");
  CHECK_FAILS(linear(there, there, zeros({2})), "one tensor is on");
  CHECK_FAILS(cat({here, there}), "cat: one tensor is on cpu");
  CHECK_FAILS(embedding(arange(2), there), "embedding: one tensor is on");
  CHECK_FAILS(cross_entropy(there, arange(2)), "cross_entropy: one tensor is on");
  CHECK_FAILS(layer_norm(there, ones({2}), ones({2})), "layer_norm: one tensor is on");
}

TEST_CASE("an index out of range is refused on every device", "[autograd][devices]") {
  on_every_device([](Device device) {
    const Tensor x = zeros({2, 3}, {.device = device});
    for (const int64_t bad : {int64_t{3}, int64_t{-1}, int64_t{1} << 40}) {
      const Tensor indices = tensor<int64_t>({0, bad}, {2}, device);
      const std::string expected = fmt::format("index {} is out of range", bad);
      CHECK_FAILS(embedding(indices, x), expected);
      CHECK_FAILS(gather(x, 1, unsqueeze(indices, 1)), expected);
      CHECK_FAILS(gather(transpose(x), 0, unsqueeze(indices, 0)), "gather: " + expected);
      CHECK_FAILS(raw::add_to_table("add", slice(x, 1, 0, 1), 1, unsqueeze(indices, 1), 3),
                  expected);
      CHECK_FAILS(cross_entropy(x, indices), expected);
    }
    CHECK_FAILS(gather(x, 1, zeros({3, 1}, {DType::i64, device})), "do not fit");
    CHECK_FAILS(select(x, 0, 2), "out of range");
  });
}

}  // namespace
}  // namespace wick::test
