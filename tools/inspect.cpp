#include "nn/packing.h"
#include "nn/state.h"
#include "report/table.h"
#include "report/units.h"
#include "tensor/safetensors.h"
#include "tools/verb.h"

namespace wick::tools {
namespace {

/// The dtype of a tensor of the file, or how the tensors that stand for a weight hold it.
std::string stored_as(const std::string& name, const NamedTensors& file) {
  if (file.contains(name)) return to_string(file.at(name).dtype());
  return file.contains(name + "_nibbles")
             ? "i4"
             : "sparse " + to_string(file.at(name + "_values").dtype());
}

class Inspect : public Verb {
 public:
  explicit Inspect(CLI::App& app)
      : Verb(app, "inspect", "List the tensors of a model or of a safetensors file") {
    add_model_flags();
  }

 private:
  Answer run(Device /*device*/) override {
    if (!weights.empty()) return describe_weights(weights, true);
    return describe_weights(
        std::filesystem::is_directory(model_path) ? weights_path(model_path) : Path(model_path),
        true);
  }
};

}  // namespace

Answer describe_weights(const Path& file, bool list_tensors) {
  const NamedTensors tensors = load_safetensors(file);
  const nn::ParameterCount total = nn::count_parameters(tensors);
  const auto bytes = static_cast<int64_t>(file_size(file));

  report::Table table({"tensor", "dtype", "shape", "non-zero", "sparsity"});
  auto list = nlohmann::ordered_json::array();
  for (const auto& [name, x] : nn::with_plain_weights(tensors)) {
    const std::string dtype = stored_as(name, tensors);
    const nn::ParameterCount count = nn::count_parameters(x);
    table.add({one_line(name), dtype, to_string(x.shape()), report::count(count.nonzero),
               report::percent(count.sparsity())});
    list.push_back({{"name", name},
                    {"dtype", dtype},
                    {"shape", std::vector(x.shape().begin(), x.shape().end())},
                    {"nonzero", count.nonzero}});
  }
  return {{{"parameters", total.parameters},
           {"nonzero", total.nonzero},
           {"sparsity", total.sparsity()},
           {"bytes", bytes},
           {"tensors", list}},
          fmt::format("{}{} parameters, {} non-zero, sparsity {}, {} on disk\n",
                      list_tensors ? table.text() + '\n' : "", report::count(total.parameters),
                      report::count(total.nonzero), report::percent(total.sparsity()),
                      report::bytes(bytes))};
}

std::unique_ptr<Verb> make_inspect(CLI::App& app) { return std::make_unique<Inspect>(app); }

}  // namespace wick::tools
