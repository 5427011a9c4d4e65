// What pruning does to a language model: to its predictions, its answers, its size and its speed
#include <algorithm>
#include <sstream>

#include "data/sources.h"
#include "data/text.h"
#include "nn/nn.h"
#include "nn/packing.h"
#include "nn/prune/threshold.h"
#include "nn/prune/wanda.h"
#include "nn/stored_linear.h"
#include "report/plot.h"
#include "report/table.h"
#include "report/units.h"
#include "tutorials/tutorial.h"
#include "workflows/chat.h"
#include "workflows/fit.h"
#include "workflows/model_folder.h"
#include "workflows/perplexity.h"
#include "workflows/prune_blocks.h"
#include "workflows/recipes.h"

using namespace wick;
namespace prune = nn::prune;

namespace {

void eight_weights() {
  fmt::print("== Eight weights\n");
  const Tensor weight = tensor({0.9, -0.1, 0.6, -0.7, 0.2, -0.05, 0.3, 0.8}, {2, 4});
  const Tensor x = tensor({1.0, 40.0, 1.0, 1.0}, {4});
  const auto show = [&](const char* title, const Tensor& w) {
    const std::vector<float> y = sum(w * x, 1).to_vector();
    fmt::print("{}, the outputs are {:.1f} and {:.1f}\n{}\n", title, y[0], y[1], w);
  };
  show("as they are", weight);
  prune::Threshold threshold = prune::find_threshold({weight}, 4);
  show("by magnitude", prune::without_smallest(weight, threshold));
  show("by Wanda", prune::keep_most_used(weight, abs(x), 4, 2));
}

/// The paragraphs of some of this book's chapters, without their code, tables and headings.
std::string prose_of(const std::vector<std::string>& chapters) {
  std::string prose;
  for (const std::string& chapter : chapters) {
    std::istringstream page(data::read_text(source_root() / "book" / (chapter + ".md")));
    bool in_code = false;
    for (std::string line; std::getline(page, line);) {
      if (line.starts_with("```")) in_code = !in_code;
      if (in_code || line.find_first_of("#<|!`") == 0) continue;
      if (!line.empty()) prose += line + ' ';
      if (line.empty() && prose.ends_with(' ')) prose.back() = '\n';
    }
  }
  return prose;
}

DataSource choose_text(const Lesson& lesson) {
  if (lesson.data != data::mnist_folder()) return {.path = lesson.data, .held_out = 0.1};
  std::vector<std::string> chapters = {"quickstart", "tensors",      "autograd",    "optimizers",
                                       "mnist",      "first_kernel", "reduction",   "matmul",
                                       "attention",  "tokenizer",    "transformer", "prune"};
  chapters.resize(lesson.size(std::ssize(chapters), 2, 1));
  lesson.save("text.txt", prose_of(chapters));
  return {.path = lesson.out / "text.txt", .held_out = 0.1};
}

Path train_small_glm(const Lesson& lesson, const DataSource& text) {
  const int64_t width = lesson.size(96, 32, 8);
  const Task task = start_task(nn::DecoderOptions{.vocab_size = lesson.size(1000, 300, 256),
                                                  .width = width,
                                                  .layers = lesson.size(4, 2, 2),
                                                  .heads = 2,
                                                  .kv_heads = 1,
                                                  .head_size = width / 2,
                                                  .ffn_width = 2 * width,
                                                  .max_length = lesson.size(64, 32, 4),
                                                  .tied = true},
                               text, kGlmRecipe.tokenizer);
  move_to(task.model, lesson.device);
  FitOptions options = kGlmRecipe.fit;
  options.steps = lesson.size(600, 20, 1);
  options.batch = lesson.size(16, 4, 1);
  options.quiet = true;
  fit(*task.model.network, task.train, {}, options);
  save_model(task.model, lesson.out / "glm", IfExists::replace);
  return lesson.out / "glm";
}

Path choose_model(const Lesson& lesson, const DataSource& text) {
  if (!lesson.quick && !lesson.tiny) {
    Path smollm2 = data::download_folder() / "smollm2";
    if (std::filesystem::exists(smollm2)) return smollm2;
    fmt::print("SmolLM2 is not here: './run download smollm2' gets it.\n");
  }
  fmt::print("training a small GLM\n");
  return train_small_glm(lesson, text);
}

/// A model in its folder, and two texts that have nothing in common.
struct Subject {
  Path folder;
  Device device;
  data::Dataset calibration, held_out;
  int64_t late_block;  ///< two thirds of the way up

