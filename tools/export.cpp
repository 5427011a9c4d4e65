#include "report/units.h"
#include "tools/verb.h"
#include "workflows/onnx.h"

namespace wick::tools {
namespace {

class Export : public Verb {
 public:
  explicit Export(CLI::App& app) : Verb(app, "export", "Write an mlp or a cnn as an ONNX file") {
    add_model_flags();
    add_out_flags("The ONNX file");
  }

 private:
  Answer run(Device /*device*/) override {
    check_new_file(out);
    const std::string onnx = to_onnx(load(Device::cpu));
    write_file(out, onnx);
    return {{{"bytes", onnx.size()}},
            fmt::format("{} saved to {}\n", report::bytes(std::ssize(onnx)), out)};
  }
};

}  // namespace

std::unique_ptr<Verb> make_export(CLI::App& app) { return std::make_unique<Export>(app); }

}  // namespace wick::tools
