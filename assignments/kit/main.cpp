// The main() of an assignment's tests.
//
//   tests --list FILE  writes a line for each: its source file, a tab and its name
//   tests NAME FILE    runs one, and writes its verdict. A program that ends early leaves none
//
// Without FILE, they print.
#include <algorithm>
#include <fstream>
#include <iostream>

#include "assignments/kit/test.h"
#include "tensor/random.h"

namespace wick::assignment {
namespace {

struct Test {
  std::string name;
  std::string file;
  void (*body)();
};

std::vector<Test>& tests() {
  static std::vector<Test> all;
  return all;
}

std::string failed(const std::string& reason) {
  std::string verdict = "failed\n";
  for (const std::string& text : Given::stack()) verdict += text + ":\n";
  return verdict + reason;
}

std::string verdict_of(const Test& test) {
  try {
    manual_seed(0);
    test.body();
    return "passed\n";
  } catch (const Failure& failure) {
    return failed(failure.message);
  } catch (const std::bad_alloc&) {
    return failed("it ran out of memory");
  } catch (const std::exception& error) {
    return failed(error.what());
  } catch (...) {
    return failed("it threw something that is no std::exception");
  }
}

}  // namespace

bool add_test(const char* name, const char* file, void (*body)()) {
  tests().push_back({name, file, body});
  return true;
}

}  // namespace wick::assignment

int main(int argc, char** argv) {
  using namespace wick::assignment;
  // What was printed before a crash must not be lost in a buffer.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const std::string name = argc > 1 ? argv[1] : "--list";
  std::string answer;
  if (name == "--list") {
    for (const Test& test : tests()) answer += test.file + '\t' + test.name + '\n';
  } else {
    const auto test = std::ranges::find(tests(), name, &Test::name);
    answer = test != tests().end() ? verdict_of(*test) : failed("there is no such test");
  }
  if (argc > 2) {
    std::ofstream(argv[2]) << answer;
  } else {
    std::cout << answer << '\n';
  }
}
