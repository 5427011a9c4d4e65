#include <nlohmann/json.hpp>

#include "tests/assignments/classroom.h"

namespace wick::test {
namespace {

constexpr const char* kGrade = R"("$LIBRARY/bin/classroom" grade toy private --seconds 1 )";

/// An assignment of two files. first(n) must be n, and second() must be 2.
void write_toy_assignment(const Classroom& room, const std::vector<std::string>& tests_of_first) {
  const std::string todo = "#include \"assignments/kit/todo.h\"\n";
  const std::string kit =
      "#include \"assignments/kit/test.h\"\nusing namespace wick::assignment;\n";
  room.file("toy/first.h", "int first(int n);");
  room.file("toy/first.cpp", todo + "int first(int) { wick::assignment::todo(\"first\"); }");
  room.file("toy/second.h", "int second();");
  room.file("toy/second.cpp", todo + "int second() { wick::assignment::todo(\"second\"); }");

  std::string visible = kit + "#include \"first.h\"\n";
  nlohmann::json points = {{"second", 2.5}};
  for (size_t n = 0; n < tests_of_first.size(); ++n) {
    visible += fmt::format("TEST(\"{0}\") {{ expect_close(\"it\", first({1}), {1}); }}\n",
                           tests_of_first[n], n);
    points[tests_of_first[n]] = 1;
  }
  room.file("toy/visible_test.cpp", visible);
  room.file("private/hidden_test.cpp",
            kit + "#include \"second.h\"\nTEST(\"second\") { expect(second() == 2, \"no\"); }");
  room.file("private/points.json", points.dump());
}

TEST_CASE("a submission that goes wrong loses only those points, with the reason",
          "[assignments]") {
  const std::vector<std::pair<std::string, std::string>> reasons = {
      {"works", "It printed:\nplain"},
      {"crashes", "it crashed (Segmentation fault)"},
      {"loops", "it was stopped after 1 s of work"},
      {"eats memory", "it ran out of memory"},
      {"exits early", "it exited with status 0 before the test was over"},
      {"floods", "it printed or wrote over 64.0 MiB"},
      {"throws a number", "no std::exception"},
      {"is wrong", "it is 0, but should be 7"}};
  Classroom room;
  std::vector<std::string> names;
  names.reserve(reasons.size());
  for (const auto& [name, reason] : reasons) names.push_back(name);
  write_toy_assignment(room, names);
  room.file("one/second.cpp", "int second() { return 2; }");
  room.file("one/first.cpp", R"(
    #include <cstdio>
    #include <cstdlib>
    int first(int n) {
      static char page[1 << 20];
      if (n == 0) std::puts("\033plain\xff");
      if (n == 1) return *static_cast<volatile int*>(nullptr);
      for (volatile int on = n == 2; on;) {}
      while (n == 3) *new char[1 << 24] = 1;
      if (n == 4) std::exit(0);
      while (n == 5) std::fwrite(page, 1, sizeof page, stdout);
      if (n == 6) throw 6;
      return 0;
    })");

  REQUIRE(room.run(kGrade + std::string("one --json")) == 0);
  const auto results = nlohmann::json::parse(room.output());
  CHECK(results["score"] == 3.5);
  REQUIRE(results["tests"].size() == reasons.size() + 1);
  for (size_t i = 0; i < reasons.size(); ++i) {
    const auto& test = results["tests"][i];
    CHECK(test["name"] == reasons[i].first);
    CHECK(has(test["output"], reasons[i].second));
    CHECK(test["score"] == (i == 0 ? 1 : 0));
    CHECK(test["max_score"] == 1);
    CHECK(test["visibility"] == "visible");
  }
  CHECK(results["tests"].back()["visibility"] == "after_published");
}

TEST_CASE("a class is graded into one table", "[assignments]") {
  Classroom room;
  write_toy_assignment(room, {"first"});
  const std::string first = "int first(int n) { return n; }\r\n";
  const std::string second = "int second() { return 2; }";
  room.file("class/=1+1, \"a\"/notes.txt", "");
  room.file("class/\033 @SUM(1)/notes.txt", "");
  room.file("class/broken/first.cpp", first);
  room.file("class/broken/second.cpp", "int second() { return 2 }");
  room.file("class/own main/first.cpp", first + "int main() {}");
  room.file("class/own main/second.cpp", second);
  room.file("class/packed/work/First.CPP", "\xEF\xBB\xBF#include \"first.h\"\r\n" + first);
  room.file("class/packed/work/first.h", "#error the student's header is not used");
  room.file("class/packed/work/second.cpp", second);
  room.file("class/packed/work/old/second.cpp", "");
  room.file("class/packed/__MACOSX/second.cpp", "");
  room.file("class/twice/a/first.cpp", first);
  room.file("class/twice/b/first.cpp", first);
  std::filesystem::create_symlink(room.file("answer.cpp", second), room / "class/twice/second.cpp");

  const std::string command = kGrade + std::string("class --csv grades.csv");
  REQUIRE(room.run(command) == 0);
  const std::string csv = room.read("grades.csv");
  CHECK(csv.starts_with("student,score,max_score,\"first\",\"second\",reasons\r\n"));
  CHECK(has(csv, "\"'=1+1, \"\"a\"\"\",0,3.5,0,0,\"first.cpp was not handed in\n"));
  CHECK(has(csv, "\n\"' @SUM(1)\",0,"));
  CHECK_FALSE(has(csv + room.errors(), "\033"));
  CHECK(has(csv, "\"broken\",1,3.5,1,0,\"second.cpp does not compile\n"));
  CHECK(has(csv, "\"own main\",2.5,3.5,0,2.5,\"first.cpp does not link\n"));
  CHECK(has(csv, "\"packed\",3.5,3.5,1,2.5,\"\"\r\n"));
  CHECK(has(csv, "\"twice\",0,3.5,0,0,\"first.cpp was handed in twice"));

  CHECK(room.run(command) == 1);
  CHECK(has(room.errors(), "--force"));
  room.file("class/late.zip", "");
  CHECK(room.run(command + " --force") == 1);
  CHECK(has(room.errors(), "late.zip is no folder"));
  CHECK(room.read("grades.csv") == csv);
}

TEST_CASE("points must match the tests", "[assignments]") {
  Classroom room;
  write_toy_assignment(room, {"first"});
  room.file("private/points.json", R"({"first": 1})");
  CHECK(room.run(kGrade + std::string("toy")) == 1);
  CHECK(has(room.errors(), "no points for \"second\""));
}

}  // namespace
}  // namespace wick::test
