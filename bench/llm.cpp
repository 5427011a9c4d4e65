#include "bench/llm.h"

#include <algorithm>
#include <list>

#include "autograd/ops.h"
#include "bench/limit.h"
#include "bench/random_glm.h"
#include "bench/turns.h"
#include "data/sources.h"
#include "report/stopwatch.h"
#include "report/units.h"
#include "tensor/safetensors.h"
#include "workflows/generate.h"
#include "workflows/model_folder.h"
#include "workflows/prune_blocks.h"
#include "workflows/quantize_layers.h"

namespace wick::bench {
namespace {

const std::vector<int64_t> kPrompt = {64790, 64792, 64795, 30910, 13, 14980, 64796};
constexpr int kTokensPerTurn = 3;

/// The temporary folder is often in memory, and too small.
Handover large_folder() { return {data::download_folder() / fmt::format("bench-{}", getpid())}; }

/// All but the embedding, of which a token needs one row.
double bytes_per_token(const Model& model) {
  int64_t bytes = 0;
  for (const auto& [name, x] : model.network->state_dict())
    bytes += name.starts_with("embedding.") ? 0 : x.bytes();
  return static_cast<double>(bytes);
}

Runner decoder(const std::string& name, const Model& model, int tokens) {
  return {name, [reader = std::make_shared<Reader>(model.language_model()), tokens] {
            reader->generate(kPrompt, 1);
            const report::Stopwatch stopwatch;
            reader->generate(kPrompt, tokens, {.temperature = 0});
            return stopwatch.seconds() / tokens;
          }};
}

/// As the command does it: saved, and mapped again.
Model changed(const Path& from, const Path& to, published::Form form,
              const std::function<void(Model&, const LayerDone&)>& change) {
  Model model = load_model(from);
  save_changed(model, to, IfExists::refuse, form,
               [&](const LayerDone& done) { change(model, done); });
  return load_model(to);
}

std::optional<Python> with_modules(const std::vector<Python>& pythons, const std::string& modules) {
  for (const Python& python : pythons) {
    if (can_import(python.program, modules)) return python;
  }
  return {};
}

}  // namespace

void time_decoding(Device device, const std::vector<Python>& pythons, int turns) {
  fmt::print("\ndecode: one token from four layers of ChatGLM3 and its head\n");
  const Handover folder = large_folder();
  const Path dense = folder.path / "dense";
  write_random_glm(dense, 4);

  std::list<std::pair<std::string, Model>> models;
  models.emplace_back("wick f16", load_model(dense));
  models.emplace_back("wick int8", changed(dense, folder.path / "int8", published::Form::as_it_is,
                                           [](Model& model, const LayerDone& done) {
                                             quantize_layers(model, {}, done);
                                           }));
  models.emplace_back("wick f16, 50% sparse",
                      changed(dense, folder.path / "sparse", published::Form::sparse,
                              [](Model& model, const LayerDone& done) {
                                prune_blocks(model, {.layers = {"blocks", "head"}}, done);
                              }));
  std::vector<Runner> runners;
  std::vector<double> bytes;
  for (const auto& [name, model] : models) {
    move_to(model, device);
    runners.push_back(decoder(name, model, kTokensPerTurn));
    bytes.push_back(bytes_per_token(model));
  }

  std::list<Peer> peers;
  if (const auto python = with_modules(pythons, "llama_cpp, gguf");
      python && device == Device::cpu) {
    const Path expected = folder.path / "expected.safetensors";
    Reader reader(models.front().second.language_model());
    save_safetensors(expected,
                     {{"input", tensor(kPrompt)}, {"expected", reader.next_logits(kPrompt)}});
    for (const int bits : {16, 8}) {
      Peer& peer =
          peers.emplace_back(*python, "llama_peer.py",
                             std::vector<std::string>{dense, std::to_string(bits),
                                                      std::to_string(thread_count()), expected});
      runners.push_back(
          {fmt::format("llama.cpp {} ({})", bits == 16 ? "F16" : "Q8_0", peer.wait_until_ready()),
           [&peer] { return peer.time(kTokensPerTurn); }});
      bytes.push_back(bytes[0] * (bits == 16 ? 1 : 34.0 / 64));  // Q8_0: 32 codes and an f16 scale
    }
  }

  sync();  // writing the files back would take memory's time
  double limit = 0;
  take_turns(runners, turns, [&] {
    if (device == Device::cpu) limit = std::max(limit, measure_memory_limit());
  });
  print_times(runners, {"weights", "GB/s", "of the limit"}, [&](const Runner& runner) {
    const double read = bytes.at(&runner - runners.data());
    const double speed = read / std::ranges::min(runner.seconds);
    return report::Table::Row{report::bytes(static_cast<int64_t>(read)),
                              fmt::format("{:.1f}", speed / 1e9),
                              limit > 0 ? fmt::format("{:.0f}%", 100 * speed / limit) : ""};
  });
  if (limit > 0) fmt::print("the limit was {:.1f} GB/s\n", limit / 1e9);
}

void time_pruning(const std::vector<Python>& pythons, int turns) {
  fmt::print("\nprune: half of the 204 million weights of a ChatGLM3 layer, under one threshold\n");
  const Handover folder = large_folder();
  write_random_glm(folder.path, 1);
  PrunedBlock result{};
  std::vector<Runner> runners = {{"wick", [&] {
                                    kernels::reset_memory_peak(Device::cpu);
                                    Model model = load_model(folder.path);
                                    prune_blocks(model, {}, {},
                                                 [&](const PrunedBlock& block) { result = block; });
                                    return result.seconds;
                                  }}};
  reset_peak_memory(Device::cpu);
  runners[0].time();

  std::optional<Peer> peer;
  if (!pythons.empty()) {
    peer.emplace(pythons[0], "prune_peer.py",
                 std::vector<std::string>{folder.path, "0", "0.5", std::to_string(thread_count()),
                                          std::to_string(result.zeros)});
    runners.push_back({"PyTorch " + peer->wait_until_ready(), [&] { return peer->time(1); }});
    turns = std::min(turns, 3);  // it takes most of a minute
  }
  take_turns(runners, turns);
  print_times(runners, {"peak memory"}, [&](const Runner& runner) {
    const PeakMemory memory =
        &runner == runners.data() ? peak_memory(Device::cpu) : peer->peak_memory();
    return report::Table::Row{report::bytes(memory.whole)};
  });
}

void time_full_size(Device device, int turns) {
  fmt::print("\nchatglm3: one token from all 28 layers\n");
  const Handover folder = large_folder();
  write_random_glm(folder.path);
  reset_peak_memory(device);
  const Model model = load_model(folder.path);
  move_to(model, device);
  std::vector<Runner> runners = {decoder("wick f16", model, 4)};
  take_turns(runners, turns);
  print_times(runners, {"GB/s", "peak memory"}, [&](const Runner& runner) {
    return report::Table::Row{
        fmt::format("{:.1f}", bytes_per_token(model) / std::ranges::min(runner.seconds) / 1e9),
        report::bytes(peak_memory(device).whole)};
  });
}

}  // namespace wick::bench
