#include "nn/prune/prune.h"

#include "nn/prune/shrink.h"
#include "nn/prune/sparse_linear.h"
#include "report/table.h"
#include "report/units.h"
#include "tools/verb.h"
#include "workflows/perplexity.h"
#include "workflows/prune_blocks.h"
#include "workflows/sensitivity.h"

namespace wick::tools {
namespace {

const std::map<std::string, PruneMethod> kMethods = {
    {"global", PruneMethod::global},         {"block", PruneMethod::block},
    {"layer", PruneMethod::layer},           {"random", PruneMethod::random},
    {"structured", PruneMethod::structured}, {"2:4", PruneMethod::two_of_four},
    {"wanda", PruneMethod::wanda},           {"wanda-2:4", PruneMethod::wanda_two_of_four}};

/// Those whose blocks are pruned one by one, unless --method says otherwise.
bool is_large_kind(const Model& model) { return model.origin || model.config.is_decoder(); }

void report_block(const PrunedBlock& block) {
  fmt::print(stderr, "{}: {} of {} weights are zero, in {}\n", block.name,
             report::count(block.zeros), report::count(block.weights),
             report::duration(block.seconds));
}

class Prune : public Verb {
 public:
  explicit Prune(CLI::App& app) : Verb(app, "prune", "Set some of a model's weights to zero") {
    add_model_flags();
    add_out_or_sensitivity_flags("The folder for the pruned model");
    add_data_flags();
    flags
        ->add_option("--amount", amount_,
                     "The share of the weights, or of the units, to set to zero")
        ->check(number_within(0, 1));
    add_window_flag();
    flags->add_option("--tokens", tokens_, "How much of --data a language model reads")
        ->transform(count_in_decimal());
    flags
        ->add_option("--method", method_,
                     "global, layer, random, structured or 2:4, and for a language model block, "
                     "wanda or wanda-2:4")
        ->check(CLI::IsMember(kMethods));
    flags
        ->add_option("--layers", layers_,
                     "Only these, such as fc1,fc2, or a Transformer's blocks 0,3")
        ->delimiter(',')
        ->allow_extra_args(false);
    flags->add_option("--norm", norm_, "Which norm ranks the units, for structured (default: 2)")
        ->check(number_within(1e-3, INFINITY));
    flags->add_flag("--shrink", shrink_, "Take out the hidden units that are left without weights");
    flags->add_option("--store", store_, "dense, which other tools open, or sparse")
        ->capture_default_str()
        ->check(CLI::IsMember({"dense", "sparse"}));
    flags->callback([this] {
      require_out_or_sensitivity();
      allow_only_if(!sensitivity, {"--amount", "--method", "--layers", "--shrink", "--store"},
                    "making a model");
      allow_only_if(sensitivity || method_.starts_with("wanda"), {"--data", "--tokens", "--window"},
                    "--sensitivity and Wanda");
      allow_only_if(method_ == "structured", {"--norm"}, "--method structured");
      if (!amount_ && !sensitivity && !shrink_ && !method_.ends_with("2:4"))
        throw CLI::RequiredError("--amount");
      if (method_.ends_with("2:4") && amount_.value_or(0.5) != 0.5)
        throw CLI::ValidationError("2:4 always prunes 0.5");
    });
  }

 private:
  nn::prune::Layers chosen_layers(const Model& model) const {
    nn::prune::Layers names = layers_of(model, layers_);
    if (!names.empty() || method_ != "structured") return names;
    // Taking whole rows from the last layer would take away classes.
    names = nn::prune::hidden_layers(*model.network);
    check(!names.empty(), "the model has no hidden units: name the layers with --layers");
    return names;
  }

  void prune(nn::Module& network, const nn::prune::Layers& layers) const {
    if (method_ == "2:4") return nn::prune::two_of_four(network, layers);
    const double amount = amount_.value_or(0);
    if (method_ == "layer") return nn::prune::l1(network, amount, layers);
    if (method_ == "random") return nn::prune::random(network, amount, layers);
    if (method_ == "structured")
      return nn::prune::ln_structured(network, amount, {.n = norm_.value_or(2)}, layers);
    nn::prune::global_l1(network, amount, layers);
  }

