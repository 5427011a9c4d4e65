#include <numeric>

#include "nn/prune/gradual.h"
#include "report/units.h"
#include "tools/verb.h"
#include "workflows/op_profile.h"
#include "workflows/published/config.h"
#include "workflows/recipes.h"
#include "workflows/run_folder.h"

namespace wick::tools {
namespace {

/// One for each 64 features, if they divide evenly, and no fewer than the recipe has.
int64_t usual_heads(int64_t width, int64_t least) {
  return width % 64 == 0 ? std::max(least, width / 64) : least;
}

class Train : public Verb {
 public:
  explicit Train(CLI::App& app) : Verb(app, "train", "Train a new model, or fine-tune one") {
    flags
        ->add_option("kind", kind_, "mlp or cnn for images, classifier for texts, lm to write text")
        ->required()
        ->check(CLI::IsMember({"mlp", "cnn", "classifier", "lm"}));
    add_out_flags("The folder for the trained model");
    add_data_flags();
    from_ = flags->add_option("--from", model_path,
                              "Start from this model. Its pruned weights stay zero");
    flags->add_option("--weights", weights, "A tensor file to use instead of that model's")
        ->needs(from_);
    add_window_flag();
    flags->get_option("--window")->needs(from_);
    flags->add_flag("--resume", resume_, "Continue the run in --out, which had the same flags");
    add_count("--checkpoint-every", checkpoint_every_, "Steps between checkpoints (default: 20 s)");
    flags->add_option("--profile", profile_, "Time each op, and write a trace to this new file");
    add_fit_flags();
    add_architecture_flags();
    flags->callback([this] {
      allow_only_if(blocks_ == "glm", {"--kv-heads"}, "--blocks glm");
      allow_only_if(blocks_ != "glm", {"--positions", "--dropout"}, "the Lite blocks");
    });
    flags->footer("docs/command.md lists the defaults of each kind.");
  }

 private:
  CLI::Option* add_count(const char* name, std::optional<int64_t>& value, const char* help) {
    return flags->add_option(name, value, help)->transform(count_in_decimal());
  }

  CLI::Option* add_share(const char* name, std::optional<double>& value, const char* help) {
    return flags->add_option(name, value, help)->check(number_within(0, 0.999));
  }

  CLI::Option* only_for(const std::set<std::string>& kinds, CLI::Option* flag) {
    return flag->check([this, kinds](const std::string&) -> std::string {
      return kinds.contains(kind_) ? "" : fmt::format("the kind '{}' has no such setting", kind_);
    });
  }

  void add_fit_flags() {
    CLI::Option* epochs = add_count("--epochs", epochs_, "Passes over the data");
    add_count("--steps", steps_, "Train for this many batches instead")->excludes(epochs);
    add_count("--batch", batch_, "Examples per step");
    flags->add_option("--lr", lr_, "The peak learning rate")->check(number_within(1e-12, 1e12));
    flags->add_option("--weight-decay", weight_decay_, "AdamW's")->check(number_within(0, 1e3));
    flags->add_option("--clip-norm", clip_norm_, "The gradients' largest norm, or 0 for any")
        ->check(number_within(0, 1e12));
    add_share("--label-smoothing", label_smoothing_, "The target's share for all classes alike");
    add_share("--validation", held_out_, "The share of the data to hold out");
    only_for({"classifier"},
             add_share("--token-dropout", token_dropout_, "The share of tokens to leave out"));
    only_for({"classifier", "lm"},
             add_share("--dropout", dropout_, "The share of features to zero"));
    only_for(
        {"mlp", "cnn"},
        flags->add_option("--distort", distortion_, "How much to turn, scale and shift the images")
            ->check(number_within(0, 5)));
    add_share("--prune-to", final_sparsity_, "Prune bit by bit, to this share of zeros");
    flags->add_option("--store", store_, "dense, or sparse for the pruned layers")
        ->check(CLI::IsMember({"dense", "sparse"}));
    flags->add_option("--dtype", dtype_, "f32, or bf16 for mixed precision")
        ->check(CLI::IsMember({"f32", "bf16"}));
  }

