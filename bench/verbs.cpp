#include "bench/verbs.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "bench/turns.h"
#include "bench/verb_inputs.h"
#include "data/sources.h"
#include "report/stopwatch.h"
#include "report/units.h"

namespace wick::bench {
namespace {

/// A line for the shell, where $N is 1 or 10, and the environments in which its peer is fastest.
/// A job may read what one before it has written.
struct Job {
  std::string name, arguments;
  std::vector<std::string> peers = {"openblas", "mkl"};
};

const std::vector<Job> kJobs = {
    {"train mlp", "--data digits --epochs 1 --out mlp"},
    {"train cnn", "--data digits --steps $((100 * N)) --distort 0 --out cnn"},
    {"train classifier",
     "--data reviews.csv --epochs 1 --token-dropout 0 --dropout 0 --out critic"},
    {"train lm", "--data plain.txt --steps $((20 * N)) --out writer"},
    {"eval mlp", "--data digits"},
    {"eval cnn", "--data digits"},
    {"eval critic", "--data reviews.csv"},
    {"predict critic", "texts/*"},
    {"forward mlp", "--input batch --out logits"},
    {"inspect wide", ""},
    {"prune wide", "--amount 0.5 --out pruned"},
    {"quantize wide", "--data digits --out int8", {"mkl"}},
    {"export wide", "--out wide.onnx", {"onnx"}},
    {"tokenize critic", "--text \"$(head -n $((5 * N)) plain.txt)\"", {"mkl"}},
    {"generate gpt2", "--prompt 'Once upon' --temperature 0 --max-tokens $((20 * N))", {"llm"}},
    {"chat smollm2", "--temperature 0 --max-tokens $((20 * N)) <question", {"llm"}}};

struct Run {
  double seconds = INFINITY;
  int64_t peak_bytes = 0;
  nlohmann::json answer = {};
};

Run run_in(const Path& folder, int scale, const std::string& command) {
  const std::string line =
      fmt::format("cd '{}' && N={} && {} --json >answer 2>errors", folder.string(), scale, command);
  reset_peak_memory(Device::cpu);  // a child counts as having had the memory of its parent
  const report::Stopwatch stopwatch;
  const pid_t child = fork();
  if (child == 0) _exit(execl("/bin/sh", "sh", "-c", line.c_str(), nullptr));
  int status = 1;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  const double seconds = stopwatch.seconds();
  check(status == 0, "{} has failed:\n{}", command, read_file(folder / "errors", 1 << 24));
  return {seconds, 1024 * usage.ru_maxrss,
          nlohmann::json::parse(read_file(folder / "answer", 1 << 24))};
}

void check_agreement(const Job& job, const Run& own, const Run& peer) {
  for (const auto& [key, value] : peer.answer.items()) {
    const nlohmann::json& expected = own.answer.at(key);
    const bool agrees = value.is_number_float()
                            ? std::abs(value.get<double>() - expected.get<double>()) < 0.03
                            : value == expected;
    check(agrees, "{}: wick and its peer differ in {}", job.name, key);
  }
}

std::string wick_command(const std::string& arguments) {
  const Path programs = std::filesystem::canonical("/proc/self/exe").parent_path();
  return fmt::format("'{}' {} --device cpu --threads {}", (programs / "wick").string(), arguments,
                     thread_count());
}

std::string peer_command(const Python& python, const std::string& arguments) {
  return fmt::format(
      "PYTHONPATH='{0}/tests/pytorch' '{1}' '{0}/bench/verbs_peer.py' {2} --threads {3}",
      source_root().string(), python.program, arguments, thread_count());
}

/// The best runs of wick and of the peers.
std::pair<Run, Run> compare(const Job& job, const Path& folder, int scale,
                            const std::vector<Python>& pythons, int turns) {
  const bool writes = job.arguments.find("--out") != std::string::npos;
  const std::string arguments = job.name + " " + job.arguments + (writes ? " --force" : "");
  const auto keep_best = [&](Run& best, const std::string& command) {
    Run run = run_in(folder, scale, command);
    if (run.seconds < best.seconds) best = std::move(run);
  };
  Run own;
  Run peer;
  for (int turn = 0; turn < turns; ++turn) {
    keep_best(own, wick_command(arguments));
    for (const Python& python : pythons) keep_best(peer, peer_command(python, arguments));
  }
  check_agreement(job, own, peer);
  return {own, peer};
}

void prepare(const Path& folder, const Path& reviews, int scale) {
  write_verb_inputs(folder, reviews, scale);
  write_file(folder / "question", "Tell me a long story about a lighthouse.\n");
  for (const char* model : {"gpt2", "smollm2"}) {
    check(std::filesystem::exists(data::download_folder() / model),
          "verbs needs a model: ./run download {}", model);
    std::filesystem::create_directory_symlink(data::download_folder() / model, folder / model);
  }
  run_in(folder, scale,
         wick_command(
             "train mlp --width 1000 --layers $((2 * N)) --steps 1 --validation 0 --out wide"));
}

}  // namespace

void time_verbs(const Path& reviews, bool with_peers, int turns) {
  fmt::print("\nverbs: the best time of a whole process, and the fastest peer's over it\n");
  const Handover top;
  for (const int scale : {1, 10}) prepare(top.path / std::to_string(scale), reviews, scale);

  report::Table table(
      {"wick", "time", "ratio", "memory", "peer's", "time at 10 x", "ratio", "memory", "peer's"});
  for (const Job& job : kJobs) {
    auto pythons = with_peers ? find_peers(Device::cpu, job.peers) : std::vector<Python>();
    // Only the environments of ./run peers are known to have what each job imports.
    std::erase_if(pythons, [](const Python& one) { return one.name == "python3"; });
    report::Table::Row row = {job.name};
    for (const int scale : {1, 10}) {
      const auto [own, peer] =
          compare(job, top.path / std::to_string(scale), scale, pythons, turns);
      row.insert(
          row.end(),
          {report::duration(own.seconds),
           pythons.empty() ? "" : fmt::format("{:.1f}", peer.seconds / own.seconds),
           report::bytes(own.peak_bytes), pythons.empty() ? "" : report::bytes(peer.peak_bytes)});
    }
    table.add(row);
  }
  fmt::print("{}", table.text());
}

}  // namespace wick::bench