  data::Dataset some_of(const Model& model, const data::Dataset& examples, int64_t usual) const {
    check(!tokens_ || model.config.writes_text(), "--tokens is only for language models");
    if (!tokens_ && !is_large_kind(model) && sensitivity) return examples;
    return some_windows(examples, tokens_.value_or(usual));
  }

  Answer scan_blocks(Model& model) const {
    constexpr double kAmount = 0.5;
    const data::Dataset text = some_of(model, training_data(model, source()).validation, 1024);
    const Evaluation before = evaluate(*model.network, text);
    report::Table table({"block", "perplexity"});
    table.add({"none", score_text(model, before)});
    Answer answer{{{"amounts", {0, kAmount}}}, ""};
    for (size_t i = 0; const Evaluation& evaluation : block_sensitivity(model, text, kAmount)) {
      table.add({std::to_string(i), score_text(model, evaluation)});
      answer.json["layers"][fmt::format("blocks.{}", i++)] = {before.perplexity(),
                                                              evaluation.perplexity()};
    }
    answer.text = "validation perplexity with half of one block pruned\n" + table.text();
    return answer;
  }

  Answer prune_by_blocks(Model& model) const {
    check(model.config.writes_text(), "--method {} is only for language models", method_);
    check(!shrink_, "--shrink is not for pruning block by block");
    BlockPruning options{method_.empty() ? PruneMethod::block : kMethods.at(method_),
                         amount_.value_or(0.5), layers_of(model, layers_), norm_.value_or(2)};
    check(!options.needs_text() || !data_path.empty(),
          "Wanda needs --data: a text to calibrate on");
    if (options.needs_text())
      options.calibration = some_of(model, training_data(model, source()).train, 8192).texts();
    if (!model.origin) {
      prune_blocks(model, options, {}, report_block);
      store_sparse(model, store_ == "sparse");
      return save(model);
    }
    nn::prune::select_in_any_form(*model.network, options.layers);  // fails before any copying
    save_changed(model, out, if_exists(),
                 store_ == "sparse" ? published::Form::sparse : published::Form::dense,
                 [&](const LayerDone& done) { prune_blocks(model, options, done, report_block); });
    model = {};
    return describe_saved();
  }

  Answer scan(const Model& model) const {
    const std::vector<double> amounts = {0, 0.5, 0.7, 0.8, 0.9, 0.95};
    report::Table::Row header = {"layer"};
    for (const double amount : amounts) header.push_back(fmt::format("{:g}%", 100 * amount));
    report::Table table(header);
    Answer answer{{{"amounts", amounts}}, ""};
    for (const auto& [layer, evaluations] : pruning_sensitivity(
             *model.network, some_of(model, training_data(model, source()).validation, 0),
             amounts)) {
      report::Table::Row row = {layer};
      for (const Evaluation& evaluation : evaluations) {
        row.push_back(score_text(model, evaluation));
        answer.json["layers"][layer].push_back(score(model, evaluation));
      }
      table.add(row);
    }
    answer.text =
        fmt::format("validation {} with one layer pruned by\n{}", score_name(model), table.text());
    return answer;
  }

  Answer run(Device device) override {
    if (!sensitivity) check_out_folder();
    Model model = load(Device::cpu);
    check(!is_quantized(model),
          "a quantized model cannot be pruned: prune the float one, and quantize it again");
    // Weights are chosen on the CPU, so a large model goes to a GPU only to be run.
    if (!model.origin || sensitivity || method_.starts_with("wanda")) move_to(model, device);
    nn::prune::to_dense(*model.network);
    if (sensitivity) return is_large_kind(model) ? scan_blocks(model) : scan(model);
    if (is_large_kind(model) || method_ == "block" || method_.starts_with("wanda"))
      return prune_by_blocks(model);

    prune(*model.network, chosen_layers(model));
    if (shrink_ && nn::prune::shrink(*model.network).empty())
      fmt::print(stderr,
                 "note: nothing has shrunk: no hidden unit between two linear layers is without "
                 "weights\n");
    store_sparse(model, store_ == "sparse");
    return save(model);
  }

  std::optional<double> amount_, norm_;
  std::optional<int64_t> tokens_;
  std::string method_, store_ = "dense";
  std::vector<std::string> layers_;
  bool shrink_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_prune(CLI::App& app) { return std::make_unique<Prune>(app); }

}  // namespace wick::tools
