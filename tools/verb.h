#pragma once

#include <CLI/CLI.hpp>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "workflows/evaluate.h"
#include "workflows/model_folder.h"
#include "workflows/run_options.h"

namespace wick::tools {

/// What a verb has to say, for a program and for a person.
struct Answer {
  nlohmann::ordered_json json;
  std::string text;
};

/// One verb of the `wick` command. Its constructor declares its flags.
class Verb {
 public:
  Verb(CLI::App& app, const std::string& name, const std::string& description);
  virtual ~Verb() = default;
  Verb(const Verb&) = delete;
  Verb& operator=(const Verb&) = delete;

  bool was_chosen() const { return flags->parsed(); }

  /// Once all flags are declared: an unset shell variable must not pass for a flag left out.
  void refuse_empty_values();

  /// Does the work, and returns what goes to standard output.
  std::string execute();

 protected:
  virtual Answer run(Device device) = 0;

  /// For a whole number. Left alone, CLI11 would read 010 as octal.
  static CLI::Validator count_in_decimal(int least = 1);

  /// CLI11's own range lets NaN through.
  static CLI::Validator number_within(double least, double most);

  /// Writes to standard output at once, unless that is for JSON. Of the control characters, only
  /// line ends and tabs get through.
  void show_now(std::string_view text) const;

  /// Flags that several verbs share.
  void add_model_flags();
  void add_data_flags();
  void add_window_flag();
  void add_out_flags(const std::string& what);
  /// For a verb that can measure each layer instead of making a model.
  void add_out_or_sensitivity_flags(const std::string& what);
  void require_out_or_sensitivity() const;

  /// A flag that would do nothing is a misunderstanding, and so wrong usage.
  void allow_only_if(bool allowed, std::initializer_list<const char*> names,
                     const char* purpose) const;

  Model load(Device device) const { return load(model_path, weights, device); }
  Model load(const Path& folder, const Path& other_weights, Device device) const;

  /// wick's names for the layers in a flag, which may also be numbers or the published names.
  static std::vector<std::string> layers_of(const Model& model, std::vector<std::string> names);
  DataSource source() const { return {data_path, text_options}; }
  IfExists if_exists() const { return force ? IfExists::replace : IfExists::refuse; }

  /// Throws if writing to `output` would change one of the inputs.
  void check_is_no_input(const std::string& output,
                         const std::vector<std::string>& more_inputs = {}) const;

  /// The same, and also if it exists and --force is not given.
  void check_new_file(const std::string& output,
                      const std::vector<std::string>& more_inputs = {}) const;

  /// Throws unless a model can be saved to --out.
  void check_out_folder() const;

  /// Saves to --out, and describes what was saved.
  Answer save(const Model& model) const;
  Answer describe_saved() const;

  CLI::App* flags;
  std::string model_path, weights, data_path, out;
  data::TextOptions text_options;
  std::optional<int64_t> window;
  bool force = false, sensitivity = false;

 private:
  RunOptions run_options_;
  bool json_ = false;
};

/// The counts of a model or a tensor file, and with `list_tensors` a line for each tensor.
Answer describe_weights(const Path& model, const Path& weights, bool list_tensors);

std::unique_ptr<Verb> make_train(CLI::App& app);
std::unique_ptr<Verb> make_eval(CLI::App& app);
std::unique_ptr<Verb> make_predict(CLI::App& app);
std::unique_ptr<Verb> make_generate(CLI::App& app);
std::unique_ptr<Verb> make_chat(CLI::App& app);
std::unique_ptr<Verb> make_tokenize(CLI::App& app);
std::unique_ptr<Verb> make_forward(CLI::App& app);
std::unique_ptr<Verb> make_inspect(CLI::App& app);
std::unique_ptr<Verb> make_prune(CLI::App& app);
std::unique_ptr<Verb> make_quantize(CLI::App& app);
std::unique_ptr<Verb> make_export(CLI::App& app);

/// What a model is judged by: "accuracy", or for a language model "perplexity".
std::string score_name(const Model& model);
double score(const Model& model, const Evaluation& evaluation);
std::string score_text(const Model& model, const Evaluation& evaluation);

}  // namespace wick::tools
