// Train the Tiny Transformer on IMDB or on digits, beside a standard one, and make it write
#include "data/batches.h"
#include "data/bpe.h"
#include "data/windows.h"
#include "nn/nn.h"
#include "optim/optim.h"
#include "report/plot.h"
#include "report/progress.h"
#include "report/table.h"
#include "report/units.h"
#include "tutorials/tutorial.h"
#include "workflows/fit.h"
#include "workflows/generate.h"
#include "workflows/recipes.h"

using namespace wick;

namespace {

using Options = nn::LiteTransformerOptions;

/// The same blocks for pictures: a token is a patch of 7 x 7 pixels, and a digit is 16 of them.
struct PatchTransformer : nn::Module {
  explicit PatchTransformer(const Options& options)
      : embedding(add_module("embedding", nn::Linear(7 * 7, options.width))),
        position(add_module("position", nn::LearnablePositionEmbedding(16, options.width))),
        blocks(add_module("blocks", nn::Sequential())),
        norm(add_module("norm", nn::LayerNorm(options.width))),
        head(add_module("head", nn::Linear(options.width, 10))) {
    for (int64_t i = 0; i < options.layers; ++i)
      blocks.as<nn::Sequential>()->add(
          nn::LiteEncoderBlock(options.width, options.heads, options.ffn_factor));
  }

  Tensor forward(const Tensor& images) override {
    const Tensor patches =
        reshape(transpose(reshape(images, {-1, 4, 7, 4, 7}), 2, 3), {-1, 16, 49});
    return head(mean(norm(blocks(position(embedding(patches)))), 1));
  }

  nn::Child &embedding, &position, &blocks, &norm, &head;
};

/// What to learn, and how.
struct Problem {
  data::Dataset train, validation, test;
  Options tiny;
  FitOptions fit;
  std::shared_ptr<const data::Tokenizer> tokenizer = nullptr;  // for reviews

