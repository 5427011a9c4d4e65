// Where a training step spends its time, and what fusing, packing and bf16 each gain
#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "autograd/graph.h"
#include "kernels/runtime/cpu/instruction_set.h"
#include "nn/nn.h"
#include "optim/optim.h"
#include "report/plot.h"
#include "report/table.h"
#include "report/units.h"
#include "tutorials/tutorial.h"
#include "workflows/op_profile.h"

using namespace wick;

namespace {

using Tensors = std::vector<Tensor>;
using Lengths = std::vector<int64_t>;

/// One way to do some work, and what has been measured of it.
struct Way {
  std::string name;
  std::function<Tensors()> work;  // returns what the other ways must agree with
  double error = 0;
  int64_t peak_bytes = 0;
  std::vector<double> seconds = {};  // of each turn, the shortest first

  double best() const { return seconds.front(); }
  double median() const { return seconds[seconds.size() / 2]; }
};
using Ways = std::vector<Way>;

void take_turns(Ways& ways, Device device, int64_t turns) {
  for (Way& way : ways) way.work();  // to warm up
  for (int64_t turn = 0; turn < turns; ++turn) {
    for (Way& way : ways) way.seconds.push_back(best_time(device, 1, way.work));
  }
  for (Way& way : ways) std::ranges::sort(way.seconds);
}

/// The error is the largest difference from the first way, as a share of the largest element.
void check_results(Ways& ways, double tolerance) {
  const Tensors expected = ways.front().work();
  for (Way& way : std::span(ways).subspan(1)) {
    const Tensors results = way.work();
    const NoGrad no_grad;
    for (size_t i = 0; i < results.size(); ++i) {
      const double error = (amax(abs(results[i] - expected[i])) / amax(abs(expected[i]))).item();
      check(error <= tolerance, "'{}' differs from '{}' by {:.0e}, so their times mean nothing",
            way.name, ways.front().name, error);
      way.error = std::max(way.error, error);
    }
  }
}

/// The most memory that `work` holds at once, beyond what was in use before it.
int64_t peak_bytes_of(Device device, const std::function<void()>& work) {
  kernels::reset_memory_peak(device);
  const int64_t before = kernels::memory_statistics(device).bytes_in_use;
  work();
  return kernels::memory_statistics(device).peak_bytes_in_use - before;
}

/// Checks, measures and prints. A gain is the first way's median over this way's.
Ways compare(Ways ways, Device device, int64_t turns, double tolerance = 1e-3) {
  check_results(ways, tolerance);
  for (Way& way : ways) way.peak_bytes = peak_bytes_of(device, way.work);
  take_turns(ways, device, turns);

  report::Table table({"way", "error", "best", "median", "gain", "memory (MiB)"});
  for (const Way& way : ways) {
    table.add({way.name, fmt::format("{:.0e}", way.error), report::duration(way.best()),
               report::duration(way.median()),
               fmt::format("{:.2f}", ways.front().median() / way.median()),
               fmt::format("{:.1f}", static_cast<double>(way.peak_bytes) / (1 << 20))});
  }
  fmt::print("{}", table.text());
  return ways;
}

/// A Tiny Transformer, and a batch of random texts of one length.
struct Trainer {
  explicit Trainer(const Lesson& lesson)
      : texts(lesson.size(4, 4, 2)),
        length(lesson.size(256, 32, 4)),
        turns(lesson.size(5, 3, 1)),
        options{.vocab_size = lesson.size(10'000, 100, 8),
                .width = lesson.size(256, 32, 8),
                .layers = lesson.size(4, 2, 1),
                .heads = lesson.size(4, 2, 1),
                .max_length = lesson.size(512, 32, 4)},
        model(options),
        // At a rate of zero it does all its work, and yet every step starts from the same weights.
        optimizer(model.parameters(), {.lr = 0}),
        ids(to(to(rand({texts, length}) * options.vocab_size, DType::i64), lesson.device)),
        labels(to(to(rand({texts}) * options.classes, DType::i64), lesson.device)) {
    model.to(lesson.device);
    weights = model.state_dict();
  }

  /// The rest of a training step. Returns the logits, and a gradient that has passed every block.
  Tensors learn_from(const Tensor& logits) {
    backward(cross_entropy(logits, labels));
    optimizer.step();
    const Tensor gradient = grad_of(weights.at("blocks.0.attention.qkv_proj.weight"));
    optimizer.zero_grad();
    return {logits.detach(), gradient};
  }

  Tensors step() { return learn_from(model(ids)); }

  int64_t texts, length, turns;
  nn::LiteTransformerOptions options;
  nn::LiteTransformer model;
  optim::AdamW optimizer;
  Tensor ids, labels;
  NamedTensors weights;
};

// This comes first in the program, so that nothing has run before it.
void time_the_first_steps(const Lesson& lesson, Trainer& trainer) {
  fmt::print("== The same step, again and again\n");
  const auto allocations = [&] {
    return kernels::memory_statistics(lesson.device).system_allocations;
  };
  report::Table table({"step", "time", "blocks from the system"});
  for (int64_t step = 1; step <= lesson.size(5, 5, 2); ++step) {
    const int64_t before = allocations();
    const double seconds = best_time(lesson.device, 1, [&] { trainer.step(); });
    table.add(
        {report::count(step), report::duration(seconds), report::count(allocations() - before)});
  }
  fmt::print("{}", table.text());
}

/// Gives each op the time since the end of the one before.
struct OpClock : Watcher {
  void see(Pass pass, std::string_view op, const Tensor& result) override {
    if (result.defined()) synchronize(result.device());
    const double start = std::exchange(last_end, stopwatch.seconds());
    seconds[std::string(op)][pass] += last_end - start;
  }