  Model load() const {
    Model model = load_model(folder);
    move_to(model, device);
    return model;
  }

  Model pruned(PruneMethod method, double amount, const prune::Layers& layers = {}) const {
    Model model = load();
    prune_blocks(model, {method, amount, layers, /*norm=*/2, calibration.texts()});
    return model;
  }

  std::string late_name() const { return fmt::format("blocks.{}", late_block); }
};

Subject choose_subject(const Lesson& lesson) {
  fmt::print("\n== The model and the text\n");
  const DataSource text = choose_text(lesson);
  const Path folder = choose_model(lesson, text);
  Model model = load_model(folder);
  model.config.window = std::min<int64_t>(model.config.max_length(), 256);
  const TrainingData parts = training_data(model, text);
  const int64_t tokens = lesson.size(2048, 256, 4);
  const int64_t blocks = std::ssize(model.language_model().blocks());
  fmt::print("{}: {} parameters, {} blocks\n", folder.filename().string(),
             report::count(nn::count_parameters(model.network->state_dict()).parameters), blocks);
  return {folder, lesson.device, some_windows(parts.train, tokens),
          some_windows(parts.validation, tokens), 2 * (blocks - 1) / 3};
}

void scan_blocks(const Lesson& lesson, const Subject& subject) {
  fmt::print("\n== Half of one block pruned\n");
  Model model = subject.load();
  const data::Dataset text = some_windows(subject.held_out, 1024);
  const double before = evaluate(*model.network, text).perplexity();
  report::Line rises{"", {}};
  for (const Evaluation& after : block_sensitivity(model, text, 0.5)) {
    rises.x.push_back(static_cast<double>(rises.x.size()));
    rises.y.push_back(100 * (after.perplexity() / before - 1));
  }
  const auto show = [&](const char* which, auto rise) {
    fmt::print("{}: block {}, {:+.1f}%\n", which, rise - rises.y.begin(), *rise);
  };
  fmt::print("the perplexity is {:.1f} before, and rises by\n", before);
  show("least", std::ranges::min_element(rises.y));
  show("most", std::ranges::max_element(rises.y));
  show("two thirds of the way up", rises.y.begin() + subject.late_block);
  lesson.save("blocks.svg",
              report::line_plot({"Half of one block pruned", {"block"}, {"rise in perplexity (%)"}},
                                {rises}));
}

void show_input_norms(const Subject& subject) {
  fmt::print("\n== The norms of the inputs in block {}\n", subject.late_block);
  const Model model = subject.load();
  prune::Calibration calibration(model.language_model(), subject.calibration.texts());
  const auto norms = calibration.input_norms(subject.late_block);
  report::Table table({"layer", "median", "largest", "ratio"});
  for (const auto& [name, layer] :
       model.language_model().blocks()[subject.late_block]->named_modules()) {
    if (!norms.contains(layer)) continue;
    std::vector<float> sorted = norms.at(layer).to_vector();
    std::ranges::sort(sorted);
    const float median = sorted[sorted.size() / 2];
    table.add({name, fmt::format("{:.1f}", median), fmt::format("{:.1f}", sorted.back()),
               fmt::format("{:.1f}", sorted.back() / median)});
  }
  fmt::print("{}", table.text());
}

void compare_methods(const Lesson& lesson, const Subject& subject) {
  const ReferencePredictions original(subject.load(), subject.held_out.texts());
  report::Table table({"method", "pruned", "perplexity", "KL (nats)", "same first choice"});
  const auto measure = [&](const std::string& name, double amount, const Model& model) {
    const Comparison result = original.compare(model);
    table.add({name, fmt::format("{:g}%", 100 * amount),
               fmt::format("{:.1f}", result.model.perplexity()),
               fmt::format("{:.3f}", result.divergence.kl),
               report::percent(result.divergence.agreement)});
    return result;
  };
  const int64_t tokens = measure("none", 0, subject.load()).model.examples;
  fmt::print("\n== Methods, on {} held-out tokens\n", report::count(tokens));
  measure(subject.late_name() + " alone", 0.5,
          subject.pruned(PruneMethod::block, 0.5, {subject.late_name()}));

  const std::vector<double> amounts =
      lesson.tiny ? std::vector{0.5} : std::vector{0.1, 0.2, 0.3, 0.4, 0.5, 0.6};
  std::vector<report::Line> lines;
  for (const auto& [name, anywhere, in_fours] :
       {std::tuple{std::string("magnitude"), PruneMethod::block, PruneMethod::two_of_four},
        {"Wanda", PruneMethod::wanda, PruneMethod::wanda_two_of_four}}) {
    report::Line& line = lines.emplace_back(report::Line{name, {}});
    for (const double amount : amounts) {
      line.x.push_back(100 * amount);
      line.y.push_back(measure(name, amount, subject.pruned(anywhere, amount)).divergence.kl);
    }
    measure(name + " 2:4", 0.5, subject.pruned(in_fours, 0.5));
  }
  fmt::print("{}", table.text());
  lesson.save("methods.svg",
              report::line_plot(
                  {"All blocks pruned", {"pruned (%)"}, {"KL divergence (nats)", true}}, lines));
}

/// `text` in indented lines that fit a page.
std::string wrapped(const std::string& text) {
  std::istringstream words(text);
  std::string lines;
  std::string line = "   ";
  for (std::string word; words >> word; line += ' ' + word) {
    if (line.size() + word.size() >= 90) lines += std::exchange(line, "   ") + '\n';
  }
  return lines + line + '\n';
}

void compare_answers(const Lesson& lesson, const Subject& subject) {
  fmt::print("\n== Answers\n");
  const int64_t length = lesson.size(36, 8, 1);
  std::string answers;
  const auto ask = [&](const std::string& name, const Model& model, uint64_t seed) {
    manual_seed(seed);
    const Reply reply = model.origin ? Conversation(model).say("Why is the sky blue?", length)
                                     : continue_text(model, "The", length);
    const std::string answer = fmt::format("{}, seed {}\n{}", name, seed, wrapped(reply.text));
    // The small GLM only babbles, and differently on every machine.
    if (model.origin) fmt::print("{}", answer);
    answers += answer;
  };
  const Model original = subject.load();
  const Model one_block = subject.pruned(PruneMethod::block, 0.5, {subject.late_name()});
  for (uint64_t seed = lesson.seed; seed != lesson.seed + 3; ++seed) {
    ask("original", original, seed);
    ask("half of " + subject.late_name(), one_block, seed);
  }
  ask("half of all blocks by Wanda", subject.pruned(PruneMethod::wanda, 0.5), lesson.seed);
  ask("half of all blocks by magnitude", subject.pruned(PruneMethod::block, 0.5), lesson.seed);
  lesson.save("answers.txt", answers);
}

/// Gives each linear layer of the blocks a bitmap and its surviving values.
void drop_the_zeros(const Model& model) {
  for (const auto& [name, layer] : prune::select_in_any_form(*model.network, {"blocks"})) {
    NamedTensors tensors = nn::float_tensors_of(*layer->module);
    tensors.merge(nn::to_sparse_tensors("weight", tensors.at("weight")));
    tensors.erase("weight");
    for (auto& [part, x] : tensors) x = to(x, layer->module->device());
    layer->module = nn::linear_from(tensors);
  }
}

void make_it_pay(const Lesson& lesson, const Subject& subject) {
  fmt::print("\n== Bytes and speed\n");
  report::Table table({"model", "non-zero", "bytes", "tokens/s"});
  const auto add = [&](const std::string& name, const Model& model) {
    const NamedTensors state = model.network->state_dict();
    int64_t bytes = 0;
    for (const auto& [part, x] : state) bytes += x.bytes();
    // A fixed number of tokens: a reply would end when it likes.
    const int64_t tokens = lesson.size(32, 8, 1);
    const double seconds = best_time(lesson.device, lesson.size(5, 1, 1), [&] {
      generate(model.language_model(), {0}, tokens, {.temperature = 0});
    });
    table.add({name, report::count(nn::count_parameters(state).nonzero), report::count(bytes),
               fmt::format("{:.0f}", static_cast<double>(tokens) / seconds)});
  };
  add("original", subject.load());
  for (const int percent : {50, 80}) {
    const Model model = subject.pruned(PruneMethod::block, percent / 100.0);
    add(fmt::format("{}% zeros, dense", percent), model);
    drop_the_zeros(model);
    add(fmt::format("{}% zeros, sparse", percent), model);
  }
  fmt::print("{}", table.text());
}

}  // namespace

void run(const Lesson& lesson) {
  eight_weights();
  const Subject subject = choose_subject(lesson);
  scan_blocks(lesson, subject);
  show_input_norms(subject);
  compare_methods(lesson, subject);
  compare_answers(lesson, subject);
  make_it_pay(lesson, subject);
}
