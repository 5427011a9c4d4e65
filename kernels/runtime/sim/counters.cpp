#include "kernels/runtime/sim/counters.h"

#include <algorithm>
#include <span>

#include "kernels/runtime/portable.h"
#include "kernels/runtime/sim/order.h"
#include "kernels/runtime/sim/symbols.h"

namespace wick::kernels::sim {
namespace {

constexpr size_t kSectorBytes = 32;
constexpr size_t kBanks = 32;
constexpr size_t kBankBytes = 4;

/// The different pieces of `piece` bytes that the lanes touch, by their number.
std::vector<uintptr_t> pieces(std::span<const uintptr_t> lanes, size_t bytes, size_t piece) {
  std::vector<uintptr_t> numbers;
  for (const uintptr_t address : lanes) {
    if (address == 0) continue;
    for (uintptr_t n = address / piece; n <= (address + bytes - 1) / piece; ++n)
      numbers.push_back(n);
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

// A bank gives one word per pass, to as many lanes as want that word. A pass moves 128 bytes, so
// wider accesses are served for half or a quarter of the warp at a time, which is no conflict.
int64_t bank_conflicts(std::span<const uintptr_t> lanes, size_t bytes) {
  const size_t together = bytes <= 4 ? 32 : bytes <= 8 ? 16 : 8;
  int64_t conflicts = 0;
  for (size_t first = 0; first < lanes.size(); first += together) {
    std::array<int64_t, kBanks> words{};
    for (const uintptr_t word : pieces(lanes.subspan(first, together), bytes, kBankBytes))
      ++words[word % kBanks];
    conflicts += std::max<int64_t>(std::ranges::max(words) - 1, 0);
  }
  return conflicts;
}

Counts count(const Counters::Instruction& instruction, std::span<const uintptr_t> lanes) {
  const auto bytes = static_cast<int64_t>(instruction.bytes);
  const int64_t active = std::ssize(lanes) - std::ranges::count(lanes, 0U);
  Counts counts{.atomics = instruction.use == Use::atomic ? active : 0};
  if (instruction.is_shared) {
    counts.shared_requests = 1;
    counts.shared_bytes = active * bytes;
    counts.bank_conflicts = bank_conflicts(lanes, bytes);
  } else {
    counts.global_requests = 1;
    counts.global_bytes = active * bytes;
    counts.sectors = std::ssize(pieces(lanes, bytes, kSectorBytes));
    counts.ideal_sectors = ceil_div(std::ssize(pieces(lanes, bytes, 1)), kSectorBytes);
  }
  return counts;
}

Pattern pattern_of(const Counters::Instruction& instruction, std::span<const uintptr_t> lanes,
                   uintptr_t region) {
  constexpr std::array kVerbs = {"reads", "writes", "atomically changes"};
  Pattern pattern{std::string(kVerbs[static_cast<size_t>(instruction.use)]) +
                      (instruction.is_shared ? " shared memory" : " global memory"),
                  instruction.is_shared,
                  static_cast<int64_t>(instruction.bytes),
                  {},
                  count(instruction, lanes)};
  for (const uintptr_t address : lanes)
    pattern.offsets.push_back(address >= region ? static_cast<int64_t>(address - region) : -1);
  return pattern;
}

}  // namespace

void Counts::operator+=(const Counts& other) {
  for (const auto field : {&Counts::global_requests, &Counts::sectors, &Counts::ideal_sectors,
                           &Counts::global_bytes, &Counts::shared_requests, &Counts::bank_conflicts,
                           &Counts::shared_bytes, &Counts::atomics, &Counts::barriers}) {
    this->*field += other.*field;
  }
}

void Counters::start_launch(const std::string& kernel) {
  ++launches_;
  open_.clear();  // what a launch with a finding has left
  kernel_ = std::ranges::find(kernels_, kernel) - kernels_.begin();
  if (kernel_ == kernels_.size()) kernels_.push_back(kernel);
}

void Counters::count_access(const Instruction& instruction, uintptr_t region, uintptr_t address) {
  OpenRequests& open = open_[{order.thread / 32, instruction}];
  if (open.requests.empty()) open.region = region;
  const size_t run = open.runs[order.thread % 32]++;
  if (run == open.requests.size()) open.requests.emplace_back();
  open.requests[run][order.thread % 32] = address;
}

void Counters::count_barrier(uintptr_t pc) {
  close_requests();
  ++totals_[{kernel_, {pc, Use::read, false, 0}}].counts.barriers;
}

void Counters::close_requests() {
  for (const auto& [key, open] : open_) {
    Total& total = totals_[{kernel_, key.second}];
    if (total.first.empty())
      total.first = {pattern_of(key.second, open.requests.front(), open.region)};
    for (const Request& request : open.requests) total.counts += count(key.second, request);
  }
  open_.clear();
}

std::vector<LineCounts> Counters::lines() const {
  std::map<std::pair<size_t, SourceLine>, LineCounts> by_line;
  for (const auto& [key, total] : totals_) {
    const SourceLine source = source_line(key.second.pc);
    LineCounts& line = by_line
                           .try_emplace({key.first, source},
                                        LineCounts{kernels_[key.first], source.text(), {}, {}})
                           .first->second;
    line.counts += total.counts;
    line.patterns.insert(line.patterns.end(), total.first.begin(), total.first.end());
  }
  std::vector<LineCounts> lines;
  lines.reserve(by_line.size());
  for (auto& [key, line] : by_line) lines.push_back(std::move(line));
  return lines;
}

}  // namespace wick::kernels::sim
