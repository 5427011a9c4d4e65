// Moving less memory: three ways to transpose, and six to multiply matrices.
#include "autograd/ops.h"
#include "tensor/ladders.h"
#include "tutorials/support/ladder_table.h"
#include "tutorials/tutorial.h"

using namespace wick;

void compare_transposes(const Lesson& lesson) {
  const int64_t size = lesson.gpu_size(8192, 128);
  fmt::print("== Transposing {0} x {0}\n", size);
  const Tensor x = randn({size, size});
  const Tensor there = to(x, lesson.gpu());
  LadderTable table(lesson.gpu(), transpose(x), 2 * static_cast<double>(x.bytes()), "GB/s");
  for (const auto& rung : ladder::kTransposes)
    table.add(
        rung.name, [&] { return ladder::transpose(rung.method, there); }, 0);
  fmt::print("{}", table.text());

  if (lesson.gpu() != Device::sim) return;
  for (const auto& [name, method] : ladder::kTransposes) {
    const kernels::sim::Profile profile;
    ladder::transpose(method, there);
    lesson.save(fmt::format("transpose_{}.svg", name),
                profile.picture(fmt::format("One warp of the {} transpose", name)));
  }
}

void compare_products(const Lesson& lesson) {
  const int64_t size = lesson.gpu_size(4096, lesson.quick ? 64 : 128);
  fmt::print("\n== Multiplying {0} x {0} by {0} x {0}\n", size);
  const Tensor a = randn({size, size}, lesson.gpu());
  const Tensor b = randn({size, size}, lesson.gpu());
  const Tensor expected = matmul(to(a, Device::cpu), to(b, Device::cpu));
  LadderTable table(lesson.gpu(), expected, static_cast<double>(2 * size * size * size), "GFLOP/s");
  for (const auto& rung : ladder::kMatmuls) {
    const double tolerance = rung.method == ladder::MatmulMethod::tensor_cores ? 2e-3 : 1e-4;
    table.add(
        rung.name, [&] { return ladder::matmul(rung.method, a, b); }, tolerance);
  }
  if (lesson.gpu() == Device::cuda) table.add("cuBLAS", [&] { return matmul(a, b); });
  fmt::print("{}", table.text());
}

// Where in each kernel does the traffic come from?
void profile_products(const Lesson& lesson) {
  if (lesson.gpu() != Device::sim) return;
  fmt::print("\n== Line by line, for 64 x 64\n");
  const Tensor a = ones({64, 64}, {.device = Device::sim});
  for (const auto& [name, method] : {ladder::kMatmuls[0], ladder::kMatmuls[1]}) {
    const kernels::sim::Profile profile;
    ladder::matmul(method, a, a);
    lesson.save(fmt::format("{}.svg", name),
                profile.picture(fmt::format("One warp of the {} product", name)));
  }
  const kernels::sim::Profile profile;
  for (const auto& [name, method] : ladder::kMatmuls) ladder::matmul(method, a, a);
  fmt::print("{}", profile.table());
}

// f16 ends at 65504. Tensor cores add in f32, but their factors are rounded first.
void overflow_f16(const Lesson& lesson) {
  fmt::print("\n== 100000 times 0.001\n");
  const Tensor large = tensor({1e5}, {1, 1}, lesson.gpu());
  const Tensor small = tensor({1e-3}, {1, 1}, lesson.gpu());
  for (const auto& [name, method] : {ladder::kMatmuls[3], ladder::kMatmuls[4]}) {
    fmt::print("{}: {:.4g}\n", name, ladder::matmul(method, large, small).item());
  }
}

void run(const Lesson& lesson) {
  compare_transposes(lesson);
  compare_products(lesson);
  profile_products(lesson);
  overflow_f16(lesson);
}