  std::unique_ptr<nn::Module> new_network(const Options& options) const {
    if (tokenizer) return std::make_unique<nn::LiteTransformer>(options);
    return std::make_unique<PatchTransformer>(options);
  }
};

Problem reviews(const Path& folder) {
  const Task task = start_task(kClassifierRecipe.architecture, {folder});
  const data::Dataset test =
      fitted_to(task.model, load_dataset(task.model, {folder}, data::Part::test));
  return {task.train,
          task.validation,
          test,
          task.model.config.text_options(),
          kClassifierRecipe.fit,
          task.model.tokenizer};
}

Problem digits() {
  fmt::print("IMDB is not here: './run download imdb' gets it. Until then, these are digits.\n");
  const data::Dataset all = data::load_images(data::mnist_folder(), data::Part::train);
  const data::Split split = data::hold_out(all.labels);
  return {all.select(split.train),
          all.select(split.validation),
          data::load_images(data::mnist_folder(), data::Part::test),
          {.width = 32, .layers = 2, .heads = 2},
          {.epochs = 1, .batch = 32, .lr = 5e-3}};
}

Problem choose_problem(const Lesson& lesson) {
  const Path imdb =
      lesson.data == data::mnist_folder() ? data::download_folder() / "imdb" : lesson.data;
  const bool has_reviews = lesson.data == imdb || (std::filesystem::exists(imdb) && !lesson.tiny);
  Problem problem = has_reviews ? reviews(imdb) : digits();
  for (data::Dataset* part : {&problem.train, &problem.validation, &problem.test})
    *part = part->sample(lesson.size(part->size(), 200, 1));
  return problem;
}

/// Returns the mean loss of every 50 steps.
report::Line train(nn::Module& model, const Problem& problem, DType dtype,
                   const std::string& name) {
  const FitOptions& options = problem.fit;
  const data::Batches batches(problem.train, {.size = options.batch});
  const int64_t steps = options.epochs * batches.size();
  optim::AdamW optimizer(model.parameters(), {.weight_decay = options.weight_decay});
  optim::OneCycle schedule(optimizer, {.max_lr = options.lr, .total_steps = steps});
  const Autocast autocast(dtype);

  report::Progress progress(name, steps);
  std::vector<Tensor> losses;
  for (int64_t epoch = 0; epoch < options.epochs; ++epoch) {
    for (data::Dataset batch : batches) {
      if (problem.tokenizer) batch.inputs = data::drop_tokens(batch.texts(), options.token_dropout);
      const auto [inputs, labels] = batch.to(model.device());
      const Tensor loss = cross_entropy(model(inputs), labels, {options.label_smoothing});
      optimizer.zero_grad();
      backward(loss);
      optimizer.step();
      schedule.step();
      losses.push_back(loss.detach());
      progress.advance();
    }
  }

  report::Line curve{name, {}};
  for (const Tensor& run : split(stack(losses), 50)) {
    curve.x.push_back((curve.x.empty() ? 0 : curve.x.back()) + static_cast<double>(run.numel()));
    curve.y.push_back(mean(run).item());
  }
  return curve;
}

void compare(const Lesson& lesson, const Problem& problem) {
  Options standard = problem.tiny;
  standard.heads = 8;
  standard.ffn_factor = 4;

  report::Table table({"model", "parameters", "steps/s", "memory (MiB)", "validation", "test"});
  std::vector<report::Line> curves;
  for (const auto& [name, options, dtype] : {std::tuple{"tiny", problem.tiny, DType::f32},
                                             {"tiny, bf16", problem.tiny, DType::bf16},
                                             {"standard", standard, DType::f32}}) {
    manual_seed(lesson.seed);
    kernels::reset_memory_peak(lesson.device);
    const int64_t before = kernels::memory_statistics(lesson.device).bytes_in_use;
    const auto model = problem.new_network(options);
    model->to(lesson.device);

    const report::Stopwatch stopwatch;
    curves.push_back(train(*model, problem, dtype, name));
    const double speed = curves.back().x.back() / stopwatch.seconds();
    const int64_t bytes = kernels::memory_statistics(lesson.device).peak_bytes_in_use - before;
    const auto accuracy_on = [&](const data::Dataset& part) {
      return part.size() == 0 ? "" : report::percent(evaluate(*model, part).accuracy);
    };
    table.add({name, report::count(nn::count_parameters(model->state_dict()).parameters),
               fmt::format("{:.0f}", speed),
               fmt::format("{:.1f}", static_cast<double>(bytes) / (1 << 20)),
               accuracy_on(problem.validation), accuracy_on(problem.test)});
  }
  fmt::print("\n== Tiny and standard\n{}", table.text());
  lesson.save("losses.svg",
              report::line_plot({"Training loss", {"step"}, {"cross-entropy"}}, curves));
}

void count_the_parameters() {
  fmt::print("== 10,000 pieces, 256 wide, 4 layers\n");
  const NamedTensors state = nn::LiteTransformer().state_dict();
  report::Table table({"part", "parameters"});
  for (const std::string part :
       {"embedding", "position", "blocks.0.attention", "blocks.0.ffn", "blocks", "norm", "head"})
    table.add({part, report::count(nn::count_parameters(nn::below(part + '.', state)).parameters)});
  table.add({"all", report::count(nn::count_parameters(state).parameters)});
  fmt::print("{}", table.text());
}

// Attention alone cannot tell in which order the tokens come.
void word_order(Device device) {
  fmt::print("\n== 'dog bites man' and 'man bites dog'\n");
  nn::LiteTransformer model(
      {.vocab_size = 3, .width = 8, .layers = 1, .heads = 2, .max_length = 3});
  model.to(device);
  const Tensor both = tensor<int64_t>({0, 1, 2, 2, 1, 0}, {2, 3}, device);
  const auto gap = [&] {
    const Tensor logits = logits_of(model, both);
    return amax(abs(select(logits, 0, 0) - select(logits, 0, 1))).item();
  };
  fmt::print("with positions of zero, their logits differ by {:.4f}\n", gap());
  assign(model.state_dict().at("position.pos_embed").detach(), 0.02 * randn({3, 8}));
  fmt::print("with a vector for each position, by {:.4f}\n", gap());
}

// To write a sum's digits, a model must look back at both of its terms.
void write(const Lesson& lesson) {
  fmt::print("\n== A language model of sums\n");
  std::vector<std::string> lines;
  for (int a = 0; a < 10; ++a) {
    for (int b = 0; b < 10; ++b) lines.push_back(fmt::format("{}+{}={:02}", a, b, a + b));
  }
  const data::Bpe bytes = data::Bpe::train(lines, {.size = 256});
  nn::LiteLanguageModel model(
      {.vocab_size = 256, .width = 32, .layers = 2, .heads = 2, .max_length = 6});
  model.to(lesson.device);
  const FitResult result = fit(model, {bytes.encode_all(lines)}, {},
                               {.steps = lesson.size(1500, 50, 1),
                                .batch = lesson.size(25, 25, 1),
                                .lr = 1e-2,
                                .label_smoothing = 0,
                                .quiet = true});
  fmt::print("the loss falls from {:.2f} to {:.2f}\n", result.losses.front(),
             result.epochs.back().loss);
  for (const char* prompt : {"2+3=", "7+8=", "9+9="}) {
    const data::Ids answer = generate(model, bytes.encode(prompt), 2, {.temperature = 0});
    fmt::print("{}{}{}\n", prompt, bytes.piece(answer[0]), bytes.piece(answer[1]));
  }
}

}  // namespace

void run(const Lesson& lesson) {
  count_the_parameters();
  word_order(lesson.device);
  fmt::print("\n== The data\n");
  const Problem problem = choose_problem(lesson);
  fmt::print("{} examples to train on, {} to validate and {} to test\n",
             report::count(problem.train.size()), report::count(problem.validation.size()),
             report::count(problem.test.size()));
  compare(lesson, problem);
  write(lesson);
}
