#include "tools/verb.h"
#include "workflows/calibrate.h"

namespace wick::tools {
namespace {

class Quantize : public Verb {
 public:
  explicit Quantize(CLI::App& app)
      : Verb(app, "quantize", "Turn a model's Linear layers into int8 ones") {
    add_model_flags();
    add_out_flags("The folder for the quantized model");
    add_data_flags();
    flags->add_option("--samples", options_.samples, "Training examples to calibrate on")
        ->capture_default_str()
        ->transform(count_in_decimal());
    flags->add_option("--skip", options_.skip, "A layer that stays float, such as fc1")
        ->delimiter(',')
        ->allow_extra_args(false);
  }

 private:
  Answer run(Device device) override {
    check_out_folder();
    const Model model = load(device);
    check(model.config.quantized.empty(), "{} is quantized already", model_path);
    quantize(*model.network, fitted_to(model, load_dataset(model, source(), data::Part::train)),
             options_);
    return save(model);
  }

  QuantizeOptions options_;
};

}  // namespace

std::unique_ptr<Verb> make_quantize(CLI::App& app) { return std::make_unique<Quantize>(app); }

}  // namespace wick::tools
