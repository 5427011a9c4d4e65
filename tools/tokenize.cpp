#include "data/published_tokenizer.h"
#include "report/table.h"
#include "tools/verb.h"
#include "workflows/model_folder.h"

namespace wick::tools {
namespace {

class Tokenize : public Verb {
 public:
  explicit Tokenize(CLI::App& app) : Verb(app, "tokenize", "Show the pieces of a text") {
    flags->add_option("model", model_path, "The model's folder")->required();
    flags->add_option("--text", text_, "The text")->required();
    flags->add_flag("--chat", chat_, "As a user's message, in the model's chat template");
  }

 private:
  Answer run(Device /*device*/) override {
    const auto tokenizer = load_tokenizer(model_path);
    const data::Ids ids =
        chat_ ? data::load_chat_template(model_in(model_path), tokenizer)->prompt({{"user", text_}})
              : tokenizer->encode(text_);
    std::vector<std::string> pieces;
    report::Table table({"piece", "id"});
    for (const int64_t id : ids) {
      pieces.push_back(tokenizer->piece(id));
      table.add({'"' + pieces.back() + '"', std::to_string(id)});
    }
    return {{{"ids", ids}, {"pieces", pieces}}, table.text()};
  }

  std::string text_;
  bool chat_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_tokenize(CLI::App& app) { return std::make_unique<Tokenize>(app); }

}  // namespace wick::tools
