#include "bench/checker.h"

#include <algorithm>

#include "bench/turns.h"
#include "nn/nn.h"
#include "optim/optim.h"
#include "report/stopwatch.h"
#include "report/table.h"
#include "report/units.h"
#include "tensor/ladders.h"

namespace wick::bench {

void time_checker(int turns) {
  report::Table table({"", "median", "best"});
  const auto add = [&](const char* name, const auto& work) {
    std::vector<double> seconds;
    for (int turn = 0; turn < turns; ++turn) {
      const report::Stopwatch stopwatch;
      work();
      seconds.push_back(stopwatch.seconds());
    }
    table.add(
        {name, report::duration(median(seconds)), report::duration(std::ranges::min(seconds))});
  };

  const Tensor a = randn({256, 256}, Device::sim);
  const Tensor b = randn({256, 256}, Device::sim);
  add("256 x 256 x 256, shared tiles",
      [&] { ladder::matmul(ladder::MatmulMethod::shared_tiles, a, b); });
  add("256 x 256 x 256, register tiles", [&] { matmul(a, b); });

  nn::MLP model;
  model.to(Device::sim);
  optim::AdamW optimizer(model.parameters());
  const Tensor images = randn({64, 784}, Device::sim);
  const Tensor labels = to(rand({64}, Device::sim) * 10, DType::i64);
  add("one step of the MLP, batch 64", [&] {
    optimizer.zero_grad();
    backward(cross_entropy(model(images), labels));
    optimizer.step();
  });
  fmt::print("\nchecker: kernels on sim, with every access checked, on one core\n{}", table.text());
}

}  // namespace wick::bench
