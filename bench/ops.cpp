#include "bench/ops.h"

#include <algorithm>
#include <cmath>
#include <list>
#include <regex>

#include "autograd/ops.h"
#include "bench/op_list.h"
#include "bench/turns.h"
#include "report/stopwatch.h"
#include "report/units.h"
#include "tensor/safetensors.h"

namespace wick::bench {
namespace {

// ops_peer.py knows these by name. The sizes are primes, which no kernel was tuned to.
const std::vector<std::string> kLayouts = {"small", "large", "strided", "broadcast"};

OpInputs make_inputs(const std::string& layout, Device device) {
  const bool is_small = layout == "small";
  const int64_t rows = is_small ? 13 : device == Device::cuda ? 8209 : 1531;
  const int64_t columns = is_small ? 37 : device == Device::cuda ? 4099 : 1021;
  // Strided tensors lie in memory with their last two axes swapped.
  const auto lay_out = [&](const Tensor& x) {
    return layout == "strided" ? transpose(contiguous(transpose(x))) : x;
  };
  const auto draw = [&](const Shape& shape) { return lay_out(rand(shape, device) + 0.5); };
  const auto below = [&](int64_t limit, const Shape& shape) {
    return to(to(rand(shape) * limit, DType::i64), device);
  };
  return {.x = draw({rows, columns}),
          .y = draw({rows, layout == "broadcast" ? 1 : columns}),
          .row = rand({columns}, device),
          .weight = randn({67, columns}, device),
          .mask = lay_out(rand({rows, columns}, device) < 0.5),
          .picks = lay_out(below(columns, {rows, columns})),
          .ids = below(std::min(rows, columns), {rows}),
          .images = draw(is_small ? Shape{2, 12, 7, 5} : Shape{29, 12, 61, 47}),
          .filters = randn({20, 12, 3, 3}, device),
          .qkv = draw(is_small ? Shape{2, 7, 288} : Shape{11, 211, 288})};
}

NamedTensors by_name(const OpInputs& in) {
  return {{"x", in.x},           {"y", in.y},           {"row", in.row},
          {"weight", in.weight}, {"mask", in.mask},     {"picks", in.picks},
          {"ids", in.ids},       {"images", in.images}, {"filters", in.filters},
          {"qkv", in.qkv}};
}

bool uses(const Op& op, const std::string& names) {
  return std::regex_search(op.pytorch, std::regex("\\b(" + names + ")\\b"));
}

/// One op on one layout of inputs, with or without gradients.
class Trial {
 public:
  Trial(const Op& op, OpInputs inputs, bool backwards) : op_(op), in_(std::move(inputs)) {
    if (!backwards) return;
    for (Tensor* input :
         {&in_.x, &in_.y, &in_.row, &in_.weight, &in_.images, &in_.filters, &in_.qkv})
      leaves_.push_back(*input = with_grad(*input));
    if (const Tensor out = result(); out.requires_grad()) grad_ = ones_like(out);
  }

  Tensor result() const { return op_.call(in_); }
  bool has_gradient() const { return grad_.defined(); }

  double time(int repeats) const {
    const report::Stopwatch stopwatch;
    for (int i = 0; i < repeats; ++i) {
      const Tensor out = result();
      if (has_gradient()) backward(out, grad_);
      for (const Tensor& leaf : leaves_) set_grad(leaf, {});
    }
    synchronize(in_.x.device());
    return stopwatch.seconds() / repeats;
  }

 private:
  const Op& op_;
  OpInputs in_;
  std::vector<Tensor> leaves_;
  Tensor grad_;
};

struct Times {
  double own, peer;  ///< the best of each. Without a peer, that is infinite
};

Times compare(const Trial& trial, std::list<Peer>& peers, int turns) {
  for (const Peer& peer : peers) peer.freeze();
  trial.time(1);
  const int repeats = 1 + static_cast<int>(std::min(2e-3 / trial.time(1), 300.0));
  std::vector<Runner> runners = {{"wick", [&] { return trial.time(repeats); }}};
  for (Peer& peer : peers) runners.push_back({"", [&] { return peer.time(repeats); }});
  // The first goes after a pause find the threads on one core and the caches cold.
  for (int turn = 0; turn < turns; ++turn) {
    for (Runner& runner : runners) {
      for (const Peer& peer : peers) peer.freeze();
      if (!peers.empty()) wait_for_quiet(std::chrono::milliseconds(5));
      double best = runner.time();
      for (const report::Stopwatch turn_time; turn_time.seconds() < 0.02;)
        best = std::min(best, runner.time());
      runner.seconds.push_back(best);
    }
  }
  Times times{std::ranges::min(runners[0].seconds), INFINITY};
  for (size_t i = 1; i < runners.size(); ++i)
    times.peer = std::min(times.peer, std::ranges::min(runners[i].seconds));
  return times;
}

}  // namespace

void time_ops(Device device, const std::string& part, const std::vector<Python>& pythons,
              int turns) {
  fmt::print("\nops: wick's best time, and the fastest PyTorch's over it. + is with gradients\n");
  const Handover folder;
  std::filesystem::create_directory(folder.path);
  std::map<std::string, OpInputs> inputs;
  for (const std::string& layout : kLayouts) {
    inputs[layout] = make_inputs(layout, device);
    if (!pythons.empty()) save_safetensors(folder.path / layout, by_name(inputs[layout]));
  }
  std::list<Peer> peers;
  for (const Python& python : pythons) {
    const std::vector<std::string> arguments = {folder.path, to_string(device),
                                                std::to_string(thread_count())};
    peers.emplace_back(python, "ops_peer.py", arguments).wait_until_ready();
  }

  report::Table table({"op", "small", "+", "large", "+", "strided", "+", "broadcast", "+"});
  std::map<std::string, std::vector<double>> ratios;
  for (const Op& op : all_ops()) {
    if (!std::regex_search(op.name, std::regex(part))) continue;
    report::Table::Row row = {op.name};
    for (const std::string& layout : kLayouts) {
      for (const bool backwards : {false, true}) {
        std::string& cell = row.emplace_back();
        if (layout == "broadcast" && !uses(op, "y")) continue;
        const Trial trial(op, inputs[layout], backwards);
        if (backwards && !trial.has_gradient()) continue;
        // A sample of the result is enough for the peer to see that it computes the same.
        const Tensor result = flatten(unsqueeze(trial.result().detach(), 0));
        const Tensor sample = slice(result, 0, 0, kEnd, 1 + result.numel() / 1000);
        if (!peers.empty())
          save_safetensors(folder.path / "sample", {{"sample", to(sample, DType::f32)}});
        for (Peer& peer : peers)
          peer.ask(fmt::format("{} {} {}", layout, int{backwards}, op.pytorch));

        const auto [own, peer] = compare(trial, peers, turns);
        cell = report::duration(own);
        if (peers.empty()) continue;
        cell += fmt::format(" {:5.2f}", peer / own);
        ratios[layout == "small" ? "small" : "large"].push_back(peer / own);
      }
    }
    table.add(row);
  }

  fmt::print("{}", table.text());
  for (const auto& [size, all] : ratios) {
    double logarithms = 0;
    for (const double ratio : all) logarithms += std::log(ratio);
    fmt::print("{} inputs: geometric mean {:.2f}, worst {:.2f}, {} of {} under 0.9\n", size,
               std::exp(logarithms / static_cast<double>(all.size())), std::ranges::min(all),
               std::ranges::count_if(all, [](double ratio) { return ratio < 0.9; }), all.size());
  }
}

}  // namespace wick::bench
