#include "tensor/ladders.h"

#include "kernels/runtime/sim/profile.h"
#include "tests/autograd/reference.h"
#include "tests/support.h"

namespace wick::test {
namespace {

using kernels::sim::Counts;
using kernels::sim::Profile;

reference::Array array_of(const Tensor& x) { return {x.shape(), x.to_vector<double>()}; }

TEST_CASE("every rung of every ladder is right at any size", "[kernels][devices][sanitize]") {
  manual_seed(1);
  for (const int64_t count : {0, 1, 255, 257, 70'000}) {
    const Tensor x = rand({count}, gpu);
    for (const auto& [name, method] : ladder::kSums) {
      CAPTURE(name, count);
      CHECK_CLOSE(ladder::sum(method, x).to_vector<double>(),
                  {reference::sum(x.to_vector<double>())}, 2e-5);
    }
  }
  for (const Shape& sizes :
       std::vector<Shape>{{0, 3, 2}, {3, 0, 2}, {1, 1, 1}, {33, 70, 45}, {128, 32, 256}}) {
    const Tensor a = randn({sizes[0], sizes[1]}, gpu);
    const Tensor b = randn({sizes[1], sizes[2]}, gpu);
    CAPTURE(sizes);
    for (const auto& [name, method] : ladder::kTransposes) {
      CAPTURE(name);
      CHECK_CLOSE(ladder::transpose(method, a).to_vector<double>(),
                  reference::transposed(array_of(a)).values, 0);
    }
    for (const auto& [name, method] : ladder::kSoftmaxes) {
      CAPTURE(name);
      CHECK_CLOSE(log(ladder::softmax(method, a + 500)).to_vector<double>(),
                  reference::log_softmax(array_of(a + 500 - 500), 1).values, 1e-5);
    }
    for (const auto& [name, method] : ladder::kMatmuls) {
      CAPTURE(name);
      const DType factors = method == ladder::MatmulMethod::tensor_cores ? DType::f16 : DType::f32;
      CHECK_CLOSE(ladder::matmul(method, a, b).to_vector<double>(),
                  reference::matmul(array_of(to(a, factors)), array_of(to(b, factors))).values,
                  1e-4);
    }
  }
  CHECK_FAILS(ladder::sum(ladder::SumMethod::tree, ones({2})), "move them to sim or cuda");
}

TEST_CASE("the library calls the top rungs themselves", "[kernels]") {
  const Tensor x = to(ones({8, 40}), Device::sim);
  const Profile profile;
  sum(softmax(matmul(x, contiguous(transpose(x)))));
  for (const char* kernel :
       {"transpose_padded", "matmul_register_tiles", "softmax_online", "reduce_warp_shuffle"}) {
    CHECK(profile.total(kernel).global_requests > 0);
  }
}

template <class Work>
Counts counts_of(const Work& work) {
  const Profile profile;
  work();
  return profile.total();
}

// A 64 x 64 matrix is 128 requests of a warp each way. A row of 32 floats is 4 sectors, and a
// column 32. A column of a 32-wide tile is 32 words of one bank: 31 passes too many.
TEST_CASE("the transposes' counters are what arithmetic says", "[kernels]") {
  const Tensor x = to(ones({64, 64}), Device::sim);
  const auto count = [&](ladder::TransposeMethod method) {
    return counts_of([&] { ladder::transpose(method, x); });
  };
  const Counts naive = count(ladder::TransposeMethod::naive);
  const Counts tiled = count(ladder::TransposeMethod::tiled);
  const Counts padded = count(ladder::TransposeMethod::padded);
  CHECK(naive.sectors == 128 * 4 + 128 * 32);
  CHECK(naive.ideal_sectors == 2 * 128 * 4);
  CHECK(naive.global_bytes == 2 * x.bytes());
  CHECK(tiled.sectors == 2 * 128 * 4);
  CHECK(tiled.bank_conflicts == 128 * 31);
  CHECK(padded.bank_conflicts == 0);
  CHECK(padded.shared_requests == 2 * 128);
  CHECK(padded.shared_bytes == 2 * x.bytes());
  CHECK(padded.barriers == 4);
}

TEST_CASE("atomics and barriers are counted, and a profile shows each line", "[kernels]") {
  const Tensor x = to(ones({512}), Device::sim);
  CHECK(counts_of([&] { ladder::sum(ladder::SumMethod::atomic, x); }).atomics == 512);

  const Profile profile;
  ladder::sum(ladder::SumMethod::tree, x);
  CHECK(profile.total("sum_tree").barriers == (2 + 1) * 8);
  CHECK(profile.table().find("\n  ladder.cu:") != std::string::npos);
  CHECK(profile.picture("<t>").find("reads global memory: sectors: 4, ideal: 4") !=
        std::string::npos);
  CHECK_FAILS(profile.total("sum_three"), "no kernel named");
  CHECK_FAILS(Profile(), "only one");
}

}  // namespace
}  // namespace wick::test
