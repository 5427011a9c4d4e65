#include "bench/cases.h"

#include <algorithm>
#include <numeric>

#include "data/batches.h"
#include "data/images.h"
#include "nn/nn.h"
#include "optim/optim.h"
#include "workflows/task.h"

namespace wick::bench {
namespace {

/// A model with its optimizer, as pytorch_peer.py has them.
class Trainer {
 public:
  Trainer(std::unique_ptr<nn::Module> model, Device device, DType dtype = DType::f32)
      : model_(std::move(model)), optimizer_(model_->parameters()), dtype_(dtype) {
    model_->to(device);
  }

  void step(const data::Dataset& batch) {
    const Autocast autocast(dtype_);
    backward(cross_entropy((*model_)(batch.inputs), batch.labels));
    optimizer_.step();
    optimizer_.zero_grad();
  }

  NamedTensors share(const data::Dataset& data) const {
    const NoGrad no_grad;
    const Autocast autocast(dtype_);
    NamedTensors shared = nn::with_prefix("model.", model_->state_dict());
    shared["expected"] = (*model_)(data.to(model_->device()).inputs);
    shared["labels"] = data.labels;
    const auto* texts = std::get_if<Sequences>(&data.inputs);
    shared["inputs"] =
        texts != nullptr ? texts->values() : flatten(std::get<Tensor>(data.inputs), 1);
    if (texts != nullptr) shared["lengths"] = tensor(texts->lengths());
    return shared;
  }

