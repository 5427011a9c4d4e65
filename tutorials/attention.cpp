// How tokens look at each other, and what one missing transpose does to that
#include <cmath>

#include "autograd/graph.h"
#include "nn/nn.h"
#include "optim/optim.h"
#include "report/plot.h"
#include "report/table.h"
#include "report/units.h"
#include "tutorials/tutorial.h"

using namespace wick;

namespace {

constexpr int64_t kHeads = 2;

/// softmax(q k' / sqrt(size)) v over the last two axes, in plain ops.
Tensor mix(const Tensor& q, const Tensor& k, const Tensor& v) {
  const Tensor scores = matmul(q, transpose(k)) / std::sqrt(q.size(-1));
  return matmul(softmax(scores), v);
}

/// [batch, length, 3 * width] to queries, keys and values of shape [batch, length, heads, size].
std::vector<Tensor> cut_into_heads(const Tensor& qkv) {
  std::vector<Tensor> parts = split(qkv, qkv.size(2) / 3, 2);
  for (Tensor& part : parts) part = reshape(part, {qkv.size(0), qkv.size(1), kHeads, -1});
  return parts;
}

// The heads move in front of the tokens, so that the last two axes are [length, size].
Tensor with_transpose(const Tensor& qkv) {
  std::vector<Tensor> parts = cut_into_heads(qkv);
  for (Tensor& part : parts) part = transpose(part, 1, 2);
  const Tensor mixed = mix(parts[0], parts[1], parts[2]);
  return reshape(transpose(mixed, 1, 2), {qkv.size(0), qkv.size(1), -1});
}

// The same without one line. Every shape still fits, and nothing complains.
Tensor without_transpose(const Tensor& qkv) {
  const std::vector<Tensor> parts = cut_into_heads(qkv);
  const Tensor mixed = mix(parts[0], parts[1], parts[2]);
  return reshape(transpose(mixed, 1, 2), {qkv.size(0), qkv.size(1), -1});
}

using Attend = Tensor (*)(const Tensor&);
const std::vector<std::pair<std::string, Attend>> kVersions = {
    {"with the transpose", with_transpose}, {"without it", without_transpose}};

void three_tokens(Device device) {
  fmt::print("== Three tokens\n");
  const Tensor q = tensor({2, 0, 0, 2, 0, 0}, {3, 2}, device);
  const Tensor k = tensor({0, 1, 1, 0, 1, 1}, {3, 2}, device);
  const Tensor v = tensor({10, 0, 0, 10, 5, 5}, {3, 2}, device);
  const Sequences qkv(cat({q, k, v}, 1), {3});
  fmt::print("weights\n{}\n", squeeze(attention_weights(qkv.values(), {}), 0));
  fmt::print("from plain ops\n{}\n", mix(q, k, v));
  fmt::print("from the kernel\n{}\n", attention(qkv, {}));
  fmt::print("causal\n{}\n", attention(qkv, {.causal = true}));
}

void why_scale(const Lesson& lesson) {
  fmt::print("\n== The largest of 16 weights, on average\n");
  report::Table table({"head size", "scaled", "not scaled"});
  for (const int64_t size : {4, 16, 64, 256}) {
    const Tensor scores = matmul(randn({lesson.size(1000, 100, 4), size}, lesson.device),
                                 randn({size, 16}, lesson.device));
    const auto largest = [](const Tensor& x) {
      return fmt::format("{:.2f}", mean(amax(softmax(x), 1)).item());
    };
    table.add({std::to_string(size), largest(scores / std::sqrt(size)), largest(scores)});
  }
  fmt::print("{}", table.text());
}

// If an output's gradient with respect to a token is zero, that token cannot affect it.
void who_hears_whom(const Lesson& lesson) {
  constexpr int64_t kLength = 8;
  fmt::print("\n== Which tokens reach each output\n");
  const Tensor qkv = randn({1, kLength, 3 * kHeads * 4}, lesson.device);
  for (const auto& [name, attend] : kVersions) {
    fmt::print("{}\n", name);
    for (int64_t output = 0; output < kLength; ++output) {
      const Tensor input = with_grad(qkv);
      backward(sum(square(select(attend(input), 1, output))));
      fmt::print("  output {}:", output);
      for (const float effect : sum(abs(grad_of(input)), 2).to_vector())
        fmt::print(" {}", effect > 0 ? '#' : '.');
      fmt::print("\n");
    }
  }
}

/// Every token has a digit, and one of them has a mark as well. All must name the marked digit.
struct Puzzles {
  static constexpr int64_t kLength = 16;
  Tensor ids;      // [batch, length]: the digit, plus 10 if it is marked
  Tensor answers;  // [batch, length]

