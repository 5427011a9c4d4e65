#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/runtime/sim/profile.h"
#include "tensor/tensor.h"

// What the tests of an assignment are written with. Each test runs in a process of its own, starts
// from the same random seed, and ends at its first failure:
//
//   TEST("adds up three numbers") {
//     expect_close("the sums", running_sum(tensor({1, 2, 3})), {1, 3, 6});
//   }
namespace wick::assignment {

#define WICK_JOIN_NOW(a, b) a##b
#define WICK_JOIN(a, b) WICK_JOIN_NOW(a, b)
#define TEST(name)                                                            \
  static void WICK_JOIN(test_, __LINE__)();                                   \
  static const bool WICK_JOIN(added_, __LINE__) =                             \
      wick::assignment::add_test(name, __FILE__, WICK_JOIN(test_, __LINE__)); \
  static void WICK_JOIN(test_, __LINE__)()

bool add_test(const char* name, const char* file, void (*body)());

/// Ends the test. It is an exception of its own kind, which the code under test cannot throw.
struct Failure {
  std::string message;
};

/// Fails the test unless `holds`. The message should help to find the mistake.
template <class... Args>
void expect(bool holds, fmt::format_string<const Args&...> message, const Args&... args) {
  if (!holds) throw Failure{fmt::format(message, args...)};
}

/// Each element, row by row, must be within tolerance * (1 + |wanted|). A NaN is close to nothing,
/// and an infinity only to itself. The failure names the first wrong element, and counts the rest.
void expect_close(const std::string& what, const Tensor& got, const std::vector<double>& wanted,
                  double tolerance = 1e-5);
void expect_close(const std::string& what, double got, double wanted, double tolerance = 1e-5);

void expect_shape(const std::string& what, const Tensor& got, const Shape& wanted);

/// `call` must throw a `wick::Error`, as `check` does.
void expect_refusal(const std::string& what, const std::function<void()>& call);

/// While one lives, any failure starts with its text, such as "with 33 elements".
class Given {
 public:
  template <class... Args>
  explicit Given(fmt::format_string<const Args&...> text, const Args&... args) {
    stack().push_back(fmt::format(text, args...));
  }
  ~Given();
  Given(const Given&) = delete;
  Given& operator=(const Given&) = delete;

  /// The texts of those that live, or that an exception has ended.
  static std::vector<std::string>& stack();
};

struct Work : kernels::sim::Counts {
  int64_t blocks;
};

/// Runs `launch`, and returns what its kernels asked of memory. They must read and write at least
/// `least_bytes` of global memory: on `sim`, a loop on the host could do their work unnoticed.
Work count_kernels(int64_t least_bytes, const std::function<void()>& launch);

}  // namespace wick::assignment
