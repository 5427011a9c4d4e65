// A small CNN: filters, pooling, the digits that it gets wrong, and why it wants per-channel scales
#include "nn/nn.h"
#include "report/plot.h"
#include "report/table.h"
#include "report/units.h"
#include "tutorials/support/digits.h"
#include "workflows/calibrate.h"

using namespace wick;

namespace {

void an_edge(Device device) {
  fmt::print("== A filter that finds left edges\n");
  const Tensor image = tensor({0, 0, 1, 1, 0,  //
                               0, 0, 1, 1, 0,  //
                               0, 1, 1, 0, 0,  //
                               0, 1, 1, 0, 0,  //
                               0, 0, 0, 0, 0},
                              {1, 1, 5, 5}, device);
  const Tensor filter = tensor({-1, 1, -1, 1}, {1, 1, 2, 2}, device);
  const Tensor edges = conv2d(image, filter);
  fmt::print("its result\n{}\n", reshape(edges, {4, 4}));
  fmt::print("the first four patches\n{}\n", slice(flatten(patches_of(image, 2), 0, 2), 0, 0, 4));
  fmt::print("after ReLU and 2 x 2 max pooling\n{}\n", reshape(max_pool2d(relu(edges), 2), {2, 2}));
}

void list_layers(const Model& model) {
  fmt::print("\n== The layers\n");
  const NoGrad no_grad;
  report::Table table({"layer", "result", "parameters"});
  Tensor x = zeros(model.config.image_shape().inserting(0, 1), {.device = model.network->device()});
  for (const nn::Child& layer : dynamic_cast<nn::Sequential&>(*model.network).layers()) {
    x = layer(x);
    table.add({layer.name, to_string(x.shape()),
               report::count(nn::count_parameters(layer.module->state_dict()).parameters)});
  }
  fmt::print("{}", table.text());
}

/// `images` moved to the right, with background where they were.
Tensor shifted(const Tensor& images, int64_t pixels) {
  const Tensor background = expand(amin(images), images.shape().with(2, pixels));
  return cat({background, slice(images, 2, 0, images.size(2) - pixels)}, 2);
}

void shift_the_digits(const TrainedDigits& cnn, const TrainedDigits& mlp) {
  fmt::print("\n== Digits moved to the right\n");
  report::Table table({"pixels", "MLP", "CNN"});
  for (const int64_t pixels : {0, 2, 4}) {
    const data::Dataset moved{shifted(std::get<Tensor>(cnn.validation.inputs), pixels),
                              cnn.validation.labels};
    table.add({std::to_string(pixels),
               report::percent(evaluate(*mlp.copy().network, moved).accuracy),
               report::percent(evaluate(*cnn.copy().network, moved).accuracy)});
  }
  fmt::print("{}", table.text());
}

void draw_filters(const Lesson& lesson, const Model& model, const Tensor& digit) {
  const NamedTensors state = model.network->state_dict();
  const Tensor filters = to(state.at("conv1.weight").detach(), Device::cpu);
  const Tensor maps =
      relu(conv2d(unsqueeze(digit, 1), filters, to(state.at("conv1.bias").detach(), Device::cpu)));
  std::vector<report::Picture> of_filters;
  std::vector<report::Picture> of_maps;
  for (int64_t i = 0; i < filters.size(0); ++i) {
    of_filters.push_back({std::to_string(i), 5, select(filters, 0, i).to_vector<double>()});
    of_maps.push_back({std::to_string(i), static_cast<int>(maps.size(3)),
                       select(maps, 1, i).to_vector<double>()});
  }
  lesson.save("filters.svg", report::image_grid("The filters of conv1", of_filters));
  lesson.save("maps.svg", report::image_grid("What each finds in one digit", of_maps));
}

void draw_mistakes(const Lesson& lesson, const Model& model, const data::Dataset& test) {
  const Tensor logits = logits_of(*model.network, test.inputs);
  fmt::print("test accuracy {}\n", report::percent(evaluate(logits, test.labels).accuracy));
  const std::vector<int> answers = argmax(logits, 1).to_vector<int>();
  const std::vector<int> labels = test.labels.to_vector<int>();
  const auto& images = std::get<Tensor>(test.inputs);
  std::vector<report::Picture> mistakes;
  for (int64_t i = 0; i < test.size() && mistakes.size() < 24; ++i) {
    if (answers[i] == labels[i]) continue;
    mistakes.push_back({fmt::format("{}, not {}", labels[i], answers[i]),
                        static_cast<int>(images.size(2)),
                        select(images, 0, i).to_vector<double>()});
  }
  lesson.save("mistakes.svg", report::image_grid("Digits that it gets wrong", mistakes));
}

// ReLU and pooling let a positive factor through. So a filter can be made weaker, and the weights
// that read it stronger, and the network still computes the same. Batch normalisation, once it is
// folded into the weights, leaves real networks like this.
void make_filters_unequal(const Model& model) {
  const NoGrad no_grad;
  const NamedTensors state = model.network->state_dict();
  const Tensor& bias = state.at("conv2.bias");
  const Tensor factors = to(pow(10, linspace(0, -3, bias.numel())), bias.device());
  state.at("conv2.weight") *= reshape(factors, {-1, 1, 1, 1});
  bias *= factors;
  const Tensor& readers = state.at("fc1.weight");
  reshape(readers, {readers.size(0), bias.numel(), -1}) *= unsqueeze(1 / factors, 1);
}

void scales_per_channel(const TrainedDigits& digits) {
  fmt::print("\n== conv2 in int8\n");
  report::Table table({"its filters", "float", "one scale", "a scale per channel"});
  for (const bool unequal : {false, true}) {
    const auto accuracy_with = [&](const std::optional<nn::quant::Config>& config) {
      const Model model = digits.copy();
      if (unequal) make_filters_unequal(model);
      if (config)
        quantize(*model.network, digits.train,
                 {.skip = {"conv1", "fc1", "fc2"}, .config = *config});
      return fmt::format("{:.2f}%", digits.accuracy(model));
    };
    table.add({unequal ? "up to 1,000 times apart" : "as trained", accuracy_with({}),
               accuracy_with(nn::quant::Config{.per_channel = false}),
               accuracy_with(nn::quant::Config())});
  }
  fmt::print("{}", table.text());
}

}  // namespace

void run(const Lesson& lesson) {
  an_edge(lesson.device);

  fmt::print("\n== Training\n");
  const TrainedDigits cnn(
      lesson, nn::CNNOptions{.channels = lesson.size(16, 16, 1), .width = lesson.size(128, 128, 4)},
      {.epochs = 1, .quiet = true});
  const Model model = cnn.copy();
  draw_mistakes(lesson, model, cnn.test);
  draw_filters(lesson, model, std::get<Tensor>(cnn.test.select({0}).inputs));
  list_layers(model);

  if (!lesson.tiny)
    shift_the_digits(cnn, TrainedDigits(lesson, nn::MLPOptions(), {.epochs = 3, .quiet = true}));
  scales_per_channel(cnn);
}