  Puzzles(int64_t batch, Device device) {
    const Tensor digits = to(rand({batch, kLength}) * 10, DType::i64);
    const Tensor marked = to(rand({batch, 1}) * kLength, DType::i64);
    ids = to(digits + 10 * (arange(kLength) == marked), device);
    answers = to(expand(gather(digits, 1, marked), digits.shape()), device);
  }
};

struct Solver : nn::Module {
  explicit Solver(Attend attend) : attend(attend) {}
  Tensor forward(const Tensor& ids) override { return head(attend(qkv(embedding(ids)))); }

  Attend attend;
  nn::Child& embedding = add_module("embedding", nn::Embedding(20, 32));
  nn::Child& qkv = add_module("qkv", nn::Linear(32, 3 * 32));
  nn::Child& head = add_module("head", nn::Linear(32, 10));
};

void draw_weights(const Lesson& lesson, const Solver& model) {
  const Tensor ids = select(Puzzles(1, lesson.device).ids, 0, 0);
  std::vector<std::string> tokens;
  for (const int id : ids.to_vector<int>())
    tokens.push_back(fmt::format("{}{}", id % 10, id >= 10 ? "*" : ""));
  const Tensor weights = attention_weights(model.qkv(model.embedding(ids)), {.heads = kHeads});
  lesson.save("weights.svg",
              report::heat_map({"Where the first head looks", "key", "query", "weight", tokens,
                                tokens, select(weights, 0, 0).to_vector<double>()}));
}

void find_the_mark(const Lesson& lesson) {
  fmt::print("\n== Naming the marked digit among {}\n", Puzzles::kLength);
  std::vector<report::Line> curves;
  for (const auto& [name, attend] : kVersions) {
    Solver model(attend);
    model.to(lesson.device);
    optim::AdamW optimizer(model.parameters(), {.lr = 3e-3});
    report::Line curve{name, {}};
    for (int64_t step = 0; step < lesson.size(400, 40, 1); ++step) {
      const Puzzles batch(lesson.size(32, 32, 1), lesson.device);
      const Tensor loss = cross_entropy(model(batch.ids), batch.answers);
      optimizer.zero_grad();
      backward(loss);
      optimizer.step();
      curve.y.push_back(loss.item());
    }
    curves.push_back(curve);

    const Puzzles fresh(lesson.size(2000, 200, 1), lesson.device);
    const double accuracy = mean(argmax(model(fresh.ids), 2) == fresh.answers).item();
    fmt::print("{}: {} right\n", name, report::percent(accuracy));
    if (attend == with_transpose) draw_weights(lesson, model);
  }
  lesson.save("losses.svg",
              report::line_plot({"Naming the marked digit", {"step"}, {"loss"}}, curves));
}

void padding(Device device) {
  fmt::print("\n== A text of 3 tokens in a batch with one of 5\n");
  const Tensor text = randn({3, 12}, device);
  const Tensor other = randn({5, 12}, device);
  const Tensor alone = attention({text, {3}}, {});
  const auto change = [&](const Sequences& batch) {
    return amax(abs(slice(attention(batch, {}), 0, 0, 3) - alone)).item();
  };
  const Tensor filler = zeros({2, 12}, text.options());
  fmt::print("padded with zeros, its result moves by {:.3f}\n",
             change({cat({text, filler, other}), {5, 5}}));
  fmt::print("packed, it moves by {:.3f}\n", change({cat({text, other}), {3, 5}}));
}

void memory(const Lesson& lesson) {
  fmt::print("\n== Memory for a forward and a backward pass\n");
  const auto peak_of = [&](const std::function<Tensor()>& forward) {
    kernels::reset_memory_peak(lesson.device);
    const int64_t before = kernels::memory_statistics(lesson.device).bytes_in_use;
    backward(sum(forward()));
    const int64_t bytes = kernels::memory_statistics(lesson.device).peak_bytes_in_use - before;
    return fmt::format("{:.1f}", static_cast<double>(bytes) / (1 << 20));
  };
  report::Table table({"tokens", "plain ops (MiB)", "tiled kernel (MiB)"});
  for (int64_t length = lesson.size(512, 64, 8); length <= lesson.size(4096, 128, 8); length *= 2) {
    const Tensor qkv = randn({length, 3 * kHeads * 32}, lesson.device);
    table.add({report::count(length),
               peak_of([&] { return with_transpose(unsqueeze(with_grad(qkv), 0)); }), peak_of([&] {
                 return attention({with_grad(qkv), {length}}, {.heads = kHeads});
               })});
  }
  fmt::print("{}", table.text());
}

}  // namespace

void run(const Lesson& lesson) {
  three_tokens(lesson.device);
  why_scale(lesson);
  who_hears_whom(lesson);
  find_the_mark(lesson);
  padding(lesson.device);
  memory(lesson);
}
