#pragma once

#include "tools/verb.h"
#include "workflows/chat.h"

namespace wick::tools {

/// What `generate` and `chat` share.
class WritingVerb : public Verb {
 protected:
  WritingVerb(CLI::App& app, const std::string& name, const std::string& description,
              int64_t usual_max_tokens)
      : Verb(app, name, description), max_tokens(usual_max_tokens) {
    add_model_flags();
    flags->add_option("--max-tokens", max_tokens, "The most tokens to write")
        ->capture_default_str()
        ->transform(count_in_decimal());
    flags->add_option("--temperature", sampling.temperature, "Higher is bolder; 0 is greedy")
        ->capture_default_str()
        ->check(number_within(0, 1000));
    flags->add_option("--top-k", sampling.top_k, "Choose among this many tokens; 0 for all")
        ->capture_default_str()
        ->transform(count_in_decimal(0));
    flags->add_option("--top-p", sampling.top_p, "And among those with this much probability")
        ->capture_default_str()
        ->check(number_within(1e-9, 1));
  }

  static nlohmann::ordered_json to_json(const Reply& reply) {
    return {{"text", reply.text},
            {"ids", reply.ids},
            {"tokens_per_second", reply.tokens_per_second},
            {"ending", reply.ending == Ending::finished     ? "finished"
                       : reply.ending == Ending::max_tokens ? "max_tokens"
                                                            : "context_full"}};
  }

  int64_t max_tokens;
  Sampling sampling;
};

}  // namespace wick::tools
