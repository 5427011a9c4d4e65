#pragma once

#include "workflows/task.h"
#include "workflows/training.h"

namespace wick {

/// What `wick train` does unless it is told otherwise. Each was chosen on validation data, to learn
/// well within a few minutes on two cores.
struct Recipe {
  Architecture architecture;
  FitOptions fit;
  TokenizerOptions tokenizer = {};
};

inline const Recipe kMlpRecipe{nn::MLPOptions{}, {.keep_best = true}};

inline const Recipe kCnnRecipe{nn::CNNOptions{}, {.keep_best = true, .distortion = 1}};

inline const Recipe kClassifierRecipe{
    nn::LiteTransformerOptions{.width = 64, .layers = 2, .heads = 2, .dropout = 0.1},
    {.epochs = 6, .batch = 32, .lr = 1e-3, .token_dropout = 0.5, .keep_best = true}};

inline const Recipe kLanguageModelRecipe{
    nn::LiteTransformerOptions{
        .vocab_size = 2000, .width = 128, .layers = 3, .classes = 0, .max_length = 128},
    {.epochs = 8,
     .batch = 16,
     .lr = 3e-3,
     .weight_decay = 0.1,
     .label_smoothing = 0,
     .keep_best = true},
    {.lowercase = false}};

/// The same with ChatGLM3's layer, much smaller.
inline const Recipe kGlmRecipe{nn::DecoderOptions{.vocab_size = 2000,
                                                  .width = 128,
                                                  .layers = 3,
                                                  .heads = 4,
                                                  .kv_heads = 2,
                                                  .head_size = 32,
                                                  .ffn_width = 256,
                                                  .max_length = 128,
                                                  .tied = true},
                               kLanguageModelRecipe.fit, kLanguageModelRecipe.tokenizer};

/// An MLP that is pruned as it trains does half a point better with this. Weights that nothing
/// needs shrink, and so make themselves known.
constexpr double kWeightDecayWhilePruning = 0.1;

/// For a published model, whose weights must only be nudged.
inline const FitOptions kFineTuning{
    .epochs = 1, .batch = 2, .lr = 2e-4, .weight_decay = 0, .label_smoothing = 0, .clip_norm = 1};
constexpr int64_t kFineTuningWindow = 256;

/// For a `ModelConfig::kind`.
inline const Recipe& recipe_for(const std::string& kind) {
  return kind == "mlp"   ? kMlpRecipe
         : kind == "cnn" ? kCnnRecipe
         : kind == "lm"  ? kLanguageModelRecipe
                         : kClassifierRecipe;
}

}  // namespace wick
