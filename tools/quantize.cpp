#include "nn/prune/prune.h"
#include "nn/prune/sparse_linear.h"
#include "report/table.h"
#include "tools/verb.h"
#include "workflows/published/config.h"
#include "workflows/quantize_layers.h"
#include "workflows/recipes.h"
#include "workflows/sensitivity.h"

namespace wick::tools {
namespace {

using nn::quant::Mode;
using nn::quant::ObserverKind;

const std::map<std::string, ObserverKind> kObservers = {
    {"min-max", ObserverKind::min_max},
    {"moving-average", ObserverKind::moving_average},
    {"percentile", ObserverKind::percentile},
    {"histogram", ObserverKind::histogram}};

class Quantize : public Verb {
 public:
  explicit Quantize(CLI::App& app)
      : Verb(app, "quantize", "Store and run a model's layers in fewer bits") {
    add_model_flags();
    add_out_or_sensitivity_flags("The folder for the quantized model");
    add_data_flags();
    flags->add_option("--samples", samples_, "Training examples to calibrate on")
        ->capture_default_str()
        ->transform(count_in_decimal());
    flags->add_option("--skip", skip_, "A layer that stays float, such as fc1")
        ->delimiter(',')
        ->allow_extra_args(false);
    flags->add_option("--fp16", fp16_, "A layer that only gets f16 weights")
        ->delimiter(',')
        ->allow_extra_args(false);
    flags
        ->add_option("--preset", preset_,
                     "wick, or PyTorch's default, fbgemm, x86, qnnpack or onednn")
        ->check(CLI::IsMember({"wick", "default", "fbgemm", "x86", "qnnpack", "onednn"}));
    flags->add_option("--observer", observer_, "min-max, moving-average, percentile or histogram")
        ->check(CLI::IsMember(kObservers));
    flags->add_flag("--per-tensor", per_tensor_, "One scale for all of a layer's int8 weights");
    flags->add_flag("--dynamic", dynamic_,
                    "Find each input's range as it comes, with no calibration");
    flags->add_flag("--weights-only", weights_only_,
                    "Leave the inputs float, as 4 and 16 bits always do");
    flags->add_option("--bits", bits_, "4, 8, or 16 for f16")
        ->capture_default_str()
        ->check(CLI::IsMember({4, 8, 16}));
    flags
        ->add_option("--group", group_, "Weights that share a scale (4 bits: 32; 8 bits: 0, a row)")
        ->transform(count_in_decimal(0));
    flags->add_flag("--affine", affine_, "Give each such group a zero point too");
    flags->add_option("--epochs", epochs_, "Train this long with the rounding simulated")
        ->transform(count_in_decimal());
    flags->add_option("--ranges", ranges_,
                      "Plot the ranges of the layers' inputs, in this SVG file");
    flags->callback([this] { check_flags(); });
  }

 private:
  Mode mode() const {
    return weights_only_ || bits_ != 8 ? Mode::weights_only : dynamic_ ? Mode::dynamic : Mode::int8;
  }

  void check_flags() const {
    require_out_or_sensitivity();
    allow_only_if(mode() == Mode::int8, {"--preset", "--observer", "--samples", "--ranges"},
                  "calibrated int8");
    allow_only_if(mode() != Mode::weights_only, {"--dynamic", "--per-tensor"},
                  "int8 weights and inputs");
    const bool is_published = published::is_published(model_in(model_path));
    allow_only_if((mode() == Mode::weights_only || is_published) && bits_ != 16,
                  {"--group", "--affine"}, "--bits 4 or --weights-only");
    allow_only_if(!sensitivity, {"--epochs", "--skip", "--fp16", "--ranges"}, "making a model");
  }

  nn::quant::WeightFormat weight_format() const {
    return {bits_, group_.value_or(bits_ == 4 ? 32 : 0), !affine_};
  }

  // A few of a large model's activations are so far above the rest that no int8 range suits them.
  Answer quantize_published(Model model) const {
    for (const char* flag : {"--data", "--samples", "--preset", "--observer", "--per-tensor",
                             "--dynamic", "--epochs", "--ranges", "--sensitivity"}) {
      check(flags->count(flag) == 0,
            "{} is not for a published model, of which only the weights are quantized", flag);
    }
    const LayerQuantizing options{weight_format(), layers_of(model, skip_),
                                  layers_of(model, fp16_)};
    save_changed(model, out, if_exists(), published::Form::as_it_is,
                 [&](const LayerDone& done) { quantize_layers(model, options, done); });
    model = {};
    return describe_saved();
  }

  QuantizeOptions options_for(const Model& model) const {
    QuantizeOptions options{samples_, skip_, fp16_, nn::quant::preset(preset_)};
    nn::quant::Config& config = options.config;
    config.mode = mode();
    config.per_channel &= !per_tensor_;
    config.weights = weight_format();
    if (epochs_) {
      options.training = recipe_for(model.config.kind()).fit;
      options.training->epochs = *epochs_;
      options.training->lr /= 10;                      // the weights only have to settle
      config.observer = ObserverKind::moving_average;  // which follows them
    }
    if (!observer_.empty()) config.observer = kObservers.at(observer_);
    return options;
  }

  data::Dataset data_for(const Model& model, const QuantizeOptions& options) const {
    if (options.training) return training_data(model, source()).train;
    return options.needs_data() ? training_sample(model, source(), samples_) : data::Dataset();
  }

  Answer scan(const Model& model) const {
    const auto [train, validation] = training_data(model, source());
    const Evaluation before = evaluate(*model.network, validation);
    report::Table table(
        {"only this layer quantized", "signal to noise", "validation " + score_name(model)});
    Answer answer{{{score_name(model), score(model, before)}}, ""};
    for (const auto& [layer, evaluation, decibels] :
         quantization_sensitivity(*model.network, train, validation, options_for(model))) {
      table.add({layer, fmt::format("{:.1f} dB", decibels), score_text(model, evaluation)});
      answer.json["layers"].push_back({{"name", layer},
                                       {"signal_to_noise", decibels},
                                       {score_name(model), score(model, evaluation)}});
    }
    table.add({"none", "", score_text(model, before)});
    answer.text = table.text() + "The first is the one to protect, with --skip or --fp16.\n";
    return answer;
  }

  Answer run(Device device) override {
    if (!sensitivity) check_out_folder();
    Model model = load(Device::cpu);
    check(!is_quantized(model), "{} is quantized already", model_path);
    if (model.origin) return quantize_published(std::move(model));
    move_to(model, device);
    check(ranges_.empty() || ranges_ != out, "--ranges and --out need different names");
    if (!ranges_.empty()) check_new_file(ranges_);

    nn::prune::to_dense(*model.network);
    if (sensitivity) return scan(model);

    const QuantizeOptions options = options_for(model);
    nn::prune::mask_zeros(*model.network, model.config.pruned);
    calibrate(*model.network, data_for(model, options), options);
    if (!ranges_.empty()) write_file(ranges_, plot_of_ranges(*model.network));
    nn::quant::convert(*model.network);
    return save(model);
  }

  int64_t samples_ = QuantizeOptions().samples;
  std::vector<std::string> skip_, fp16_;
  std::string preset_ = "wick", observer_, ranges_;
  bool per_tensor_ = false, dynamic_ = false, weights_only_ = false, affine_ = false;
  int bits_ = 8;
  std::optional<int64_t> group_, epochs_;
};

}  // namespace

std::unique_ptr<Verb> make_quantize(CLI::App& app) { return std::make_unique<Quantize>(app); }

}  // namespace wick::tools
