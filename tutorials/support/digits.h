#pragma once

#include "tutorials/tutorial.h"
#include "workflows/fit.h"
#include "workflows/task.h"

namespace wick {

/// A network that has learned the digits, for the chapters that compress one.
class TrainedDigits {
 public:
  /// Trains it on the lesson's device.
  TrainedDigits(const Lesson& lesson, const Architecture& architecture, FitOptions options);

  /// A copy to experiment on.
  Model copy() const;

  /// As a percentage, on the held-out digits.
  double accuracy(const Model& model) const;

  /// Saves `model` under this name in the lesson's folder, and returns its tensor file's bytes.
  int64_t save(const Model& model, const std::string& name) const;

  data::Dataset train, validation, test;

 private:
  Model model_;
  Path out_;
};

}  // namespace wick
