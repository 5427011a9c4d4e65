// Which weights a network can do without, and what it takes to gain from that
#include "nn/prune/prune.h"

#include "nn/nn.h"
#include "nn/prune/shrink.h"
#include "nn/prune/sparse_linear.h"
#include "report/plot.h"
#include "report/table.h"
#include "report/units.h"
#include "tutorials/support/digits.h"
#include "workflows/sensitivity.h"

using namespace wick;
namespace prune = nn::prune;

namespace {

void eight_weights() {
  fmt::print("== Eight weights\n");
  const auto show = [](const char* title, const std::function<void(nn::Module&)>& method) {
    nn::Sequential model;
    model.add(nn::Linear(tensor({0.9, -0.1, 0.6, -0.7, 0.2, -0.05, 0.3, 0.8}, {2, 4}), Tensor()));
    method(model);
    fmt::print("{}\n{}\n", title, nn::apply_masks(model.state_dict()).at("0.weight").detach() + 0);
  };
  show("as they are", [](nn::Module&) {});
  show("the smaller half masked", [](nn::Module& model) { prune::l1(model, 0.5); });
  show("two of four", [](nn::Module& model) { prune::two_of_four(model); });
  show("the weaker row", [](nn::Module& model) { prune::ln_structured(model, 0.5); });
}

void compare_methods(const Lesson& lesson, const TrainedDigits& digits) {
  fmt::print("\n== Accuracy right after pruning (%)\n");
  using Method = void (*)(nn::Module&, double);
  const std::vector<std::pair<std::string, Method>> methods = {
      {"global L1", [](nn::Module& model, double amount) { prune::global_l1(model, amount); }},
      {"L1 per layer", [](nn::Module& model, double amount) { prune::l1(model, amount); }},
      {"whole units",
       [](nn::Module& model, double amount) {
         prune::ln_structured(model, amount, {}, prune::hidden_layers(model));
       }},
      {"random", [](nn::Module& model, double amount) { prune::random(model, amount); }}};
  const std::vector<double> percents =
      lesson.tiny ? std::vector{50.0} : std::vector{0.0, 30.0, 50.0, 70.0, 80.0, 90.0, 95.0};

  report::Table::Row header = {"pruned"};
  for (const double percent : percents) header.push_back(fmt::format("{:g}%", percent));
  report::Table table(header);
  std::vector<report::Line> lines;
  for (const auto& [name, method] : methods) {
    report::Table::Row row = {name};
    lines.push_back({name, {}, percents});
    for (const double percent : percents) {
      const Model model = digits.copy();
      method(*model.network, percent / 100);
      lines.back().y.push_back(digits.accuracy(model));
      row.push_back(fmt::format("{:.1f}", lines.back().y.back()));
    }
    table.add(row);
  }
  fmt::print("{}", table.text());
  lesson.save(
      "methods.svg",
      report::line_plot({"Pruning without training on", {"pruned (%)"}, {"accuracy (%)"}}, lines));
}

void scan_layers(const TrainedDigits& digits) {
  fmt::print("\n== One layer pruned at a time\n");
  report::Table table({"layer", "70%", "90%"});
  for (const auto& [layer, results] :
       pruning_sensitivity(*digits.copy().network, digits.validation, {0.7, 0.9}))
    table.add({layer, report::percent(results[0].accuracy), report::percent(results[1].accuracy)});
  fmt::print("{}", table.text());
}

double sparsity_of(const Model& model) {
  return nn::count_parameters(model.network->state_dict()).sparsity();
}

Model recover(const Lesson& lesson, const TrainedDigits& digits) {
  fmt::print("\n== 90% pruned, and trained on\n");
  FitOptions options{.epochs = lesson.size(8, 1, 1), .quiet = true};
  report::Table table({"way", "accuracy", "zeros"});
  const auto train = [&](const char* way, const Model& model) {
    fit(*model.network, digits.train, {}, options);
    table.add(
        {way, fmt::format("{:.2f}%", digits.accuracy(model)), report::percent(sparsity_of(model))});
  };

  const Model regrown = digits.copy();
  prune::global_l1(*regrown.network, 0.9);
  prune::remove(*regrown.network);
  train("masks removed too early", regrown);

  const Model at_once = digits.copy();
  prune::global_l1(*at_once.network, 0.9);
  train("at once", at_once);

  Model gradual = digits.copy();
  options.final_sparsity = 0.9;
  train("bit by bit", gradual);
  fmt::print("{}", table.text());
  return gradual;
}

void draw_weights(const Lesson& lesson, const Model& dense, const Model& pruned) {
  const auto first_layer = [](const Model& model) {
    return nn::apply_masks(model.network->state_dict()).at("fc1.weight").detach();
  };
  std::vector<double> survivors = first_layer(pruned).to_vector<double>();
  std::erase(survivors, 0);
  lesson.save("weights.svg", report::histogram({"The weights of fc1", {"weight"}, {"count", true}},
                                               {{"before", first_layer(dense).to_vector<double>()},
                                                {"the survivors", survivors}},
                                               80));

  const Tensor kept = sum(first_layer(pruned) != 0, 0);
  lesson.save("pixels.svg", report::image_grid("Weights left for each pixel",
                                               {{"white: most", 28, kept.to_vector<double>()}}, 1));
}

double seconds_for(const Lesson& lesson, const Model& model, const Inputs& batch) {
  const NoGrad no_grad;
  return best_time(lesson.device, lesson.size(100, 2, 1), [&] { (*model.network)(batch); });
}

void make_it_pay(const Lesson& lesson, const TrainedDigits& digits, Model pruned,
                 const Inputs& batch) {
  fmt::print("\n== Bytes and time\n");
  report::Table table({"model", "test accuracy", "bytes", "microseconds"});
  const auto add = [&](const char* name, const Model& model) {
    table.add({name, report::percent(evaluate(*model.network, digits.test).accuracy),
               report::count(digits.save(model, name)),
               fmt::format("{:.0f}", 1e6 * seconds_for(lesson, model, batch))});
  };
  add("dense", digits.copy());
  add("masked", pruned);
  prune::to_sparse(*pruned.network, 0);
  add("sparse", pruned);

  const Model narrow = digits.copy();
  prune::ln_structured(*narrow.network, 0.5, {}, prune::hidden_layers(*narrow.network));
  prune::shrink(*narrow.network);
  fit(*narrow.network, digits.train, {}, {.epochs = lesson.size(5, 1, 1), .quiet = true});
  add("half-the-units", narrow);
  fmt::print("{}", table.text());
}

void break_even(const Lesson& lesson, const TrainedDigits& digits, const Inputs& batch) {
  fmt::print("\n== The sparse kernel's time over the dense one's\n");
  const double dense = seconds_for(lesson, digits.copy(), batch);
  report::Line ratios{"sparse", {}};
  for (int percent = lesson.tiny ? 90 : 0; percent <= 90; percent += 10) {
    const Model model = digits.copy();
    prune::global_l1(*model.network, percent / 100.0);
    prune::to_sparse(*model.network, 0);
    ratios.x.push_back(percent);
    ratios.y.push_back(seconds_for(lesson, model, batch) / dense);
    fmt::print("{:2}% zeros: {:.2f}\n", percent, ratios.y.back());
  }
  const report::Line level{"dense", {1, 1}, {0, 90}};
  lesson.save("speed.svg",
              report::line_plot({"When sparse pays", {"zeros (%)"}, {"time, relative to dense"}},
                                {ratios, level}));
}

}  // namespace

void run(const Lesson& lesson) {
  eight_weights();
  const TrainedDigits digits(lesson, nn::MLPOptions{.width = lesson.size(100, 100, 4)},
                             {.quiet = true});
  compare_methods(lesson, digits);
  scan_layers(digits);
  Model pruned = recover(lesson, digits);
  draw_weights(lesson, digits.copy(), pruned);

  const Inputs batch = digits.train.sample(1000).to(lesson.device).inputs;
  make_it_pay(lesson, digits, std::move(pruned), batch);
  break_even(lesson, digits, batch);
}
