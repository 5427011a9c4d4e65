#include "tutorials/tutorial.h"

#include <CLI/CLI.hpp>

#include "data/images.h"
#include "report/characters.h"
#include "report/stopwatch.h"
#include "workflows/run_options.h"

void wick::Lesson::save(const std::string& name, std::string_view content) const {
  write_file(out / name, content);
  fmt::print("wrote {}\n", (out / name).string());
}

double wick::best_time(Device device, int64_t runs, const std::function<void()>& work) {
  double best = 1e9;
  for (int64_t run = 0; run < runs; ++run) {
    synchronize(device);
    const report::Stopwatch stopwatch;
    work();
    synchronize(device);  // a launch returns before its kernel has run
    best = std::min(best, stopwatch.seconds());
  }
  return best;
}

int main(int argc, char** argv) try {
  const std::string name = wick::Path(argv[0]).filename();
  wick::RunOptions options;
  std::string data = wick::data::mnist_folder();
  std::string out = "out/" + name;
  bool quick = false;

  CLI::App app("A program of the wick book", name);
  options.add_flags(app);
  app.add_option("--data", data, "The data set: see the chapter (default: the bundled MNIST)");
  app.add_option("--out", out, "The folder for what it writes")->capture_default_str();
  app.add_flag("--quick", quick, "Do less, to see that it runs");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // in a log, keep results in order with the progress
  const wick::Device device = options.apply();
  run({device, options.seed, data, out, quick, device == wick::Device::sim,
       !options.device.empty()});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", wick::report::printable(error.what()).c_str());
  return 1;
}
