#include <mutex>
#include <queue>

#include "data/bpe.h"
#include "data/bpe_words.h"
#include "kernels/runtime/cpu/parallel.h"

namespace wick::data {
namespace {

using WordCounts = std::unordered_map<std::string, int64_t>;

WordCounts count_words(const std::vector<std::string>& texts, bool lowercase) {
  WordCounts total;
  std::mutex mutex;
  const auto count_some = [&](int64_t begin, int64_t end) {
    WordCounts counts;
    for (int64_t i = begin; i < end; ++i) {
      const std::string normal = normalise(texts[i], lowercase);
      for (const std::string_view word : split_words(normal)) ++counts[std::string(word)];
    }
    const std::lock_guard lock(mutex);
    for (const auto& [word, count] : counts) total[word] += count;
  };
  kernels::cpu::parallel_for(std::ssize(texts), kernels::cpu::kElementsPerThread, count_some);
  return total;
}

/// Each different word once, and a tally of the pairs in them. A merge changes only the pairs that
/// it touches, so nothing is ever counted afresh.
class Corpus {
 public:
  explicit Corpus(const WordCounts& words) {
    for (const auto& [word, count] : words) {
      chain_.append(word);
      weights_.resize(chain_.places(), count);
    }
    for (int64_t at = 0; at < chain_.places(); ++at) add_pair(at);
  }

  /// The commonest pair, unless none occurs twice.
  std::optional<Pair> take_commonest() {
    for (const Pair& pair : new_pairs_) enter(pair);
    new_pairs_.clear();
    // Once a pair is ranked, its count can only fall. So if the top one is up to date, it has won.
    while (!ranking_.empty()) {
      const auto [minus_count, pair] = ranking_.top();
      ranking_.pop();
      if (-minus_count == tallies_[pair].count) return pair;
      enter(pair);
    }
    return {};
  }

  /// Puts `id` wherever `pair` is, from left to right.
  void merge(Pair pair, int64_t id) {
    const std::vector<int64_t> places = std::move(tallies_[pair].places);
    for (const int64_t at : places) {
      if (chain_.pair(at) != pair) continue;  // an earlier merge took one of the two
      remove_pair(chain_.previous(at));
      remove_pair(at);
      remove_pair(chain_.next(at));
      chain_.join(at, id);
      add_pair(chain_.previous(at));
      add_pair(at);
    }
  }

 private:
  struct Tally {
    int64_t count = 0;
    std::vector<int64_t> places;  ///< where the pair is or once was
  };
  using Rank = std::pair<int64_t, Pair>;  ///< minus the count, so that the lowest is the best

  void add_pair(int64_t at) {
    const std::optional<Pair> pair = chain_.pair(at);
    if (!pair) return;
    Tally& tally = tallies_[*pair];
    if (tally.places.empty()) new_pairs_.push_back(*pair);
    tally.count += weights_[at];
    tally.places.push_back(at);
  }

  void remove_pair(int64_t at) {
    if (const std::optional<Pair> pair = chain_.pair(at)) tallies_[*pair].count -= weights_[at];
  }

  void enter(Pair pair) {
    if (const int64_t count = tallies_[pair].count; count >= 2) ranking_.emplace(-count, pair);
  }

  Chain chain_;
  std::vector<int64_t> weights_;  ///< for each place, how often its word occurs
  std::unordered_map<Pair, Tally, PairHash> tallies_;
  std::vector<Pair> new_pairs_;  ///< not ranked yet
  std::priority_queue<Rank, std::vector<Rank>, std::greater<>> ranking_;
};

}  // namespace

Bpe Bpe::train(const std::vector<std::string>& texts, BpeOptions options) {
  check(options.size >= kBytes,
        "a BPE vocabulary starts with the 256 bytes, so it needs at least 256 entries, not {}",
        options.size);
  Corpus corpus(count_words(texts, options.lowercase));
  std::vector<Pair> merges;
  for (int64_t id = kBytes; id < options.size; ++id) {
    const std::optional<Pair> pair = corpus.take_commonest();
    if (!pair) break;
    corpus.merge(*pair, id);
    merges.push_back(*pair);
  }
  return {std::move(merges), options.lowercase};
}

}  // namespace wick::data
