#include "report/characters.h"
#include "report/progress.h"
#include "report/table.h"
#include "report/units.h"
#include "tests/support.h"

namespace wick::report {
namespace {

TEST_CASE("numbers get separators and units", "[report]") {
  CHECK(count(-1'002'003) == "-1,002,003");
  CHECK(bytes(1023) == "1023 B");
  CHECK(bytes(358'920) == "350.5 KiB");
  CHECK(duration(0.0009999) == "1 ms");
  CHECK(duration(125) == "2 min 5 s");
}

TEST_CASE("a table aligns its columns", "[report]") {
  Table table({"name", "n"});
  table.add({"a", "100"});
  CHECK(table.text() == "name    n\n---------\na     100\n");
  CHECK_FAILS(table.add({"a"}), "does not fit 2 columns");
}

TEST_CASE("in a log file, a quick progress bar leaves one plain line", "[report]") {
  const test::Scratch scratch;
  std::FILE* log = std::fopen((scratch / "log").c_str(), "w");
  {
    Progress progress("epoch", 1000, log);
    for (int step = 0; step < 1000; ++step) progress.advance();
    progress.finish("loss 1");
  }
  std::fclose(log);
  const std::string text = read_file(scratch / "log", 1000);
  CHECK(text.starts_with("epoch  loss 1  ("));
  CHECK(text.find_first_of("\r\n\033") == text.size() - 1);
}

TEST_CASE("any bytes can be shown, and none of them steers a terminal", "[report]") {
  CHECK(valid_utf8("é好🙂\n") == "é好🙂\n");
  CHECK(valid_utf8("\xE5\xA5!\xFF") == "\uFFFD\uFFFD!\uFFFD");
  CHECK(escaped("é\xE5 \n\x7F\u0085好") == R"(é\xE5 \x0A\x7F\xC2\x85好)");
  // Escape, its short form in UTF-8 and in one byte, a carriage return, and right-to-left text.
  const std::string text = "\033[2J\u009B!\x9B\r\u202E好\u202C\t\n";
  CHECK(printable(text) == "[2J!\uFFFD好\t\n");
  CHECK(one_line(text) == " [2J !\uFFFD  好   ");
  Table table({"a\nb"});
  table.add({"\033c"});
  CHECK(table.text() == "a b\n---\n c \n");
}

}  // namespace
}  // namespace wick::report
