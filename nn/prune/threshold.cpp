#include "nn/prune/threshold.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <span>

#include "kernels/runtime/cpu/parallel.h"
#include "tensor/map.h"

namespace wick::nn::prune {
namespace {

using kernels::cpu::parallel_for;

// Without its sign, a float's bits read as an integer are in the order of its magnitude.
template <class Float>
using Key = std::conditional_t<sizeof(Float) == 2, int16_t, int32_t>;

template <class Float>
Key<Float> key_of(const Float& weight) {
  return same_bits<Key<Float>>(weight) & std::numeric_limits<Key<Float>>::max();
}

template <class Use>
auto with_float_type(DType dtype, const Use& use) {
  check(is_floating(dtype), "prune: weights must be floats, not {}", dtype);
  return dtype == DType::f16 ? use(Float16{}) : dtype == DType::bf16 ? use(BFloat16{}) : use(0.0f);
}

constexpr int64_t kPiece = 1 << 22;

/// Calls `use(number, elements)` for the pieces of a contiguous tensor, on all threads.
template <class Float, class Use>
void for_pieces(const Tensor& x, const Use& use) {
  const std::span all(x.data<Float>(), x.numel());
  parallel_for(ceil_div(x.numel(), kPiece), kPiece, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      use(i, all.subspan(i * kPiece, std::min(kPiece, x.numel() - i * kPiece)));
  });
}

constexpr int kDigitBits = 16;
constexpr uint32_t kDigits = 1 << kDigitBits;

/// How often each digit stands at `shift` in the keys whose higher bits are `prefix`.
template <class Float>
std::vector<int64_t> count_digits(const std::vector<Tensor>& weights, int shift, uint32_t prefix) {
  std::vector<int64_t> counts(kDigits);
  std::mutex mutex;
  for (const Tensor& weight : weights) {
    for_pieces<Float>(raw::contiguous(weight), [&](int64_t, std::span<const Float> piece) {
      std::vector<uint32_t> own(kDigits);
      for (const Float& element : piece) {
        const uint32_t high = static_cast<uint32_t>(key_of(element)) >> shift;
        if (high / kDigits == prefix) ++own[high % kDigits];
      }
      const std::lock_guard lock(mutex);
      for (uint32_t digit = 0; digit < kDigits; ++digit) counts[digit] += own[digit];
    });
  }
  return counts;
}

// Radix selection: counting the keys by their first 16 bits shows which those bits are for the
// count-th smallest. For f16 that is all. For f32, a second count finds the other 16.
template <class Float>
Threshold select(const std::vector<Tensor>& weights, int64_t count) {
  constexpr int kFirstShift = 8 * sizeof(Float) - kDigitBits;
  uint32_t key = 0;
  for (int shift = kFirstShift; shift >= 0; shift -= kDigitBits) {
    const std::vector<int64_t> counts = count_digits<Float>(weights, shift, key);
    const auto infinite = counts.begin() + (key_of(Float(INFINITY)) >> kFirstShift);
    check(shift < kFirstShift || *std::max_element(infinite, counts.end()) == 0,
          "prune: there are weights that are not finite");
    uint32_t digit = 0;
    for (; counts.at(digit) < count; ++digit) count -= counts[digit];
    key = key * kDigits + digit;
  }
  return {static_cast<float>(same_bits<Float>(static_cast<Key<Float>>(key))), count};
}

template <class Float>
Tensor zero_smallest(const Tensor& weight, Threshold& threshold) {
  const Key<Float> limit = key_of(Float(threshold.value));
  const auto is_tie = [limit](const Float& element) { return key_of(element) == limit; };

  // The ties are shared out among the pieces first, so that each can then work by itself.
  std::vector<int32_t> ties(ceil_div(weight.numel(), kPiece));
  if (threshold.ties > 0) {
    for_pieces<Float>(weight, [&](int64_t i, std::span<const Float> piece) {
      int32_t found = 0;
      for (const Float& element : piece) found += is_tie(element) ? 1 : 0;
      ties[i] = found;
    });
  }
  std::vector<int64_t> shares;
  for (const int64_t found : ties) {
    shares.push_back(std::min(found, threshold.ties));
    threshold.ties -= shares.back();
  }

  Tensor pruned = Tensor::empty(weight.shape(), weight.options());
  auto* const first = static_cast<Key<Float>*>(pruned.mutable_address());
  for_pieces<Float>(weight, [&](int64_t i, std::span<const Float> piece) {
    const bool takes_all = ties[i] > 0 && shares[i] == ties[i];
    const Key<Float> least_kept = limit + (takes_all ? 1 : 0);
    Key<Float>* out = first + i * kPiece;
    for (size_t j = 0; j < piece.size(); ++j)
      out[j] = key_of(piece[j]) < least_kept ? 0 : same_bits<Key<Float>>(piece[j]);
    for (int64_t j = 0, left = takes_all ? 0 : shares[i]; left > 0; ++j) {
      if (!is_tie(piece[j])) continue;
      out[j] = 0;
      --left;
    }
  });
  return pruned;
}

void keep_highest(std::span<const float> scores, float* mask, int64_t dropped,
                  std::vector<float>& room) {
  std::fill_n(mask, scores.size(), 1.0f);
  if (dropped <= 0) return;
  room.assign(scores.begin(), scores.end());
  const auto last = room.begin() + (dropped - 1);
  std::nth_element(room.begin(), last, room.end());
  int64_t ties = std::count(room.begin(), last + 1, *last);
  for (size_t i = 0; i < scores.size(); ++i)
    mask[i] = scores[i] < *last || (scores[i] == *last && ties-- > 0) ? 0 : 1;
}

}  // namespace

Threshold find_threshold(const std::vector<Tensor>& weights, int64_t count) {
  int64_t all = 0;
  for (const Tensor& weight : weights) {
    check(weight.device() == Device::cpu && weight.dtype() == weights[0].dtype(),
          "prune: weights under one threshold must be on the cpu and have one dtype");
    all += weight.numel();
  }
  check(count >= 0 && count <= all, "prune: cannot choose {} of {} weights", count, all);
  if (all == 0) return {0, 0};
  return with_float_type(weights[0].dtype(),
                         [&]<class Float>(Float) { return select<Float>(weights, count); });
}

Tensor without_smallest(const Tensor& weight, Threshold& threshold) {
  check(weight.device() == Device::cpu, "prune: the weights must be on the cpu");
  return with_float_type(weight.dtype(), [&]<class Float>(Float) {
    return zero_smallest<Float>(raw::contiguous(weight), threshold);
  });
}

Tensor highest_in_groups(const Tensor& scores, int64_t group, int64_t kept) {
  check(scores.rank() == 2 && scores.device() == Device::cpu && group > 0 && kept >= 0,
        "highest_in_groups: takes a matrix on the cpu, and sizes that are not negative");
  const Tensor dense = raw::contiguous(scores);
  const std::span all(dense.data<float>(), dense.numel());
  check(std::ranges::all_of(all, [](float score) { return std::isfinite(score); }),
        "prune: there are weights or inputs that are not finite");
  Tensor mask = Tensor::empty(scores.shape());
  auto* const out = mask.mutable_data<float>();
  const int64_t columns = scores.size(1);
  parallel_for(scores.size(0), 16 * columns, [&](int64_t begin, int64_t end) {
    std::vector<float> room;
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t column = 0; column < columns; column += group) {
        const int64_t first = row * columns + column;
        const int64_t length = std::min(group, columns - column);
        keep_highest(all.subspan(first, length), out + first, length - kept, room);
      }
    }
  });
  return mask;
}

}  // namespace wick::nn::prune
