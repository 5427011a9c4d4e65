#include "nn/prune/prune.h"

#include "nn/prune/shrink.h"
#include "nn/prune/sparse_linear.h"
#include "report/table.h"
#include "report/units.h"
#include "tools/verb.h"
#include "workflows/sensitivity.h"

namespace wick::tools {
namespace {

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
    flags->add_option("--method", method_, "global, layer, random, structured or 2:4")
        ->capture_default_str()
        ->check(CLI::IsMember({"global", "layer", "random", "structured", "2:4"}));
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
      allow_only_if(sensitivity, {"--data"}, "--sensitivity");
      allow_only_if(method_ == "structured", {"--norm"}, "--method structured");
      if (!amount_ && !sensitivity && !shrink_ && method_ != "2:4")
        throw CLI::RequiredError("--amount");
      if (method_ == "2:4" && amount_.value_or(0.5) != 0.5)
        throw CLI::ValidationError("2:4 always prunes 0.5");
    });
  }

 private:
  nn::prune::Layers chosen_layers(const Model& model) const {
    nn::prune::Layers names = layers_;
    for (std::string& name : names) {
      if (name.find_first_not_of("0123456789") == std::string::npos)
        name.insert(0, model.config.reads_text() ? "blocks." : "fc");
    }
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

  Answer scan(const Model& model) const {
    const std::vector<double> amounts = {0, 0.5, 0.7, 0.8, 0.9, 0.95};
    report::Table::Row header = {"layer"};
    for (const double amount : amounts) header.push_back(fmt::format("{:g}%", 100 * amount));
    report::Table table(header);
    Answer answer{{{"amounts", amounts}}, ""};
    for (const auto& [layer, evaluations] :
         pruning_sensitivity(*model.network, training_data(model, source()).validation, amounts)) {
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
    Model model = load(device);
    check(model.config.quantized.empty(),
          "a quantized model cannot be pruned: prune the float one, and quantize it again");
    nn::prune::to_dense(*model.network);
    if (sensitivity) return scan(model);

    prune(*model.network, chosen_layers(model));
    if (shrink_ && nn::prune::shrink(*model.network).empty())
      fmt::print(stderr,
                 "note: nothing has shrunk: no hidden unit between two linear layers is without "
                 "weights\n");
    store_sparse(model, store_ == "sparse");
    return save(model);
  }

  std::optional<double> amount_, norm_;
  std::string method_ = "global", store_ = "dense";
  std::vector<std::string> layers_;
  bool shrink_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_prune(CLI::App& app) { return std::make_unique<Prune>(app); }

}  // namespace wick::tools
