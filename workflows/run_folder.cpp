#include "workflows/run_folder.h"

#include "tensor/safetensors.h"
#include "workflows/fit_plots.h"
#include "workflows/json_fields.h"

namespace wick {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

/// All that a resumed run must share with its start.
Json settings_of(const Task& task, const FitOptions& options) {
  constexpr int64_t kAllBytes = std::numeric_limits<int64_t>::max();
  Json settings = {{"seed", random_state().seed},
                   {"steps", options.steps ? Json(*options.steps) : Json()},
                   {"epochs", options.steps ? Json() : Json(options.epochs)},
                   {"batch", options.batch},
                   {"lr", options.lr},
                   {"weight_decay", options.weight_decay},
                   {"label_smoothing", options.label_smoothing},
                   {"token_dropout", options.token_dropout},
                   {"clip_norm", options.clip_norm},
                   {"distortion", options.distortion},
                   {"final_sparsity", options.final_sparsity},
                   {"dtype", to_string(options.dtype)}};
  Json config = Json::parse(config_text(task.model.config));
  for (const char* derived : {"wick_format", "trained_on", "quantized"}) config.erase(derived);
  settings.update(config);
  settings["sparse"] = task.model.config.sparse;
  if (task.model.origin) settings["window"] = task.model.config.window;
  settings["data"] = task.train.fingerprint(kAllBytes);
  settings["validation_data"] = task.validation.fingerprint(kAllBytes);
  return settings;
}

/// The first setting that differs, in words, or nothing.
std::string difference(const json::Json& then, const Json& now) {
  for (const auto& setting : now.items()) {
    const json::Json before = then.value(setting.key(), json::Json());
    if (before == json::Json(setting.value()) || !then.contains(setting.key())) continue;
    if (setting.key().ends_with("data")) return "other data";
    return fmt::format("{} {:.60}, and this one has {:.60}", setting.key(), before.dump(),
                       setting.value().dump());
  }
  return "";
}

Json to_json(const RunSummary& run) {
  Json json = {{"steps", run.steps},
               {"seconds", run.seconds},
               {"kept_epoch", run.kept_epoch},
               {"epochs", run.epochs},
               {"loss", run.loss}};
  if (run.validation) {
    json["validation"] = {{"examples", run.validation->examples},
                          {"accuracy", run.validation->accuracy},
                          {"loss", run.validation->loss}};
  }
  return json;
}

RunSummary finished_run(const json::Json& result) {
  RunSummary run{result.at("steps"),
                 result.at("seconds"),
                 result.at("kept_epoch"),
                 result.at("epochs"),
                 result.at("loss"),
                 {},
                 true};
  if (result.contains("validation")) {
    const json::Json& validation = result["validation"];
    run.validation = {validation.at("examples"), validation.at("accuracy"), validation.at("loss")};
  }
  return run;
}

bool has_checkpoint(const RunFolder& folder) {
  return fs::exists(folder.path / kCheckpointFolder / kCheckpointFile);
}

bool continues_a_run(const RunFolder& folder) {
  return folder.resume && (has_checkpoint(folder) || fs::exists(folder.path / kTrainingFile));
}

bool may_replace(const RunFolder& folder) {
  return continues_a_run(folder) || folder.if_exists == IfExists::replace;
}

/// What the folder has of an earlier run with these settings: its result, a checkpoint, or neither.
struct Earlier {
  std::optional<RunSummary> result;
  NamedTensors checkpoint;
};

Earlier earlier_run(const RunFolder& folder, const Json& settings) try {
  if (!continues_a_run(folder)) return {};
  const bool is_finished = !has_checkpoint(folder);
  const Path run = is_finished ? folder.path : folder.path / kCheckpointFolder;
  const json::Json record = json::read(run / kTrainingFile, std::identity());
  const std::string differs = difference(record.at("settings"), settings);
  if (!differs.empty() && is_finished && folder.if_exists == IfExists::replace) return {};
  check(
      differs.empty(),
      "its run had {}. Repeat that run's command with --resume, or start again with --force alone",
      differs);
  if (is_finished) return {finished_run(record.at("result")), {}};
  return {{}, load_safetensors(run / kCheckpointFile)};
} catch (const std::exception& error) {
  fail("cannot resume {}: {}", folder.path.string(), error.what());
}

}  // namespace

void check_can_train_into(const RunFolder& folder) {
  check(may_replace(folder) || !has_checkpoint(folder),
        "{} holds an unfinished run: continue it with --resume, or start again with --force",
        folder.path.string());
  check_can_save(folder.path, may_replace(folder) ? IfExists::replace : IfExists::refuse);
}

RunSummary train_into(const RunFolder& folder, const Task& task, const FitOptions& options) {
  check_can_train_into(folder);
  Json record = {{"settings", settings_of(task, options)}};
  Earlier earlier = earlier_run(folder, record["settings"]);
  if (earlier.result) return *earlier.result;

  const auto save_checkpoint = [&](const NamedTensors& state) {
    save_model(task.model, folder.path / kCheckpointFolder, IfExists::replace,
               [&](const Path& fresh) {
                 write_file(fresh / kTrainingFile, json::text_of(record));
                 save_safetensors(fresh / kCheckpointFile, state);
               });
  };
  const bool had_leave = may_replace(folder);
  const FitResult result =
      fit(*task.model.network, task.train, task.validation, options,
          {save_checkpoint, folder.checkpoint_every, std::move(earlier.checkpoint)});

  const Epoch& kept = result.epochs[result.kept_epoch];
  const RunSummary summary{result.steps,
                           result.seconds,
                           static_cast<int64_t>(result.kept_epoch) + 1,
                           std::ssize(result.epochs),
                           kept.loss,
                           kept.validation};
  record["result"] = to_json(summary);
  // A model that has appeared in the folder since the start is not this run's to replace.
  const bool is_own = had_leave || model_in(folder.path) != folder.path;
  save_model(task.model, folder.path, is_own ? IfExists::replace : IfExists::refuse,
             [&](const Path& fresh) {
               write_file(fresh / kTrainingFile, json::text_of(record));
               for (const auto& [name, svg] : plots_of(result)) write_file(fresh / name, svg);
             });
  return summary;
}

}  // namespace wick