  void add_architecture_flags() {
    add_count("--width", width_, "Features per layer")->excludes(from_);
    only_for({"mlp", "classifier", "lm"},
             add_count("--layers", layers_, "Hidden layers or blocks")->excludes(from_));
    only_for({"lm"}, flags->add_option("--blocks", blocks_, "lite, or glm for ChatGLM3's kind")
                         ->check(CLI::IsMember({"lite", "glm"}))
                         ->excludes(from_));
    add_count("--kv-heads", kv_heads_, "Key and value heads, each for a group of heads");
    only_for({"cnn"},
             add_count("--channels", channels_, "Of the first convolution")->excludes(from_));
    only_for(
        {"mlp", "cnn"},
        flags->add_option("--pictures", pictures_, "digit, to cut out and centre the ink, or whole")
            ->check(CLI::IsMember({"digit", "whole"}))
            ->excludes(from_));
    for (CLI::Option* flag :
         {add_count("--heads", heads_, "Attention heads"),
          add_count("--ffn-factor", ffn_factor_, "How much wider a block's inner layer is"),
          add_count("--max-length", max_length_, "Tokens that the model reads at once"),
          add_count("--vocab", vocab_, "The most pieces in the vocabulary"),
          flags->add_option("--positions", positions_, "learned or sinusoidal")
              ->check(CLI::IsMember({"learned", "sinusoidal"})),
          flags->add_option("--tokenizer", tokenizer_, "bpe or basic_english")
              ->check(CLI::IsMember({"bpe", "basic_english"})),
          flags->add_option("--case", case_, "Whether bpe keeps capital letters: keep or lower")
              ->check(CLI::IsMember({"keep", "lower"}))}) {
      only_for({"classifier", "lm"}, flag->excludes(from_));
    }
  }

  void size_glm(nn::DecoderOptions& glm) const {
    glm.layers = layers_.value_or(glm.layers);
    glm.heads = heads_.value_or(usual_heads(glm.width, glm.heads));
    check(glm.width % glm.heads == 0, "a width of {} does not divide into {} heads", glm.width,
          glm.heads);
    glm.kv_heads = kv_heads_.value_or(std::gcd(glm.heads, glm.kv_heads));
    glm.head_size = glm.width / glm.heads;
    glm.ffn_width = ffn_factor_.value_or(2) * glm.width;
    glm.max_length = max_length_.value_or(glm.max_length);
    glm.vocab_size = vocab_.value_or(glm.vocab_size);
  }

  /// The kind's recipe, with the flags that were given.
  Recipe recipe() const {
    Recipe recipe = blocks_ == "glm" ? kGlmRecipe : recipe_for(kind_);
    if (!model_path.empty() && published::is_published(model_in(model_path)))
      recipe.fit = kFineTuning;
    if (kind_ == "mlp" && final_sparsity_ > 0) recipe.fit.weight_decay = kWeightDecayWhilePruning;
    const auto set = [](auto& setting, const auto& flag) { setting = flag.value_or(setting); };
    FitOptions& fit = recipe.fit;
    fit.steps = steps_;
    set(fit.epochs, epochs_);
    set(fit.batch, batch_);
    set(fit.lr, lr_);
    set(fit.weight_decay, weight_decay_);
    set(fit.clip_norm, clip_norm_);
    set(fit.label_smoothing, label_smoothing_);
    set(fit.token_dropout, token_dropout_);
    set(fit.distortion, distortion_);
    set(fit.final_sparsity, final_sparsity_);
    if (dtype_ == "bf16") fit.dtype = DType::bf16;

    std::visit([&](auto& sizes) { set(sizes.width, width_); }, recipe.architecture);
    if (auto* mlp = std::get_if<nn::MLPOptions>(&recipe.architecture)) set(mlp->layers, layers_);
    if (auto* cnn = std::get_if<nn::CNNOptions>(&recipe.architecture))
      set(cnn->channels, channels_);
    if (auto* lite = std::get_if<nn::LiteTransformerOptions>(&recipe.architecture)) {
      lite->heads = usual_heads(lite->width, lite->heads);
      set(lite->layers, layers_);
      set(lite->heads, heads_);
      set(lite->ffn_factor, ffn_factor_);
      set(lite->max_length, max_length_);
      set(lite->vocab_size, vocab_);
      set(lite->dropout, dropout_);
      if (positions_ == "sinusoidal") lite->positions = nn::Positions::sinusoidal;
    }
    if (auto* glm = std::get_if<nn::DecoderOptions>(&recipe.architecture)) size_glm(*glm);
    if (tokenizer_ == "basic_english") recipe.tokenizer.kind = TokenizerKind::basic_english;
    check(tokenizer_ != "basic_english" || case_ != "keep", "basic_english cannot keep capitals");
    if (!case_.empty()) recipe.tokenizer.lowercase = case_ == "lower";
    return recipe;
  }

