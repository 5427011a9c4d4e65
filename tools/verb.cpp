#include "tools/verb.h"

#include "report/characters.h"
#include "report/units.h"
#include "workflows/published/load.h"

namespace wick::tools {
namespace {

/// Whether `path` is `folder` or lies inside it, however either is spelled.
bool is_within(const Path& path, const Path& folder) {
  const Path relative =
      std::filesystem::relative(std::filesystem::absolute(path), std::filesystem::absolute(folder));
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace

Verb::Verb(CLI::App& app, const std::string& name, const std::string& description)
    : flags(app.add_subcommand(name, description)) {
  run_options_.add_flags(*flags);
  flags->add_flag("--json", json_, "Print one JSON object");
}

std::string Verb::execute() {
  const Answer answer = run(run_options_.apply());
  if (!json_) return answer.text;
  return answer.json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

void Verb::refuse_empty_values() {
  for (CLI::Option* option : flags->get_options()) {
    option->check(
        [](const std::string& value) -> std::string { return value.empty() ? "it is empty" : ""; });
  }
}

CLI::Validator Verb::count_in_decimal(int least) {
  const auto drop_zeros = [least](std::string& value) -> std::string {
    while (value.size() > 1 && value[0] == '0') value.erase(0, 1);
    return CLI::Range(least, 1'000'000'000)(value);
  };
  return {drop_zeros, "COUNT"};
}

CLI::Validator Verb::number_within(double least, double most) {
  const auto is_within = [=](const std::string& text) -> std::string {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= least && value <= most
               ? ""
               : fmt::format("it must be {} to {}, not {}", least, most, text);
  };
  return {is_within, "NUMBER"};
}

void Verb::show_now(std::string_view text) const {
  if (json_) return;
  check(std::fputs(report::printable(text).c_str(), stdout) >= 0 && std::fflush(stdout) == 0,
        "cannot write to standard output");
}

void Verb::add_model_flags() {
  flags->add_option("model", model_path, "The model's folder")->required();
  flags->add_option("--weights", weights,
                    "A safetensors or PyTorch file to use instead of the folder's weights");
}

void Verb::add_data_flags() {
  flags->add_option(
      "--data", data_path,
      "A folder of IDX files (default: the bundled MNIST), a CSV file, a folder of pictures or "
      "texts, or for lm a text file");
  flags->add_option("--text-column", text_options.text_column, "The CSV column with the texts");
  flags->add_option("--label-column", text_options.label_column, "The CSV column with the labels");
  flags
      ->add_option("--keep-label", text_options.kept_labels,
                   "A label that is a class although it looks like a slip, such as NA")
      ->allow_extra_args(false);
  flags->add_option("--encoding", text_options.encoding, "The texts' encoding")
      ->capture_default_str();
}

void Verb::add_window_flag() {
  flags->add_option("--window", window, "Tokens of text that a published model reads at once")
      ->transform(count_in_decimal());
}

void Verb::add_out_flags(const std::string& what) {
  flags->add_option("--out", out, what)->required();
  flags->add_flag("--force", force, "Replace --out if it exists");
}

void Verb::add_out_or_sensitivity_flags(const std::string& what) {
  add_out_flags(what);
  flags
      ->add_flag("--sensitivity", sensitivity,
                 "Instead, measure on validation data what it does to each layer")
      ->excludes(flags->get_option("--out")->required(false));
}

void Verb::require_out_or_sensitivity() const {
  if (out.empty() && !sensitivity) throw CLI::RequiredError("--out");
}

void Verb::allow_only_if(bool allowed, std::initializer_list<const char*> names,
                         const char* purpose) const {
  for (const char* name : names) {
    if (!allowed && flags->count(name) > 0)
      throw CLI::ValidationError(fmt::format("{} is only for {}", name, purpose));
  }
}

Model Verb::load(const Path& folder, const Path& other_weights, Device device) const {
  Model model = load_model(folder, other_weights);
  if (std::filesystem::exists(model_in(folder) / kCheckpointFile))
    fmt::print(stderr, "note: the training of {} is not finished\n",
               report::one_line(folder.string()));
  check(!window || model.origin, "--window is only for published models");
  model.config.window = window.value_or(model.config.window);
  move_to(model, device);
  return model;
}

std::vector<std::string> Verb::layers_of(const Model& model, std::vector<std::string> names) {
  for (std::string& name : names) {
    if (name.find_first_not_of("0123456789") != std::string::npos) {
      if (!model.origin) continue;
      name = model.origin->weights.own_name(name);
      check(name != "head" || !model.origin->config.tied,
            "this model has no head of its own: its embedding serves as that, and stays as it is");
    } else if (model.config.writes_text()) {
      const size_t blocks = model.language_model().blocks().size();
      check(!name.empty() && name.size() < 9 && std::stoul(name) < blocks,
            "there is no layer '{}': the model's are 0 to {}", name, blocks - 1);
      name = fmt::format("blocks.{}", std::stoul(name));
    } else {
      name.insert(0, model.config.reads_text() ? "blocks." : "fc");
    }
  }
  return names;
}

void Verb::check_is_no_input(const std::string& output,
                             const std::vector<std::string>& more_inputs) const {
  // A model's files may be links to somewhere else, so each counts by itself.
  std::vector<Path> inputs;
  if (std::filesystem::is_directory(model_path)) {
    inputs = model_files(model_in(model_path));
    if (published::is_published(model_in(model_path))) {
      for (const Path& file : std::filesystem::directory_iterator(model_in(model_path))) {
        if (is_regular_file(file)) inputs.push_back(file);
      }
    }
  }
  inputs.insert(inputs.end(), {weights, data_path});
  inputs.insert(inputs.end(), more_inputs.begin(), more_inputs.end());
  for (const Path& input : inputs) {
    const bool is_in_data = input == data_path && std::filesystem::is_regular_file(output);
    check(input.empty() || (!is_within(input, output) && !(is_in_data && is_within(output, input))),
          "writing {} would overwrite the input {}: choose another name", output, input.string());
  }
}

void Verb::check_new_file(const std::string& output,
                          const std::vector<std::string>& more_inputs) const {
  check_is_no_input(output, more_inputs);
  check(output == out || out.empty() || !is_within(output, out),
        "{} would lie in --out, which is for the model alone", output);
  check(!std::filesystem::is_directory(output), "{} is a folder: name a file", output);
  check(force || !std::filesystem::exists(output),
        "{} exists already: choose another name, or replace it with --force", output);
}

void Verb::check_out_folder() const {
  check_is_no_input(out);
  check_can_save(out, if_exists());
}

Answer Verb::save(const Model& model) const {
  save_model(model, out, if_exists());
  return describe_saved();
}

Answer Verb::describe_saved() const {
  kernels::reset_memory_peak(Device::cpu);  // gives back what the layers took, before they are read
  Answer answer = describe_weights(out, {}, false);
  answer.text += fmt::format("saved to {}\n", out);
  return answer;
}

std::string score_name(const Model& model) {
  return model.config.writes_text() ? "perplexity" : "accuracy";
}

double score(const Model& model, const Evaluation& evaluation) {
  return model.config.writes_text() ? evaluation.perplexity() : evaluation.accuracy;
}

std::string score_text(const Model& model, const Evaluation& evaluation) {
  return model.config.writes_text() ? fmt::format("{:.2f}", evaluation.perplexity())
                                    : report::percent(evaluation.accuracy);
}

}  // namespace wick::tools
