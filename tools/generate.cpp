#include "workflows/generate.h"

#include "data/text.h"
#include "report/stopwatch.h"
#include "tools/verb.h"

namespace wick::tools {
namespace {

class Generate : public Verb {
 public:
  explicit Generate(CLI::App& app)
      : Verb(app, "generate", "Continue a text with a language model") {
    add_model_flags();
    flags->add_option("--prompt", prompt_, "The text to continue")->required();
    flags->add_option("--max-tokens", max_tokens_, "How many tokens to add")
        ->capture_default_str()
        ->transform(count_in_decimal());
    flags->add_option("--temperature", sampling_.temperature, "Higher is bolder; 0 is greedy")
        ->capture_default_str()
        ->check(number_within(0, 1000));
    flags->add_option("--top-k", sampling_.top_k, "Choose among this many tokens; 0 for all")
        ->capture_default_str()
        ->transform(count_in_decimal(0));
    flags->add_option("--top-p", sampling_.top_p, "And among those with this much probability")
        ->capture_default_str()
        ->check(number_within(1e-9, 1));
  }

 private:
  Answer run(Device device) override {
    const Model model = load(device);
    check(model.config.writes_text(), "{} is no language model: 'wick train lm' makes one",
          model_path);
    const data::Ids prompt = model.tokenizer->encode(prompt_);

    data::TextStream stream(*model.tokenizer, prompt);
    std::string text;
    const auto add = [&](const std::string& more) {
      text += more;
      show_now(more);
    };
    show_now(prompt_);
    const report::Stopwatch stopwatch;
    const data::Ids ids =
        generate(dynamic_cast<nn::LiteLanguageModel&>(*model.network), prompt, max_tokens_,
                 sampling_, [&](int64_t id) { add(stream.push(id)); });
    add(stream.finish());
    const double speed = static_cast<double>(ids.size()) / stopwatch.seconds();
    return {{{"text", text}, {"ids", ids}, {"tokens_per_second", speed}}, "\n"};
  }

  std::string prompt_;
  int64_t max_tokens_ = 200;
  Sampling sampling_;
};

}  // namespace

std::unique_ptr<Verb> make_generate(CLI::App& app) { return std::make_unique<Generate>(app); }

}  // namespace wick::tools