  Task make_task() const {
    DataSource data = source();
    data.held_out = held_out_.value_or(data.held_out);
    if (pictures_ == "whole") data.framing = data::Framing::whole;
    if (model_path.empty()) return start_task(recipe().architecture, data, recipe().tokenizer);

    Model model = load(Device::cpu);
    if (model.origin && !window)
      model.config.window = std::min(kFineTuningWindow, model.config.max_length());
    if (dropout_ && model.config.reads_text()) set_dropout(model, *dropout_);
    if (model.config.kind() == "lm" && kind_ == "classifier") return classifier_from(model, data);
    check(model.config.kind() == kind_, "{} is not of the kind '{}'", model_path, kind_);
    return continue_task(std::move(model), data);
  }

  static void announce(const Task& task) {
    const ModelConfig& config = task.model.config;
    fmt::print(stderr, "{} {} to train on and {} held out{}\n", report::count(task.train.size()),
               config.writes_text() ? "windows of text" : "examples",
               report::count(task.validation.size()),
               config.writes_text() ? "" : fmt::format(", in {} classes", config.labels.size()));
    if (task.validation.size() == 0)
      fmt::print(stderr, "note: none are held out, so nothing measures what the model learns\n");
  }

  Answer describe(const RunSummary& run) const {
    Answer answer{{{"steps", run.steps},
                   {"loss", run.loss},
                   {"seconds", run.seconds},
                   {"kept_epoch", run.kept_epoch},
                   {"validation_examples", run.validation ? run.validation->examples : 0}},
                  fmt::format("{} step{} in {}, loss {:.4f}\n", report::count(run.steps),
                              run.steps == 1 ? "" : "s", report::duration(run.seconds), run.loss)};
    if (run.kept_epoch != run.epochs)
      answer.text += fmt::format("kept epoch {}, which did best in validation\n", run.kept_epoch);
    if (run.validation && kind_ == "lm") {
      answer.json["validation_perplexity"] = run.validation->perplexity();
      answer.text +=
          fmt::format("perplexity {:.2f} on the {} held-out tokens\n", run.validation->perplexity(),
                      report::count(run.validation->examples));
    } else if (run.validation) {
      answer.json["validation_accuracy"] = run.validation->accuracy;
      answer.text += fmt::format("accuracy {} on the {} held-out examples\n",
                                 report::percent(run.validation->accuracy),
                                 report::count(run.validation->examples));
    }
    answer.text += fmt::format("saved to {}\n", out);
    return answer;
  }

  Answer run(Device device) override {
    const RunFolder folder{out, if_exists(), resume_, checkpoint_every_};
    check_is_no_input(out);
    check_can_train_into(folder);
    check(profile_ != out, "--profile and --out need different names");
    if (!profile_.empty()) check_new_file(profile_);
    Task task = make_task();
    if (final_sparsity_ > 0) nn::prune::global_l1_to(*task.model.network, 0);  // masks, for --store
    if (!store_.empty()) store_sparse(task.model, store_ == "sparse");
    check(store_ != "sparse" || !task.model.config.sparse.empty(),
          "--store sparse needs pruned layers: add --prune-to, or start --from a pruned model");
    move_to(task.model, device);
    announce(task);

    std::optional<OpProfile> profile;
    if (!profile_.empty()) profile.emplace();
    const RunSummary summary = train_into(folder, task, recipe().fit);
    if (summary.was_finished_before) {
      fmt::print(stderr, "note: this run was finished already, so nothing was trained\n");
    } else if (profile) {
      write_file(profile_, profile->trace());
      fmt::print(stderr, "\n{}\nui.perfetto.dev opens {}\n", profile->table(), profile_);
    }
    return describe(summary);
  }

  CLI::Option* from_;
  std::string kind_, dtype_, positions_, tokenizer_, case_, profile_, store_, pictures_, blocks_;
  bool resume_ = false;
  std::optional<int64_t> epochs_, steps_, batch_, checkpoint_every_;
  std::optional<int64_t> width_, layers_, heads_, ffn_factor_, max_length_, vocab_, channels_,
      kv_heads_;
  std::optional<double> lr_, weight_decay_, clip_norm_, label_smoothing_, token_dropout_, dropout_;
  std::optional<double> held_out_, distortion_, final_sparsity_;
};

}  // namespace

std::unique_ptr<Verb> make_train(CLI::App& app) { return std::make_unique<Train>(app); }

}  // namespace wick::tools
