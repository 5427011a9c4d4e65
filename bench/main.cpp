// Times wick beside its peers.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <list>

#include "bench/cases.h"
#include "bench/checker.h"
#include "bench/inference.h"
#include "bench/limit.h"
#include "bench/llm.h"
#include "bench/ops.h"
#include "bench/random_glm.h"
#include "bench/tokenizer.h"
#include "bench/turns.h"
#include "bench/verbs.h"
#include "data/sources.h"
#include "kernels/runtime/cpu/instruction_set.h"
#include "report/stopwatch.h"
#include "report/units.h"
#include "tensor/safetensors.h"
#include "workflows/run_options.h"

namespace wick::bench {
namespace {

struct Settings {
  std::string name, dtype, out, ops;
  int64_t layers = 28;
  std::string reviews = data::download_folder() / "imdb";
  int turns = 9;
  bool alone = false;
  bool eager_only = false;
  bool avx2 = false;

  bool wants_mode(const std::string& mode, Device device) const {
    if (mode == "graph") return device == Device::cuda && !eager_only;
    return !eager_only || !mode.ends_with("compiled");
  }

  /// Without a name, the slow and the large are left out, and so is what needs IMDB if that is not
  /// here.
  bool wants(const std::string& group) const {
    if (!name.empty()) return name == group;
    if (group == "reviews" || group == "tokenizer") return std::filesystem::exists(reviews);
    return !std::set<std::string>{"sizes", "gpt2", "decode", "prune", "chatglm3", "ops", "verbs"}
                .contains(group);
  }
};

void run_case(const Case& test, Device device, const std::vector<Python>& pythons,
              const Settings& settings) {
  fmt::print("\n{}: {}, {}\n", test.name, test.description, test.dtype);
  Work work = test.prepare(device);
  const Handover file;
  if (!pythons.empty()) save_safetensors(file.path, work.shared);
  work.shared.clear();
  const int repeats =
      device == Device::cuda && test.name != "mnist" ? 30 * work.repeats : work.repeats;

  std::vector<Runner> runners = {{"wick", [&] {
                                    const report::Stopwatch stopwatch;
                                    for (int i = 0; i < repeats; ++i) work.run();
                                    synchronize(device);
                                    return stopwatch.seconds() / repeats;
                                  }}};
  reset_peak_memory(device);
  runners[0].time();  // to warm up

  std::vector<Peer*> peer_of = {nullptr};
  std::list<Peer> peers;
  for (const Python& python : pythons) {
    for (const std::string& mode : test.modes) {
      // The OpenBLAS build takes over four times as long in bf16 as the other.
      if (test.dtype == DType::bf16 && python.name == "openblas" && pythons.size() > 1) continue;
      if (!settings.wants_mode(mode, device)) continue;
      Peer& peer = peers.emplace_back(
          python, "pytorch_peer.py",
          std::vector<std::string>{test.name, file.path, mode, to_string(test.dtype),
                                   to_string(device), std::to_string(thread_count())});
      runners.push_back(
          {fmt::format("PyTorch {} ({}, {})", peer.wait_until_ready(), python.name, mode),
           [&peer, repeats] { return peer.time(repeats); }});
      peer_of.push_back(&peer);
    }
  }

  double limit = 0;
  take_turns(runners, settings.turns, [&] {
    if (device == Device::cpu) limit = std::max(limit, measure_limit(test.dtype));
  });
  print_times(
      runners, {"GFLOP/s", "of the limit", "peak memory", "over idle"}, [&](const Runner& runner) {
        const double speed = work.flops / std::ranges::min(runner.seconds);
        Peer* peer = peer_of[&runner - runners.data()];
        const PeakMemory memory = peer != nullptr ? peer->peak_memory() : peak_memory(device);
        return report::Table::Row{fmt::format("{:.0f}", speed / 1e9),
                                  limit > 0 ? fmt::format("{:.0f}%", 100 * speed / limit) : "",
                                  report::bytes(memory.whole), report::bytes(memory.over_idle)};
      });
  if (limit > 0) fmt::print("the limit was {:.0f} GFLOP/s\n", limit / 1e9);
  std::fflush(stdout);
}

void run_all(Device device, const Settings& settings) {
  if (settings.name == "random-glm") {
    check(!settings.out.empty(), "random-glm needs --out, the folder to write");
    return write_random_glm(settings.out, settings.layers);
  }
  check(device != Device::sim,
        "times on sim say nothing about a GPU: 'bench checker' times sim itself");
  check(!settings.avx2 || settings.name != "verbs", "--avx2 cannot hold the wick command to AVX2");
  if (settings.name == "checker") return time_checker(settings.turns);
  const std::vector<Python> pythons = settings.alone ? std::vector<Python>() : find_peers(device);
  const auto& sets = kernels::cpu::instruction_sets();
  const auto set = settings.avx2
                       ? std::ranges::find(sets, "AVX2", &kernels::cpu::InstructionSet::name)
                       : sets.begin();
  check(set != sets.end(), "this processor has no AVX2");
  kernels::cpu::use_instruction_set(*set);
  choose_instructions_of_peers(settings.avx2);
  fmt::print("{}, {} threads, {}; {} turns each\n", device, thread_count(), set->name,
             settings.turns);
  if (pythons.empty() && !settings.alone)
    fmt::print("PyTorch is not installed: ./run peers gets it\n");
  if (settings.name.empty() && !std::filesystem::exists(settings.reviews))
    fmt::print("reviews and tokenizer need IMDB: ./run download imdb gets it\n");

  for (const Case& test : all_cases(settings.reviews)) {
    const bool has_dtype = settings.dtype.empty() || settings.dtype == to_string(test.dtype);
    if (settings.wants(test.name) && has_dtype) run_case(test, device, pythons, settings);
  }
  if (settings.wants("ops")) time_ops(device, settings.ops, pythons, settings.turns);
  if (settings.wants("inference"))
    time_inference(device,
                   settings.alone ? pythons : find_peers(device, {"openblas", "mkl", "onnx"}),
                   settings.turns);
  if (settings.wants("decode"))
    time_decoding(device, settings.alone ? pythons : find_peers(device, {"llm"}), settings.turns);
  if (settings.wants("chatglm3")) time_full_size(device, settings.turns);
  if (device != Device::cpu) return;
  if (settings.wants("prune")) time_pruning(pythons, settings.turns);
  if (settings.wants("tokenizer")) time_tokenizer(settings.reviews, pythons, settings.turns);
  if (settings.wants("verbs")) time_verbs(settings.reviews, !settings.alone, settings.turns);
  if (settings.wants("checker")) time_checker(settings.turns);
}

}  // namespace
}  // namespace wick::bench

