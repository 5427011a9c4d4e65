#include <numeric>

#include "kernels/runtime/sim/profile.h"
#include "kernels/runtime/sim/symbols.h"
#include "tests/kernels/own_kernels.h"
#include "tests/support.h"

namespace wick::kernels {
namespace {

using test::gpu;

std::vector<int> run(Probe which, const Tensor& start, unsigned blocks, unsigned threads,
                     size_t shared_bytes = 4096) {
  const Tensor data = to(to(start, DType::i32), gpu);
  probe(gpu, {which, data.mutable_data<int>(), blocks, threads, shared_bytes});
  return data.to_vector<int>();
}

TEST_CASE("a barrier makes shared memory visible, for any block size", "[kernels][devices]") {
  for (const int threads : {1, 37, 1024}) {
    const std::vector<int> out = run(Probe::reverse, arange(int64_t{2} * threads), 2, threads);
    for (int i = 0; i < 2 * threads; ++i)
      REQUIRE(out[i] == i / threads * threads + threads - 1 - i % threads);
  }
}

TEST_CASE("shuffles follow CUDA's rules for widths, edges and masks", "[kernels][devices]") {
  const std::vector<int> out = run(Probe::shuffles, zeros({320}), 1, 64);
  for (int me = 0; me < 64; ++me) {
    const int* mine = &out[size_t{5} * me];
    CHECK(mine[0] == me / 8 * 8 + 3);
    CHECK(mine[1] == (me % 16 < 14 ? me + 2 : me));
    CHECK(mine[2] == (me % 32 >= 5 ? me - 5 : me));
    CHECK(mine[3] == (me % 16 >= 8 ? me - 8 : me));  // a group may read earlier groups only
    CHECK(mine[4] == me / 32 * 32 + (me % 32 < 16 ? 1 : 30));
  }
}

TEST_CASE("atomics count every thread", "[kernels][devices]") {
  CHECK(run(Probe::atomics, zeros({5}), 3, 50) == std::vector{150, 149, -149, 1, 1});
}

TEST_CASE("threads and blocks are numbered in three dimensions", "[kernels][devices]") {
  CHECK(run(Probe::indices, zeros({360}), 3, 5) == arange(360).to_vector<int>());
}

TEST_CASE("a warp votes", "[kernels][devices]") {
  CHECK(run(Probe::votes, zeros({4}), 1, 32) == std::vector{0x01010101, 4, 1, 0});
}

// 32 lanes read words `stride` apart. A sector holds 8 words. Of the 32 banks they reach
// 32 / gcd(stride, 32), so each of those takes gcd(stride, 32) passes.
TEST_CASE("the counters for a stride are what arithmetic says", "[kernels]") {
  const Tensor data = zeros({32 * 33}, {DType::i32, Device::sim});
  for (const int stride : {1, 2, 3, 32, 33}) {
    CAPTURE(stride);
    const sim::Profile profile;
    probe(Device::sim, {Probe::stride, data.mutable_data<int>(), 1, 32, 0, stride});
    const std::vector<sim::LineCounts> lines = profile.lines();
    REQUIRE(lines.size() == 2);
    CHECK(lines[0].counts.sectors == std::min(4 * stride, 32));
    CHECK(lines[0].counts.ideal_sectors == 4);
    CHECK(lines[0].counts.global_bytes == 128);
    CHECK(lines[0].patterns.at(0).offsets.at(5) == 5 * 4 * stride);
    CHECK(lines[1].counts.bank_conflicts == std::gcd(stride, 32) - 1);
  }
}

TEST_CASE("sim refuses the launches that a GPU refuses", "[kernels]") {
  CHECK_FAILS(run(Probe::atomics, zeros({5}), 1, 1025),
              "launch of count_atomically that a GPU refuses: a block of (1025,1,1)");
  CHECK_FAILS(run(Probe::atomics, zeros({5}), 1, 0), "refuses: a block");
  CHECK_FAILS(run(Probe::indices, zeros({1}), 1, 65), "refuses: a block");
  CHECK_FAILS(run(Probe::indices, zeros({1}), 65536, 1), "refuses: a grid");
  CHECK_FAILS(run(Probe::reverse, zeros({1}), 1, 1, 65537), "65537 bytes of shared memory");
  CHECK(run(Probe::reverse, arange(2), 1, 2) == std::vector{1, 0});
}

TEST_CASE("devices are chosen by name, and one that does not work says why", "[kernels]") {
  CHECK(choose_device("sim") == Device::sim);
  CHECK(is_available(choose_device("auto")));
  CHECK_FAILS(choose_device("gpu"), "unknown device 'gpu'");
  if (!is_available(Device::cuda))
    CHECK_FAILS(zeros({1}, {.device = Device::cuda}), "cuda is not available: ");
}

TEST_CASE("a constant that is aligned like a shared array is not taken for one", "[kernels]") {
  alignas(65536) static constexpr std::array<int, 4> kTable = {1, 2, 3, 4};
  CHECK_FALSE(
      kernels::sim::shared_array_near(reinterpret_cast<uintptr_t>(kTable.data())).has_value());
}

}  // namespace
}  // namespace wick::kernels
