#include "tutorials/support/digits.h"

#include "workflows/model_folder.h"

namespace wick {

TrainedDigits::TrainedDigits(const Lesson& lesson, const Architecture& architecture,
                             FitOptions options)
    : out_(lesson.out) {
  Task task = start_task(architecture, {lesson.data});
  const auto some = [&](const data::Dataset& all, int64_t when_quick) {
    return lesson.quick || lesson.tiny ? all.sample(lesson.size(0, when_quick, 2)) : all;
  };
  train = some(task.train, 1000);
  validation = some(task.validation, 200);
  test = some(load_dataset(task.model, {lesson.data}, data::Part::test), 200);

  model_ = std::move(task.model);
  model_.network->to(lesson.device);
  if (lesson.quick || lesson.tiny) options.epochs = 1;
  fit(*model_.network, train, validation, options);
}

Model TrainedDigits::copy() const {
  Model model = new_model(model_.config);
  model.network->load_state_dict(model_.network->state_dict());
  model.network->to(model_.network->device());
  return model;
}

double TrainedDigits::accuracy(const Model& model) const {
  return 100 * evaluate(*model.network, validation).accuracy;
}

int64_t TrainedDigits::save(const Model& model, const std::string& name) const {
  save_model(model, out_ / name, IfExists::replace);
  return static_cast<int64_t>(file_size(weights_path(out_ / name)));
}

}  // namespace wick
