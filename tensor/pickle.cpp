#include "tensor/pickle.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "kernels/runtime/error.h"

namespace wick::pickle {
namespace {

// Python's module pickletools describes them, and `python -m pickletools FILE` lists a pickle.
enum class Opcode : uint8_t {
  proto = 0x80,
  frame = 0x95,
  stop = '.',
  mark = '(',
  none = 'N',
  new_true = 0x88,
  new_false = 0x89,
  int1 = 'K',
  int2 = 'M',
  int4 = 'J',
  long1 = 0x8a,
  real = 'G',
  short_text = 0x8c,
  text = 'X',
  empty_tuple = ')',
  tuple1 = 0x85,
  tuple2 = 0x86,
  tuple3 = 0x87,
  tuple = 't',
  empty_list = ']',
  append = 'a',
  appends = 'e',
  empty_dict = '}',
  set_item = 's',
  set_items = 'u',
  global = 'c',
  stack_global = 0x93,
  reduce = 'R',
  build = 'b',
  persistent_id = 'Q',
  put1 = 'q',
  put4 = 'r',
  memoize = 0x94,
  get1 = 'h',
  get4 = 'j',
};

constexpr std::string_view kOrderedDict = "collections.OrderedDict";

/// There are no jumps, so the work is in proportion to the bytes.
class Machine {
 public:
  Machine(std::string_view bytes, std::span<const std::string_view> globals)
      : bytes_(bytes), globals_(globals) {}

  Parsed run() {
    expect(number<Opcode>() == Opcode::proto, "it does not start with its protocol");
    number<uint8_t>();
    for (auto opcode = number<Opcode>(); opcode != Opcode::stop; opcode = number<Opcode>())
      step(opcode);
    const Value* root = pop();
    expect(stack_.empty() && marks_.empty(), "it leaves more than one result");
    return {std::move(values_), root};
  }

 private:
  void step(Opcode opcode) {
    switch (opcode) {
      case Opcode::frame: take(sizeof(uint64_t)); return;  // only a hint for buffering
      case Opcode::mark: return mark();

      case Opcode::none: return make({Kind::none});
      case Opcode::new_true: return make({Kind::boolean, 1});
      case Opcode::new_false: return make({Kind::boolean, 0});
      case Opcode::int1: return make({Kind::integer, number<uint8_t>()});
      case Opcode::int2: return make({Kind::integer, number<uint16_t>()});
      case Opcode::int4: return make({Kind::integer, number<int32_t>()});
      case Opcode::long1: return make({Kind::integer, long_integer()});
      case Opcode::real: take(sizeof(double)); return make({Kind::real});
      case Opcode::short_text: return make({.kind = Kind::text, .text = take(number<uint8_t>())});
      case Opcode::text: return make({.kind = Kind::text, .text = take(number<uint32_t>())});

      case Opcode::empty_tuple: return make({Kind::tuple});
      case Opcode::tuple1: return make({.kind = Kind::tuple, .items = pop(1)});
      case Opcode::tuple2: return make({.kind = Kind::tuple, .items = pop(2)});
      case Opcode::tuple3: return make({.kind = Kind::tuple, .items = pop(3)});
      case Opcode::tuple: return make({.kind = Kind::tuple, .items = pop_to_mark()});
      case Opcode::empty_list: return make({Kind::list});
      case Opcode::append: return extend(Kind::list, pop(1));
      case Opcode::appends: return extend(Kind::list, pop_to_mark());
      case Opcode::empty_dict: return make({Kind::dict});
      case Opcode::set_item: return extend(Kind::dict, pop(2));
      case Opcode::set_items: return extend(Kind::dict, pop_to_mark());

      case Opcode::global: return global_from_lines();
      case Opcode::stack_global: return global_from_stack();
      case Opcode::reduce: return note_call();
      case Opcode::build: return drop_attributes();
      case Opcode::persistent_id: return make({.kind = Kind::persistent, .items = pop(1)});

      case Opcode::put1: return remember(number<uint8_t>());
      case Opcode::put4: return remember(number<uint32_t>());
      case Opcode::memoize: return remember(memo_.size());
      case Opcode::get1: return recall(number<uint8_t>());
      case Opcode::get4: return recall(number<uint32_t>());

      default:
        fail("its pickle has the opcode {:#04x} at byte {}, which a dict of tensors does not need",
             static_cast<int>(opcode), position_ - 1);
    }
  }

  void expect(bool holds, std::string_view otherwise) const {
    check(holds, "its pickle is damaged at byte {}: {}", position_, otherwise);
  }