int main(int argc, char** argv) try {
  wick::RunOptions options;
  wick::bench::Settings settings;
  std::set<std::string> names = {"chatglm3", "checker",    "decode",    "inference", "ops",
                                 "prune",    "random-glm", "tokenizer", "verbs"};
  for (const auto& test : wick::bench::all_cases({})) names.insert(test.name);

  CLI::App app("Benchmarks, beside PyTorch where it is installed", "bench");
  options.add_flags(app);
  app.add_option("name", settings.name, "Only this one")->check(CLI::IsMember(names));
  app.add_option("--dtype", settings.dtype, "Only in f32 or bf16")
      ->check(CLI::IsMember({"f32", "bf16"}));
  app.add_option("--ops", settings.ops, "Only the ops that match this regular expression");
  app.add_option("--data", settings.reviews, "IMDB, unless ./run download has it");
  app.add_option("--turns", settings.turns, "How often each is timed")->check(CLI::Range(1, 1000));
  app.add_flag("--avx2", settings.avx2, "Hold wick and PyTorch to AVX2, as on most laptops");
  app.add_flag("--alone", settings.alone, "Without peers");
  app.add_flag("--eager-only", settings.eager_only,
               "Without torch.compile, which is slow to start");
  app.add_option("--out", settings.out, "Where random-glm writes a ChatGLM3 with random weights");
  app.add_option("--layers", settings.layers, "And how many layers that has")
      ->check(CLI::Range(1, 28));
  CLI11_PARSE(app, argc, argv);

  wick::bench::run_all(options.apply(), settings);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 1;
}
