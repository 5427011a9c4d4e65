#include "autograd/ops/shape.h"
#include "tensor/safetensors.h"
#include "tools/verb.h"
#include "workflows/evaluate.h"

namespace wick::tools {
namespace {

class Forward : public Verb {
 public:
  explicit Forward(CLI::App& app) : Verb(app, "forward", "Run a model on the tensor in a file") {
    add_model_flags();
    flags
        ->add_option("--input", input_,
                     "A safetensors file with 'input': normalised floats, or ids [batch, length]")
        ->required();
    add_out_flags("The safetensors file for 'logits'");
  }

 private:
  Answer run(Device device) override {
    check_new_file(out, {input_});
    const Model model = load(device);
    const NamedTensors tensors = load_safetensors(input_);
    check(tensors.contains("input"), "{} has no tensor named 'input'", input_);

    const Tensor& x = tensors.at("input");
    const bool takes_ids = model.config.reads_text();
    check(takes_ids ? x.rank() == 2 && !is_floating(x.dtype())
                    : x.rank() >= 2 && is_floating(x.dtype()),
          "'input' is {} {}, and this model takes {}", x.dtype(), x.shape(),
          takes_ids ? "i64 ids [batch, length]" : "normalised floats [batch, ...]");
    const Tensor logits = logits_of(*model.network, to(x, takes_ids ? DType::i64 : DType::f32));
    save_safetensors(out, {{"logits", logits}});
    return {{{"shape", std::vector(logits.shape().begin(), logits.shape().end())}},
            fmt::format("logits of shape {} saved to {}\n", logits.shape(), out)};
  }

  std::string input_;
};

}  // namespace

std::unique_ptr<Verb> make_forward(CLI::App& app) { return std::make_unique<Forward>(app); }

}  // namespace wick::tools
