#include "entropy_observer.h"

#include <cmath>

#include "assignments/kit/todo.h"
#include "tensor/create.h"

namespace wick::assignment {

double kl_divergence(const Counts& /*p*/, const Counts& /*q*/) { todo("kl_divergence"); }

Counts reference_counts(const Counts& /*counts*/, int /*kept*/) { todo("reference_counts"); }

Counts requantized_counts(const Counts& /*counts*/, int /*kept*/, int /*levels*/) {
  todo("requantized_counts");
}

int best_kept(const Counts& /*counts*/, int /*levels*/) { todo("best_kept"); }

void add_magnitudes(MagnitudeHistogram& /*histogram*/, const std::vector<float>& /*values*/) {
  todo("add_magnitudes");
}

EntropyObserver::EntropyObserver(nn::quant::ObserverOptions options, int /*bins*/)
    : MinMaxObserver(options), options_(options) {
  todo("EntropyObserver's constructor");
}

void EntropyObserver::observe(const Tensor& /*x*/) { todo("EntropyObserver::observe"); }

EntropyObserver::Range EntropyObserver::range() const { todo("EntropyObserver::range"); }

}  // namespace wick::assignment