 private:
  std::unique_ptr<nn::Module> model_;
  optim::AdamW optimizer_;
  DType dtype_;
};

Work mnist_epoch(Device device) {
  const data::Dataset mnist = data::load_images(data::mnist_folder(), data::Part::train);
  const auto trainer = std::make_shared<Trainer>(std::make_unique<nn::MLP>(), device);
  // Each weight takes a multiply and an add forwards, and two of each backwards, except that the
  // first layer's input needs no gradient.
  const double flops = 60'000 * (4.0 * 784 * 100 + 6.0 * (100 * 100 + 100 * 10));
  return {trainer->share(mnist),
          [trainer, batches = data::Batches(mnist.to(device), {.size = 64, .device = device})] {
            for (const data::Dataset& batch : batches) trainer->step(batch);
          },
          1, flops};
}

constexpr int64_t kBatch = 16;

double flops_of_text(const nn::LiteTransformerOptions& options, int64_t length) {
  return static_cast<double>(6 * length * options.layers * options.width *
                             (8 * options.width + 2 * length));
}

int repeats_for(double flops) { return 1 + static_cast<int>(std::min(1.5e11 / flops, 50.0)); }

Case transformer_case(const std::string& name, DType dtype, int64_t width, int64_t length) {
  const auto prepare = [=](Device device) {
    const nn::LiteTransformerOptions options{.width = width};
    const data::Dataset batch{to(rand({kBatch, length}) * options.vocab_size, DType::i64),
                              to(rand({kBatch}) * options.classes, DType::i64)};
    const auto trainer =
        std::make_shared<Trainer>(std::make_unique<nn::LiteTransformer>(options), device, dtype);
    const double flops = kBatch * flops_of_text(options, length);
    return Work{trainer->share(batch),
                [trainer, batch = batch.to(device)] { trainer->step(batch); }, repeats_for(flops),
                flops};
  };
  return {name,
          fmt::format("one AdamW step of the Tiny Transformer, {} wide, on {} x {} tokens", width,
                      kBatch, length),
          prepare, dtype};
}

Work gpt2_step(Device device) {
  constexpr int64_t kTexts = 4;
  constexpr int64_t kLength = 64;
  const nn::LiteTransformerOptions gpt2{.vocab_size = 50'257,
                                        .width = 768,
                                        .layers = 12,
                                        .heads = 12,
                                        .max_length = 1024,
                                        .ffn_factor = 4,
                                        .gelu = nn::Gelu::tanh};
  const Tensor ids = to(rand({kTexts, kLength}) * gpt2.vocab_size, DType::i64);
  const data::Dataset batch{nn::pack(ids), to(rand({ids.numel()}) * gpt2.vocab_size, DType::i64)};
  const auto trainer =
      std::make_shared<Trainer>(std::make_unique<nn::LiteLanguageModel>(gpt2), device);
  NamedTensors shared = trainer->share(batch);
  shared["inputs"] = ids;
  shared.erase("lengths");
  const int64_t per_token = gpt2.vocab_size + gpt2.layers * (12 * gpt2.width + kLength);
  return {shared, [trainer, batch = batch.to(device)] { trainer->step(batch); }, 1,
          static_cast<double>(6 * ids.numel() * gpt2.width * per_token)};
}

// Six of the batches that sorting all reviews by length gives, from the short to the long, and then
// mixed. A peer that sorts them again has as little padding as it could have in a whole epoch.
data::Dataset sample_of_buckets(const data::Dataset& all) {
  constexpr int64_t kBuckets = 6;
  check(all.size() >= kBuckets * kBatch, "the benchmark needs {} reviews", kBuckets * kBatch);
  std::vector<int64_t> by_length(all.size());
  std::iota(by_length.begin(), by_length.end(), 0);
  std::ranges::stable_sort(by_length, {},
                           [&](int64_t review) { return all.texts().length(review); });
  std::vector<int64_t> chosen;
  for (int64_t bucket = 0; bucket < kBuckets; ++bucket) {
    const auto first =
        by_length.begin() + (2 * bucket + 1) * all.size() / (2 * kBuckets) - kBatch / 2;
    chosen.insert(chosen.end(), first, first + kBatch);
  }
  return all.select(chosen).select(permutation(std::ssize(chosen)));
}

Case reviews_case(const Path& reviews, DType dtype) {
  const auto prepare = [=](Device device) {
    Task task = start_task(nn::LiteTransformerOptions(), {reviews});
    const data::Dataset sample = sample_of_buckets(task.train);
    const auto trainer = std::make_shared<Trainer>(std::move(task.model.network), device, dtype);
    double flops = 0;
    for (const int64_t length : sample.texts().lengths()) flops += flops_of_text({}, length);
    return Work{trainer->share(sample),
                [trainer, batches = data::Batches(sample, {kBatch, false, device})] {
                  for (const data::Dataset& batch : batches) trainer->step(batch);
                },
                1, flops};
  };
  return {"reviews",
          "six such steps, 256 wide, each on 16 IMDB reviews",
          prepare,
          dtype,
          {"bucketed", "bucketed, compiled", "padded"}};
}

Case matmul_case(int64_t rows, int64_t depth, int64_t columns) {
  const auto prepare = [=](Device device) {
    const Tensor a = randn({rows, depth}, device);
    const Tensor b = randn({depth, columns}, device);
    const auto flops = static_cast<double>(2 * rows * depth * columns);
    return Work{{{"a", a}, {"b", b}, {"expected", matmul(a, b)}},
                [a, b] { matmul(a, b); },
                1 + static_cast<int>(4e10 / flops),
                flops};
  };
  return {"matmul",
          fmt::format("[{}, {}] times [{}, {}]", rows, depth, depth, columns),
          prepare,
          DType::f32,
          {"eager"}};
}

}  // namespace

std::vector<Case> all_cases(const Path& reviews) {
  std::vector<Case> cases = {
      {"mnist", "one epoch of the 784-100-100-10 MLP, batch 64, AdamW", mnist_epoch},
      {"gpt2", "one AdamW step of GPT-2 124M, on 4 x 64 tokens", gpt2_step},
      matmul_case(1024, 1024, 1024),
      matmul_case(4096, 4096, 4096),
      matmul_case(3001, 777, 1531)};
  for (const DType dtype : {DType::f32, DType::bf16}) {
    cases.push_back(transformer_case("transformer", dtype, 256, 256));
    cases.push_back(reviews_case(reviews, dtype));
    for (const auto& [width, length] :
         {std::pair{64, 32}, {64, 512}, {128, 128}, {512, 32}, {512, 512}})
      cases.push_back(transformer_case("sizes", dtype, width, length));
  }
  return cases;
}

}  // namespace wick::bench
