// Build ChatGLM3's layer from its parts, count the full model, and train a small one
#include <numeric>

#include "data/text.h"
#include "data/windows.h"
#include "nn/nn.h"
#include "nn/without_weights.h"
#include "report/plot.h"
#include "report/table.h"
#include "report/units.h"
#include "tutorials/tutorial.h"
#include "workflows/fit.h"
#include "workflows/generate.h"
#include "workflows/perplexity.h"
#include "workflows/recipes.h"

using namespace wick;

namespace {

/// A layer that is small enough to step through.
const nn::DecoderOptions kToy{.vocab_size = 256,
                              .width = 16,
                              .layers = 1,
                              .heads = 4,
                              .kv_heads = 2,
                              .head_size = 8,
                              .ffn_width = 24,
                              .max_length = 8,
                              .tied = true};

/// One head of eight features, of which the first four turn.
constexpr RotaryOptions kOneHead{.head_size = 8, .turned = 4};

/// What nn::DecoderBlock does, written out in ops. `weights` has the names of its state.
Tensor glm_layer(const Sequences& x, const NamedTensors& weights, const nn::DecoderOptions& sizes,
                 RotaryOptions turning) {
  const auto w = [&](const char* name) { return nn::named(name, weights); };

  const Tensor normed = rms_norm(x.values(), w("norm1.weight"));
  const Tensor qkv = linear(normed, w("attention.qkv_proj.weight"), w("attention.qkv_proj.bias"));
  const Tensor turned = rotary(qkv, x.positions(), turning);
  const Tensor heads = attention(x.with(turned), {sizes.heads, sizes.kv_heads, /*causal=*/true});
  const Tensor stream = x.values() + linear(heads, w("attention.output.weight"));

  const Tensor both = linear(rms_norm(stream, w("norm2.weight")), w("ffn.gate_up.weight"));
  const std::vector<Tensor> halves = split(both, sizes.ffn_width, -1);
  return stream + linear(swiglu(halves[0], halves[1]), w("ffn.down.weight"));
}

void show(const std::string& name, const Tensor& row) {
  fmt::print("{:<14}", name);
  for (const float value : row.to_vector()) fmt::print("{:>8.2f}", value);
  fmt::print("\n");
}

double largest_gap(const Tensor& a, const Tensor& b) { return amax(abs(a - b)).item(); }

void normalise(Device device) {
  fmt::print("== Two norms\n");
  const Tensor x = tensor<float>({1, 3, 5, 7}, {4}, device);
  show("x", x);
  show("LayerNorm", layer_norm(x, ones_like(x), zeros_like(x)));
  show("RMSNorm", rms_norm(x, ones_like(x)));
  show("of 10 x", rms_norm(10 * x, ones_like(x)));
}

/// `head` [8] as it would be at each of the `positions`: [positions, 8].
Tensor turned_at(const Tensor& head, const Tensor& positions) {
  return rotary(expand(head, {positions.numel(), 8}), to(positions, head.device()), kOneHead);
}

void turn_a_head(Device device) {
  fmt::print("\n== One head at four positions\n");
  const std::vector<int64_t> positions{0, 1, 2, 100};
  const Tensor head = tensor<float>({1, 0, 1, 0, 5, 6, 7, 8}, {8}, device);
  const Tensor turned = turned_at(head, tensor(positions));
  for (int64_t i = 0; i < std::ssize(positions); ++i)
    show(fmt::format("position {}", positions[i]), select(turned, 0, i));
}

void only_distance_counts(const Lesson& lesson) {
  fmt::print("\n== One query and one key\n");
  const Tensor query = tensor<float>({1, 0, 1, 0, 1, 1, 0, 0}, {8}, lesson.device);
  const Tensor key = tensor<float>({0, 1, 1, 0, 1, 1, 0, 0}, {8}, lesson.device);
  const auto products = [&](const Tensor& query_at, const Tensor& key_at) {
    return matmul(turned_at(query, query_at), transpose(turned_at(key, key_at)));
  };

  report::Table table({"query at", "key at", "distance", "dot product"});
  for (const auto& [m, n] : {std::pair{2, 0}, {7, 5}, {8002, 8000}, {7, 6}, {7, 2}}) {
    const double product = products(tensor<int64_t>({m}), tensor<int64_t>({n})).item();
    table.add(
        {report::count(m), report::count(n), report::count(m - n), fmt::format("{:.3f}", product)});
  }
  fmt::print("{}", table.text());

  const std::vector<std::string> places{"0", "1", "2", "3", "4", "5", "6", "7"};
  const Tensor at = arange(8, {DType::i64, lesson.device});
  const Tensor seen = at <= unsqueeze(at, 1);  // the causal mask leaves the other cells blank
  const std::vector<float> all = where(seen, products(at, at), NAN).to_vector();
  lesson.save("distance.svg", report::heat_map({"The same query and key at all positions",
                                                "position of the key",
                                                "position of the query",
                                                "dot product",
                                                places,
                                                places,
                                                {all.begin(), all.end()}}));
}

// Heads of one feature each, so a token's row is four queries, two keys and two values.
void share_keys(Device device) {
  fmt::print("\n== Four query heads, two key-value heads\n");
  const Tensor first = tensor<float>({0, 0, 0, 0, /*k*/ 0, 0, /*v*/ 10, 100}, {8}, device);
  const Tensor second = tensor<float>({0, 2, 0, 2, /*k*/ 1, -1, /*v*/ 20, 200}, {8}, device);
  const Sequences qkv(stack({first, second}), {2});
  const Tensor heads = attention(qkv, {.heads = 4, .kv_heads = 2, .causal = true});
  show("first token", select(heads, 0, 0));
  show("second token", select(heads, 0, 1));
}

void open_gates(Device device) {
  fmt::print("\n== Five gates\n");
  const Tensor gate = tensor<float>({-6, -1, 0, 1, 6}, {5}, device);
  const Tensor up = tensor<float>({10, 10, 10, 10, -10}, {5}, device);
  show("gate", gate);
  show("silu(gate)", silu(gate));
  show("up", up);
  show("SwiGLU", swiglu(gate, up));
}

void compare_with_library(Device device) {
  fmt::print("\n== Our layer and nn::DecoderBlock\n");
  nn::DecoderBlock block(kToy);
  // A new norm's weights are all 1, which would hide a mix-up of the two norms.
  for (const char* name : {"norm1.weight", "norm2.weight"})
    assign(block.state_dict().at(name).detach(), randn({kToy.width}));
  block.to(device);

  const Sequences x(to(randn({8, kToy.width}), device), {5, 3});
  const Tensor ours = glm_layer(x, block.state_dict(), kToy, kToy.rotary());
  fmt::print("the layer changes its input by up to {:.6f}\n", largest_gap(ours, x.values()));
  fmt::print("and the two differ by up to {:.6f}\n", largest_gap(ours, block(x)));
}

/// It reads only the shapes, where nn::count_parameters would look at every element.
int64_t elements(const NamedTensors& state) {
  int64_t total = 0;
  for (const auto& [name, x] : state) total += x.numel();
  return total;
}

void count_chatglm3() {
  fmt::print("\n== ChatGLM3-6B\n");
  const int64_t before = kernels::memory_statistics(Device::cpu).bytes_in_use;
  const nn::WithoutWeights without_weights;
  const nn::DecoderOptions sizes;  // the defaults are this model's
  const NamedTensors state = nn::Decoder(sizes).state_dict();
  const int64_t taken = kernels::memory_statistics(Device::cpu).bytes_in_use - before;

  report::Table parts({"part", "weight", "parameters"});
  for (const std::string part :
       {"embedding", "blocks.0.norm1", "blocks.0.attention.qkv_proj", "blocks.0.attention.output",
        "blocks.0.norm2", "blocks.0.ffn.gate_up", "blocks.0.ffn.down", "blocks.0", "blocks", "norm",
        "head"}) {
    const NamedTensors own = nn::below(part + '.', state);
    parts.add({part, own.contains("weight") ? fmt::format("{}", own.at("weight").shape()) : "",
               report::count(elements(own))});
  }
  parts.add({"all", "", report::count(elements(state))});
  fmt::print("{}", parts.text());
  fmt::print("at two bytes each they take {}, and counting them took {} KiB\n",
             report::bytes(2 * elements(state)), report::count(taken / 1024));

  fmt::print("\n== Its cache, at two bytes a number\n");
  report::Table cache(
      {"key-value heads", "one token", report::count(sizes.max_length) + " tokens"});
  for (const int64_t kv_heads : {sizes.heads, sizes.kv_heads}) {
    const int64_t numbers = sizes.layers * 2 * kv_heads * sizes.head_size;
    cache.add({report::count(kv_heads), report::bytes(2 * numbers),
               report::bytes(2 * numbers * sizes.max_length)});
  }
  fmt::print("{}", cache.text());
}

/// The file that --data names, or else one that holds the earlier chapters of this book.
Path text_file(const Lesson& lesson) {
  if (lesson.data != data::mnist_folder()) return lesson.data;
  std::vector<std::string> chapters{"quickstart",   "tensors",      "autograd",  "optimizers",
                                    "mnist",        "first_kernel", "reduction", "matmul",
                                    "find_the_bug", "attention",    "tokenizer", "transformer",
                                    "prune",        "quantize",     "qat",       "convolution"};
  chapters.resize(lesson.size(std::ssize(chapters), 2, 1));
  std::string text;
  for (const std::string& name : chapters)
    text += data::read_text(source_root() / "book" / (name + ".md"));
  lesson.save("book.txt", text);
  return lesson.out / "book.txt";
}

Task train(const Lesson& lesson) {
  fmt::print("\n== A small GLM\n");
  Task task = start_task(lesson.tiny ? kToy : kGlmRecipe.architecture, {text_file(lesson)},
                         kGlmRecipe.tokenizer);
  check(task.validation.size() > 0, "the text is too short to hold some of it out");
  task.validation = some_windows(task.validation, lesson.size(8192, 512, 8));
  nn::Module& model = *task.model.network;
  model.to(lesson.device);
  fmt::print("{} parameters, and {} tokens to train on\n",
             report::count(elements(model.state_dict())),
             report::count(task.train.texts().values().numel()));

  FitOptions options = kGlmRecipe.fit;
  options.steps = lesson.size(640, 8, 1);
  options.batch = lesson.size(8, 4, 1);
  options.keep_best = false;
  options.quiet = true;
  fmt::print("training up to step {}...\n", *options.steps);
  const FitResult result = fit(model, task.train, task.validation, options);

  report::Line held_out{"held-out text", {}};
  for (const Epoch& epoch : result.epochs) {
    held_out.x.push_back(static_cast<double>(epoch.last_step));
    held_out.y.push_back(epoch.validation.value().loss);
  }
  fmt::print("the loss falls from {:.2f} to {:.2f}, and to {:.2f} on held-out text\n",
             result.losses.front(), result.epochs.back().loss, held_out.y.back());
  lesson.save("losses.svg",
              report::line_plot(
                  {"Loss of the small GLM", {"step"}, {"cross-entropy"}},
                  {{"training batches", {result.losses.begin(), result.losses.end()}}, held_out}));

  const data::Tokenizer& tokenizer = task.model.tokens();
  const std::string prompt = "The";
  const data::Ids written =
      generate(task.model.language_model(), tokenizer.encode(prompt), lesson.size(120, 20, 1));
  lesson.save("sample.txt", prompt + tokenizer.decode(written) + '\n');
  return task;
}

/// The logits of a trained model whose blocks are run by our function, turning as we say.
Tensor logits_with(const Model& trained, const Sequences& ids, RotaryOptions turning) {
  const auto& sizes = std::get<nn::DecoderOptions>(trained.config.architecture);
  nn::LanguageModel& model = trained.language_model();
  Tensor x = model.embed(ids, 0);
  for (const nn::Block* block : model.blocks())
    x = glm_layer(ids.with(x), block->state_dict(), sizes, turning);
  return model.logits(rms_norm(x, model.state_dict().at("norm.weight")));
}

// The shapes of the weights say nothing about which features make a pair.
void turn_the_wrong_way(const Task& task, Device device) {
  fmt::print("\n== The trained weights, turned in other ways\n");
  const RotaryOptions glm = std::get<nn::DecoderOptions>(task.model.config.architecture).rotary();
  RotaryOptions other_pairs = glm;
  other_pairs.adjacent_pairs = false;
  RotaryOptions llama = other_pairs;
  llama.turned = glm.head_size;
  RotaryOptions none = glm;
  none.turned = 0;

  const NoGrad no_grad;
  const data::Dataset text = data::next_token_task(task.validation.texts()).to(device);
  const Tensor right = logits_with(task.model, text.texts(), glm);
  report::Table table({"turning", "perplexity", "same first choice", "gap at place 0"});
  for (const auto& [name, turning] : {std::pair{"as trained", glm},
                                      {"as in Llama", llama},
                                      {"its pairs, half a head", other_pairs},
                                      {"not at all", none}}) {
    const Tensor logits = logits_with(task.model, text.texts(), turning);
    table.add({name, fmt::format("{:.1f}", evaluate(logits, text.labels).perplexity()),
               report::percent(divergence(right, logits).agreement),
               fmt::format("{:.6f}", largest_gap(select(right, 0, 0), select(logits, 0, 0)))});
  }
  fmt::print("{}", table.text());
}

void decode_both_ways(const Lesson& lesson, const Model& trained) {
  nn::LanguageModel& model = trained.language_model();
  const int64_t count = lesson.size(model.max_length(), 16, 3);
  const int64_t runs = lesson.size(7, 1, 1);
  fmt::print("\n== Writing {} tokens\n", count);

  const NoGrad no_grad;
  Reader reader(model);
  data::Ids text{trained.tokens().encode("The").front()};
  report::Line without{"without a cache", {}};
  report::Line with{"with a cache", {}};
  double gap = 0;
  int64_t same = 0;
  for (int64_t length = 1; length <= count; ++length) {
    const Sequences ids(to(tensor(text), lesson.device), {length});
    Tensor afresh;
    Tensor cached;
    const auto read_all = [&] { afresh = model.logits(select(model.features(ids), 0, -1)); };
    const auto read_last = [&] { cached = reader.next_logits(text); };
    without.y.push_back(1000 * best_time(lesson.device, runs, read_all));
    with.y.push_back(1000 * best_time(lesson.device, runs, read_last));

    gap = std::max(gap, largest_gap(afresh, cached));
    text.push_back(sample(cached, {.temperature = 0}));
    if (text.back() == sample(afresh, {.temperature = 0})) ++same;
  }

  report::Table table({"", "tokens read", "time (ms)"});
  for (const auto& [line, read] : {std::pair{without, count * (count + 1) / 2}, {with, count}}) {
    table.add({line.name, report::count(read),
               fmt::format("{:.1f}", std::reduce(line.y.begin(), line.y.end()))});
  }
  fmt::print("{}", table.text());
  fmt::print("the logits differ by up to {:.6f}, and {} of {} choices are the same\n", gap, same,
             count);
  lesson.save("cache.svg", report::line_plot({"The time for one more token",
                                              {"tokens so far"},
                                              {.label = "milliseconds", .min = 0}},
                                             {without, with}));
}

}  // namespace

void run(const Lesson& lesson) {
  normalise(lesson.device);
  turn_a_head(lesson.device);
  only_distance_counts(lesson);
  share_keys(lesson.device);
  open_gates(lesson.device);
  compare_with_library(lesson.device);
  count_chatglm3();

  const Task task = train(lesson);
  decode_both_ways(lesson, task.model);
  turn_the_wrong_way(task, lesson.device);
}
