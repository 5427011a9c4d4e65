#define CATCH_CONFIG_RUNNER
#include "kernels/runtime/cpu/parallel.h"
#include "tests/catch.h"
#include "tests/support.h"

// With --cuda first, the tests that loop over devices take `cuda` in the place of `sim`.
int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the runtime prints it
  constexpr int kSkipped = 77;
  if (argc > 1 && std::string_view(argv[1]) == "--cuda") {
    if (!wick::is_available(wick::Device::cuda)) {
      std::puts("skipped: there is no GPU to run on");
      return kSkipped;
    }
    wick::test::gpu = wick::Device::cuda;
    argv[1] = argv[0];
    --argc;
    ++argv;
  }
  wick::set_thread_count(3);  // an odd number divides few sizes evenly
  wick::kernels::cpu::set_elements_per_thread(2048);
  return Catch::Session().run(argc, argv) == 0 ? 0 : 1;
}
