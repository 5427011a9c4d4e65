#include "report/table.h"
#include "report/units.h"
#include "tools/verb.h"
#include "workflows/weights_summary.h"

namespace wick::tools {
namespace {

/// "6,243,584,000 parameters (6.24 B)"
std::string counted(int64_t count, const char* what) {
  const double billions = static_cast<double>(count) / 1e9;
  return fmt::format("{} {}{}", report::count(count), what,
                     billions >= 0.1 ? fmt::format(" ({:.2f} B)", billions) : "");
}

class Inspect : public Verb {
 public:
  explicit Inspect(CLI::App& app)
      : Verb(app, "inspect", "List the tensors of a model or of a tensor file") {
    add_model_flags();
  }

 private:
  Answer run(Device /*device*/) override { return describe_weights(model_path, weights, true); }
};

}  // namespace

Answer describe_weights(const Path& model, const Path& weights, bool list_tensors) {
  const auto [total, bytes, tensors] = summarise_weights(model, weights);
  report::Table table({"tensor", "dtype", "shape", "non-zero", "sparsity"});
  auto list = nlohmann::ordered_json::array();
  for (const auto& [name, dtype, shape, count] : tensors) {
    table.add({name, dtype, to_string(shape), report::count(count.nonzero),
               report::percent(count.sparsity())});
    list.push_back({{"name", name},
                    {"dtype", dtype},
                    {"shape", std::vector(shape.begin(), shape.end())},
                    {"nonzero", count.nonzero}});
  }
  return {
      {{"parameters", total.parameters},
       {"nonzero", total.nonzero},
       {"sparsity", total.sparsity()},
       {"bytes", bytes},
       {"tensors", list}},
      fmt::format("{}{}, {}, sparsity {}, {} on disk\n", list_tensors ? table.text() + '\n' : "",
                  counted(total.parameters, "parameters"), counted(total.nonzero, "non-zero"),
                  report::percent(total.sparsity()), report::bytes(bytes))};
}

std::unique_ptr<Verb> make_inspect(CLI::App& app) { return std::make_unique<Inspect>(app); }

}  // namespace wick::tools
