#include "tests/assignments/classroom.h"

namespace wick::test {
namespace {

TEST_CASE("a handout has nothing of the instructor's, and replaces nothing", "[assignments]") {
  Classroom room;
  REQUIRE(room.run(R"("$WICK/run" handout scan --out work && find work)") == 0);
  const std::string files = room.output();
  for (const char* wanted : {"work/scan.cu\n", "work/run\n", "work/wick/tensor/tensor.h\n"})
    CHECK(has(files, wanted));
  for (const char* secret : {"instructor", "hidden", "points", "solution", ".patch", ".git"})
    CHECK(files.find(secret) == std::string::npos);

  room.file("work/scan.cu", "a week's work");
  CHECK(room.run(R"("$WICK/run" handout scan --out work)") == 1);
  CHECK(room.read("work/scan.cu") == "a week's work");
  CHECK(room.run(R"("$WICK/run" handout instructor --out other)") == 2);
}

TEST_CASE("a student checks and debugs with a shared install", "[assignments]") {
  Classroom room;
  REQUIRE(room.run(R"("$WICK/run" handout scan --out "my work" --library "$LIBRARY")") == 0);
  room.file("my work/scan.cu", R"(#include "scan.h"
    #include "kernels/runtime/gpu.h"
    __global__ void serial(float* out, const float* in, int count) {
      for (int i = 0; i < count; ++i) out[i] = in[i] + (i > 0 ? out[i - 1] : 0);
    }
    void wick::assignment::inclusive_scan(float* out, const float* in, int count) {
      gpu::launch(serial, 1, 1, out, in, count);
    })");

  CHECK(room.run("'my work/run' check") == 1);
  CHECK(has(room.output(), " 1  passed  the example\n"));
  CHECK(has(room.output(), "sectors per element, and 0.7 are allowed"));

  CHECK(room.run("echo 'print count' | 'my work/run' debug") == 0);
  CHECK(has(room.output(), "[the first thread of serial]"));
  CHECK(has(room.output(), "$1 = 16384"));
}

TEST_CASE("an autograder has the hidden tests but no solution", "[assignments]") {
  Classroom room;
  room.file("private/scan/hidden_test.cpp", "");
  room.file("private/scan/points.json", "{}");
  room.file("private/scan/solution/scan.cu", "");
  REQUIRE(room.run(R"(WICK_INSTRUCTOR=private "$WICK/run" grade scan --pack a.zip &&
                      echo && cmake -E tar tf a.zip)") == 0);
  for (const char* wanted : {"\nsetup.sh\n", "\nrun_autograder\n", "instructor/hidden_test.cpp"})
    CHECK(has(room.output(), wanted));
  CHECK(room.output().find("solution") == std::string::npos);
}

}  // namespace
}  // namespace wick::test