  static void check_room(size_t used) {
    check(used < kMostValues, "its pickle has more than {} values", kMostValues);
  }

  std::string_view take(size_t count) {
    expect(count <= bytes_.size() - position_, "it ends too early");
    position_ += count;
    return bytes_.substr(position_ - count, count);
  }

  template <class Number>
  Number number() {
    std::array<char, sizeof(Number)> bytes;
    take(bytes.size()).copy(bytes.data(), bytes.size());
    return std::bit_cast<Number>(bytes);
  }

  int64_t long_integer() {
    const std::string_view digits = take(number<uint8_t>());
    check(digits.size() <= sizeof(int64_t), "its pickle has an integer of over 64 bits");
    int64_t value = !digits.empty() && (digits.back() & 0x80) != 0 ? -1 : 0;  // extends the sign
    std::memcpy(&value, digits.data(), digits.size());
    return value;
  }

  std::string_view line() {
    const std::string_view text = take(bytes_.find('\n', position_) - position_);
    take(1);
    return text;
  }

  void push(Value* value) {
    check_room(pushes_++);  // which bounds the values, the stack and all items together
    stack_.push_back(value);
  }

  void make(Value value) { push(&values_.emplace_back(std::move(value))); }

  void mark() {
    check_room(marks_.size());
    marks_.push_back(stack_.size());
  }

  /// What lies under the last mark is out of reach.
  size_t reachable() const { return stack_.size() - (marks_.empty() ? 0 : marks_.back()); }

  Value& top() {
    expect(reachable() > 0, "it takes more from the stack than is there");
    return *stack_.back();
  }

  const Value* pop() { return pop(1).front(); }

  std::vector<const Value*> pop(size_t count) {
    expect(count <= reachable(), "it takes more from the stack than is there");
    std::vector<const Value*> items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  std::vector<const Value*> pop_to_mark() {
    expect(!marks_.empty(), "it looks for a mark that it did not set");
    std::vector<const Value*> items = pop(reachable());
    marks_.pop_back();
    return items;
  }

  void extend(Kind kind, const std::vector<const Value*>& items) {
    Value& container = top();
    expect(container.kind == kind, "it adds items to what cannot hold them");
    expect(kind != Kind::dict || items.size() % 2 == 0, "it has a key without a value");
    container.items.insert(container.items.end(), items.begin(), items.end());
  }

  void global_from_lines() {
    const std::string_view module = line();
    global(module, line());
  }

  void global_from_stack() {
    const auto names = pop(2);
    expect(names[0]->kind == Kind::text && names[1]->kind == Kind::text, "a name is not text");
    global(names[0]->text, names[1]->text);
  }

  void global(std::string_view module, std::string_view member) {
    const std::string name = fmt::format("{}.{}", module, member);
    if (name == kOrderedDict) return make({.kind = Kind::global, .text = kOrderedDict});
    const auto known = std::ranges::find(globals_, name);
    check(
        known != globals_.end(),
        "it needs Python's {:.200}, and wick reads only plain tensors and runs no code. If it is a "
        "whole model, save its state_dict() instead",
        name);
    make({.kind = Kind::global, .text = *known});
  }

  void note_call() {
    const Value* arguments = pop();
    const Value* function = pop();
    expect(function->kind == Kind::global && arguments->kind == Kind::tuple,
           "a call lacks its function or its arguments");
    if (function->text != kOrderedDict)
      return make({.kind = Kind::call, .text = function->text, .items = {arguments}});
    expect(arguments->items.empty(), "an OrderedDict does not start empty");
    make({Kind::dict});
  }

  // A state dict has the attribute _metadata, with the version of each module.
  void drop_attributes() {
    pop();
    check(top().kind == Kind::dict, "its pickle sets attributes of what is not a state dict");
  }

  void remember(size_t index) {
    check_room(index);
    if (index >= memo_.size()) memo_.resize(index + 1);
    memo_[index] = &top();
  }

  void recall(size_t index) {
    expect(index < memo_.size() && memo_[index] != nullptr, "it recalls what it did not store");
    push(memo_[index]);
  }

  std::string_view bytes_;
  std::span<const std::string_view> globals_;
  size_t position_ = 0;
  size_t pushes_ = 0;
  std::deque<Value> values_;  // which never move
  std::vector<Value*> stack_, memo_;
  std::vector<size_t> marks_;  // heights of the stack
};

}  // namespace

Parsed parse(std::string_view bytes, std::span<const std::string_view> globals) {
  return Machine(bytes, globals).run();
}

}  // namespace wick::pickle
