#include "tools/writing_verb.h"

namespace wick::tools {
namespace {

class Generate : public WritingVerb {
 public:
  explicit Generate(CLI::App& app)
      : WritingVerb(app, "generate", "Continue a text with a language model", 200) {
    flags->add_option("--prompt", prompt_, "The text to continue")->required();
  }

 private:
  Answer run(Device device) override {
    const Model model = load(device);
    check(model.config.writes_text(), "{} is no language model: 'wick train lm' makes one",
          model_path);
    std::string unshown = prompt_;  // until it is clear that the model takes it
    const Reply reply = continue_text(
        model, prompt_, max_tokens, sampling,
        [&](const std::string& more) { show_now(std::exchange(unshown, "") + more); });
    show_now("\n");
    if (reply.ending == Ending::context_full)
      fmt::print(stderr, "note: the model's context of {} tokens is full\n",
                 model.config.max_length());
    return {to_json(reply), ""};
  }

  std::string prompt_;
};

}  // namespace

std::unique_ptr<Verb> make_generate(CLI::App& app) { return std::make_unique<Generate>(app); }

}  // namespace wick::tools
