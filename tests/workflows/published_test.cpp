// Tiny folders in the layouts of ChatGLM3, Llama and GPT-2, with what transformers makes of them.
#include <nlohmann/json.hpp>

#include "autograd/graph.h"
#include "data/windows.h"
#include "nn/without_weights.h"
#include "tests/support.h"
#include "workflows/generate.h"
#include "workflows/model_folder.h"
#include "workflows/perplexity.h"
#include "workflows/prune_blocks.h"
#include "workflows/published/load.h"

namespace wick::test {
namespace {

Path folder_of(const std::string& name) { return source_root() / "tests/fixtures/decoders" / name; }

NamedTensors expected_for(const std::string& name) {
  return fixture("decoders/" + (name == "glm_bin" ? "glm" : name) + ".expected");
}

/// As a share of the largest expected value.
double error_of(const Tensor& actual, const Tensor& expected) {
  REQUIRE(actual.shape() == expected.shape());
  return (amax(abs(to(actual, Device::cpu) - expected)) / amax(abs(expected))).item<double>();
}

Sequences texts_of(const NamedTensors& expected) { return nn::pack(expected.at("input")); }

TEST_CASE("published models give transformers' logits, with and without a cache",
          "[workflows][devices]") {
  on_every_device([](Device device) {
    for (const std::string name : {"glm", "glm_bin", "llama", "llama_untied", "gpt2"}) {
      if (device == Device::sim && name.find('_') != std::string::npos) continue;
      CAPTURE(name);
      const NamedTensors expected = expected_for(name);
      const Model model = load_model(folder_of(name));
      move_to(model, device);
      if (device != Device::sim)
        CHECK(error_of(logits_of(*model.network, expected.at("input")), expected.at("logits")) <
              1e-5);

      // Forwards by several tokens and by one, and then back.
      const auto ids = select(expected.at("input"), 0, 0).to_vector<int64_t>();
      Reader reader(model.language_model());
      for (const int length : {6, 7, 3}) {
        CHECK(error_of(reader.next_logits(std::span(ids).first(length)),
                       select(select(expected.at("logits"), 0, 0), 0, length - 1)) < 1e-5);
      }
    }
  });
}

TEST_CASE("every parameter gets transformers' gradient", "[workflows][devices]") {
  on_every_device([](Device device) {
    for (const std::string name : {"glm", "llama", "gpt2"}) {
      if (device == Device::sim && name != "glm") continue;
      const NamedTensors expected = expected_for(name);
      const Model model = load_model(folder_of(name));
      published::make_trainable(model);
      move_to(model, device);
      const data::Dataset task = data::next_token_task(texts_of(expected)).to(device);
      const Tensor loss = cross_entropy((*model.network)(task.inputs), task.labels);
      CHECK_THAT(loss.item(), Catch::Matchers::WithinRel(double{expected.at("loss").item()}, 1e-5));
      backward(loss);

      for (const auto& [own, parameter] : model.network->named_parameters()) {
        CAPTURE(name, own);
        const size_t dot = own.rfind('.');
        const std::string kind = own.ends_with(".bias") ? ".bias" : ".weight";
        Tensor wanted =
            expected.at("grad." + model.origin->weights.stored_name(own.substr(0, dot)) + kind);
        if (name == "gpt2" && own.starts_with("blocks") && wanted.rank() == 2)
          wanted = transpose(wanted);
        CHECK(error_of(reshape(grad_of(parameter), wanted.shape()), wanted) < 1e-4);
      }
    }
  });
}

TEST_CASE("perplexity is transformers', and the divergence that of plain loops", "[workflows]") {
  const NamedTensors expected = expected_for("llama");
  Model model = load_model(folder_of("llama"));
  const auto loss = expected.at("loss").item<double>();
  CHECK_THAT(evaluate(*model.network, {texts_of(expected)}).loss,
             Catch::Matchers::WithinRel(double{loss}, 1e-5));
  CHECK(evaluate_next_tokens(*model.network, texts_of(expected), 2).examples == 20);

  const ReferencePredictions reference(load_model(folder_of("llama")), texts_of(expected));
  CHECK(reference.compare(model).divergence.kl == 0);
  prune_blocks(model, {});
  const auto probabilities = [](const Tensor& logits) {
    return softmax(slice(logits, 1, 0, -1)).to_vector<double>();
  };
  const auto p = probabilities(expected.at("logits"));
  const auto q = probabilities(logits_of(*model.network, expected.at("input")));
  double sum = 0;
  for (size_t i = 0; i < p.size(); ++i) sum += p[i] * std::log(p[i] / q[i]);
  const Comparison result = reference.compare(model);
  CHECK(sum > 1);
  CHECK_THAT(result.divergence.kl, Catch::Matchers::WithinRel(double{sum / 22}, 1e-4));
  CHECK_THAT(result.reference.loss, Catch::Matchers::WithinRel(double{loss}, 1e-5));
}

TEST_CASE("a scan of the blocks leaves the model as it was", "[workflows]") {
  const data::Dataset text{texts_of(expected_for("glm"))};
  Model model = load_model(folder_of("glm"));
  const double before = evaluate(*model.network, text).loss;
  const std::vector<Evaluation> scan = block_sensitivity(model, text, 0.5);
  CHECK(evaluate(*model.network, text).loss == before);
  prune_blocks(model, {.layers = {"blocks.1"}});
  REQUIRE(scan.size() == 2);
  CHECK(scan[1].loss == evaluate(*model.network, text).loss);
  CHECK(scan[1].loss != before);
}

TEST_CASE("generation ends at a stop token, which is left out", "[workflows]") {
  const Model model = load_model(folder_of("llama"));
  const Sampling greedy{.temperature = 0};
  const auto all = generate(model.language_model(), {5, 6}, 8, greedy);
  const auto stop = std::ranges::find(all, all[5]);
  CHECK(Reader(model.language_model()).generate({5, 6}, 8, greedy, {*stop}) ==
        std::vector(all.begin(), stop));
}

TEST_CASE("a setting that wick lacks, or one that the weights do not fit, is named",
          "[workflows]") {
  using nlohmann::json;
  const auto refuses = [](const std::string& name, const json& change, const std::string& cause) {
    const Scratch scratch;
    std::filesystem::copy(folder_of(name), scratch.path());
    json config = json::parse(read_file(scratch / "config.json", 1 << 20));
    config.update(change);
    scratch.file("config.json", config.dump());
    CHECK_FAILS(load_model(scratch.path()), cause);
  };
  refuses("llama", {{"model_type", "qwen2"}}, "'qwen2'");
  refuses("llama", {{"hidden_act", "gelu"}}, "'hidden_act' is \"gelu\"");
  refuses("llama", {{"rope_scaling", {{"rope_type", "llama3"}}}}, "rope_scaling");
  refuses("llama", {{"rope_parameters", {{"rope_type", "yarn"}}}}, "yarn");
  refuses("llama", {{"quantization_config", {{"bits", 4}}}}, "quantization_config");
  refuses("llama", {{"tie_word_embeddings", false}}, "lm_head: its tensors are missing");
  refuses("llama", {{"num_hidden_layers", 1}}, "weights for model.layers.1.");
  refuses("llama", {{"num_hidden_layers", 100000}}, "must be 0 to 1000");
  refuses("llama", {{"intermediate_size", 1000}}, "gate_proj: its weight is");
  refuses("llama", {{"hidden_size", 1 << 24}}, "its config needs about");
  refuses("llama", {{"attention_bias", true}}, "its bias is missing");
  refuses("glm", {{"rope_ratio", 50}}, "rope_ratio");
  refuses("glm", {{"rmsnorm", false}}, "rmsnorm");
  refuses("glm", {{"multi_query_attention", false}}, "multi_query_attention");
  refuses("glm", {{"multi_query_group_num", 3}}, "3 groups");
  refuses("gpt2", {{"activation_function", "relu"}}, "relu");
  refuses("gpt2", {{"scale_attn_by_inverse_layer_idx", true}}, "scale_attn_by_inverse_layer_idx");
}

TEST_CASE("ChatGLM3 in f16 and its full cache leave a 16 GB card room to work", "[workflows]") {
  const nn::WithoutWeights without_weights;
  const Model model{{nn::DecoderOptions()}, new_network(nn::DecoderOptions())};
  for (const Tensor& x : model.network->parameters()) {
    if (x.rank() == 2) x.replace_data(raw::expand(zeros({}, {DType::f16}), x.shape()));
  }
  CHECK(bytes_on_gpu(model) > 12'487'168'064 + 469'762'048);
  CHECK(bytes_on_gpu(model) < 14'000'000'000);
}

}  // namespace
}  // namespace wick::test