  report::Stopwatch stopwatch;
  double last_end = 0;
  std::map<std::string, std::map<Pass, double>> seconds;
};

struct Flops {
  int64_t linear = 0, attention = 0;

  int64_t all() const { return linear + attention; }
};

/// Those of the blocks' products, in a training step on texts of these lengths.
Flops count_flops(const nn::LiteTransformerOptions& options, const Lengths& lengths) {
  const int64_t width = options.width;
  const int64_t weights = (3 + 1 + 2 * options.ffn_factor) * width * width;
  Flops flops;
  for (const int64_t length : lengths) {
    flops.linear += options.layers * 6 * length * weights;
    flops.attention += options.layers * 12 * length * length * width;
  }
  return flops;
}

double giga(int64_t flops) { return static_cast<double>(flops) / 1e9; }

/// Prints the mean of several steps, and returns each op's seconds in one.
std::map<std::string, double> profile(Trainer& trainer) {
  fmt::print("\n== The ops of a step on {} texts of {} tokens\n", trainer.texts, trainer.length);
  OpClock clock;
  for (int64_t turn = 0; turn < trainer.turns; ++turn) trainer.step();

  const auto steps = static_cast<double>(trainer.turns);
  std::map<std::string, double> totals;
  report::Table table({"op", "forward (ms)", "backward (ms)", "update (ms)", "share"});
  for (auto& [op, passes] : clock.seconds) {
    report::Table::Row row{op};
    for (const Pass pass : {Pass::forward, Pass::backward, Pass::update}) {
      row.push_back(passes.contains(pass) ? fmt::format("{:.1f}", 1e3 * passes[pass] / steps) : "");
      totals[op] += passes[pass] / steps;
    }
    row.push_back(report::percent(totals[op] * steps / clock.last_end));
    table.add(row);
  }
  fmt::print("{}", table.text());
  return totals;
}

void save_the_timeline(const Lesson& lesson, Trainer& trainer) {
  const OpProfile timeline;
  trainer.step();
  lesson.save("trace.json", timeline.trace());
}

// One large product shows about how fast this machine can multiply at all.
void show_the_rates(const Lesson& lesson, const Trainer& trainer,
                    const std::map<std::string, double>& seconds) {
  fmt::print("\n== The arithmetic of that step\n");
  const Flops flops = count_flops(trainer.options, Lengths(trainer.texts, trainer.length));
  double whole_step = 0;
  for (const auto& [op, time] : seconds) whole_step += time;
  const int64_t n = lesson.size(1024, 128, 8);
  const Tensor square = randn({n, n}, lesson.device);

  report::Table table({"work", "GFLOP", "time", "GFLOP/s"});
  const auto add = [&](const std::string& name, int64_t count, double time) {
    table.add({name, fmt::format("{:.1f}", giga(count)), report::duration(time),
               fmt::format("{:.0f}", giga(count) / time)});
  };
  add("linear", flops.linear, seconds.at("linear"));
  add("attention", flops.attention, seconds.at("attention"));
  add("the whole step", flops.all(), whole_step);
  add("a large product", 2 * n * n * n,
      best_time(lesson.device, 3 * trainer.turns, [&] { matmul(square, square); }));
  fmt::print("{}", table.text());
}

Tensor plain_norm(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  const Tensor centred = x - mean(x, -1, /*keepdim=*/true);
  const Tensor variance = mean(square(centred), -1, /*keepdim=*/true);
  return centred * rsqrt(variance + 1e-5) * weight + bias;
}

Tensor plain_linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  return matmul(x, transpose(weight)) + bias;
}

/// For `qkv` [texts * length, 3 * width].
Tensor plain_attention(const Tensor& qkv, int64_t texts, int64_t heads) {
  Tensors parts = split(qkv, qkv.size(1) / 3, 1);
  for (Tensor& part : parts)
    part = transpose(reshape(part, {texts, qkv.size(0) / texts, heads, -1}), 1, 2);
  const Tensor scores = matmul(parts[0], transpose(parts[1])) / std::sqrt(parts[0].size(-1));
  return reshape(transpose(matmul(softmax(scores), parts[2]), 1, 2), {qkv.size(0), -1});
}

/// The Tiny Transformer's logits, from its own weights but without a fused op.
Tensor plain_model(Trainer& trainer) {
  const auto layer = [&](auto op, const std::string& name, const Tensor& x) {
    return op(x, trainer.weights.at(name + ".weight"), trainer.weights.at(name + ".bias"));
  };
  Tensor x = trainer.model.embed(nn::pack(trainer.ids), 0);
  for (int64_t i = 0; i < trainer.options.layers; ++i) {
    const std::string block = fmt::format("blocks.{}.", i);
    Tensor y = layer(plain_norm, block + "norm1", x);
    y = layer(plain_linear, block + "attention.qkv_proj", y);
    y = plain_attention(y, trainer.texts, trainer.options.heads);
    x = x + layer(plain_linear, block + "attention.output", y);
    y = layer(plain_norm, block + "norm2", x);
    y = gelu(layer(plain_linear, block + "ffn.net.0", y));
    x = x + layer(plain_linear, block + "ffn.net.2", y);
  }
  x = reshape(layer(plain_norm, "norm", x), {trainer.texts, trainer.length, -1});
  return layer(plain_linear, "head", mean(x, 1));
}

using Op = std::function<Tensor(const Tensors&)>;

/// A forward and a backward pass of `op`, which give its result and every input's gradient.
Way both_passes(const std::string& name, const Op& op, const Tensors& inputs, const Tensor& grad) {
  return {name, [=] {
            Tensors leaves;
            for (const Tensor& input : inputs) leaves.push_back(with_grad(input));
            Tensors results{op(leaves)};
            backward(results.front(), grad);
            for (const Tensor& leaf : leaves) results.push_back(grad_of(leaf));
            return results;
          }};
}

void fuse_single_ops(const Lesson& lesson, const Trainer& trainer) {
  const int64_t tokens = trainer.texts * trainer.length;
  const int64_t width = trainer.options.width;
  const int64_t hidden = trainer.options.ffn_factor * width;
  const int64_t heads = trainer.options.heads;
  const auto random = [&](const Shape& shape) { return randn(shape, lesson.device); };
  const auto fuse = [&](const std::string& title, const Tensors& inputs, const Tensor& grad,
                        const Op& plain, const Op& fused) {
    fmt::print("\n== Fusing {}\n", title);
    compare(
        {both_passes("plain ops", plain, inputs, grad), both_passes("fused", fused, inputs, grad)},
        lesson.device, lesson.size(21, 3, 1));
  };

  fuse(
      "layer norm", {random({tokens, width}), random({width}), random({width})},
      random({tokens, width}), [](const Tensors& in) { return plain_norm(in[0], in[1], in[2]); },
      [](const Tensors& in) { return layer_norm(in[0], in[1], in[2]); });
  fuse(
      "linear, bias and GELU",
      {random({tokens, width}), random({hidden, width}) / std::sqrt(width), random({hidden})},
      random({tokens, hidden}),
      [](const Tensors& in) { return gelu(plain_linear(in[0], in[1], in[2])); },
      [](const Tensors& in) { return linear(in[0], in[1], in[2], Activation::gelu); });
  fuse(
      "attention", {random({tokens, 3 * width})}, random({tokens, width}),
      [&](const Tensors& in) { return plain_attention(in[0], trainer.texts, heads); },
      [&](const Tensors& in) {
        return attention({in[0], Lengths(trainer.texts, trainer.length)}, {.heads = heads});
      });
}

Ways fuse_the_step(const Lesson& lesson, Trainer& trainer) {
  fmt::print("\n== Fusing all three, in a whole step\n");
  return compare({{"plain ops", [&] { return trainer.learn_from(plain_model(trainer)); }},
                  {"fused", [&] { return trainer.step(); }}},
                 lesson.device, trainer.turns);
}

Ways pack_the_texts(const Lesson& lesson, Trainer& trainer) {
  constexpr std::array kSixteenths = {16, 3, 6, 1};  // of the longest text
  Lengths lengths, with_fillers;
  Tensors texts;
  for (int64_t i = 0; i < trainer.texts; ++i) {
    const int64_t length = ceil_div(kSixteenths.at(i) * trainer.length, 16);
    texts.push_back(slice(select(trainer.ids, 0, i), 0, 0, length));
    lengths.push_back(length);
    with_fillers.insert(with_fillers.end(), {length, trainer.length - length});
  }
  // In place of a mask, each text's fillers count as a text of their own, whose logits are dropped.
  const Sequences padded(flatten(trainer.ids), with_fillers);
  const Sequences packed(cat(texts), lengths);
  const auto padded_step = [&] {
    return trainer.learn_from(slice(trainer.model(padded), 0, 0, kEnd, /*step=*/2));
  };
  const auto packed_step = [&] { return trainer.learn_from(trainer.model(packed)); };

  fmt::print("\n== Packing texts of {} to {} tokens\n", std::ranges::min(lengths), trainer.length);
  for (const auto& [name, batch] : {std::pair{"padded", &padded}, {"packed", &packed}}) {
    fmt::print("{}: {} rows and {:.1f} GFLOP\n", name, report::count(batch->values().size(0)),
               giga(count_flops(trainer.options, batch->lengths()).all()));
  }
  return compare({{"padded", padded_step}, {"packed", packed_step}}, lesson.device, trainer.turns);
}

constexpr double kBf16Tolerance = 0.1;

Ways mix_precisions(const Lesson& lesson, Trainer& trainer) {
  fmt::print("\n== A step in bf16\n");
  const auto step_in = [&](DType dtype) {
    const Autocast autocast(dtype);
    return trainer.step();
  };
  return compare({{"f32", [&] { return step_in(DType::f32); }},
                  {"bf16", [&] { return step_in(DType::bf16); }}},
                 lesson.device, trainer.turns, kBf16Tolerance);
}

// Whatever the lesson's device, this is about the processor.
void hide_the_bf16_instructions(const Lesson& lesson) {
  const int64_t n = lesson.size(768, 64, 8);
  const Tensor wide = randn({n, n});
  const Tensor narrow = to(wide, DType::bf16);
  const auto& sets = kernels::cpu::instruction_sets();
  for (const auto& [age, set] : {std::pair{"oldest", sets.back()}, {"newest", sets.front()}}) {
    fmt::print("\n== One product, with the processor's {} instructions\n", age);
    kernels::cpu::use_instruction_set(set);
    compare({{"f32", [&] { return Tensors{matmul(wide, wide)}; }},
             {"bf16", [&] { return Tensors{matmul(narrow, narrow)}; }}},
            Device::cpu, lesson.size(11, 3, 1), kBf16Tolerance);
  }
}

void draw(const Lesson& lesson, const std::vector<Ways>& experiments) {
  std::vector<report::Interval> bars;
  for (const Ways& ways : experiments) {
    for (const Way& way : ways)
      bars.push_back({way.name, 0, 0, 1e3 * way.median(), 1e3 * way.seconds.back()});
  }
  fmt::print("\n== All three\n");
  lesson.save("steps.svg", report::interval_plot("A training step: the median and the slowest turn",
                                                 "time (ms)", bars));
}

}  // namespace

void run(const Lesson& lesson) {
  Trainer trainer(lesson);
  time_the_first_steps(lesson, trainer);
  const auto seconds = profile(trainer);
  save_the_timeline(lesson, trainer);
  show_the_rates(lesson, trainer, seconds);

  fuse_single_ops(lesson, trainer);
  const Ways fusing = fuse_the_step(lesson, trainer);
  const Ways packing = pack_the_texts(lesson, trainer);
  const Ways precisions = mix_precisions(lesson, trainer);
  hide_the_bf16_instructions(lesson);
  draw(lesson, {fusing, packing, precisions});
}
