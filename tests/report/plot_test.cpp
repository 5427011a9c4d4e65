#include "report/plot.h"

#include "report/scale.h"
#include "tests/support.h"

namespace wick::report {
namespace {

bool has(const std::string& svg, const std::string& part) {
  return svg.find(part) != std::string::npos;
}

std::string ticks_of(const Axis& axis, const std::vector<double>& values) {
  const Scale scale(axis, values);
  std::string labels;
  for (const Scale::Tick& tick : scale.ticks()) labels += tick.label + ' ';
  return labels;
}

TEST_CASE("an axis covers its data with round numbers", "[report]") {
  CHECK(ticks_of({}, {-0.13, 0.41}) == "-0.2 -0.1 0 0.1 0.2 0.3 0.4 0.5 ");
  CHECK(ticks_of({}, {1, 2, 3}) == "1 2 3 ");
  CHECK(ticks_of({.logarithmic = true}, {0.02, 0, -1, 30}) == "0.01 0.1 1 10 100 ");
  CHECK(ticks_of({.min = 0, .max = 25}, {3, 900}) == "0 5 10 15 20 25 ");
  CHECK(ticks_of({}, {NAN, INFINITY}) == "0 1 ");
  CHECK(ticks_of({}, {7, 7}) == "7 8 ");
  CHECK_FAILS(Scale({.logarithmic = true, .min = 0}, {}), "impossible range");
}

TEST_CASE("a line goes through its points, and has a gap where one is not finite", "[report]") {
  // The area is 440 by 260, from (55.4, 48).
  const std::string svg = line_plot({"t", {"x"}, {"y"}}, {{"a", {0, 4, NAN, 2, 2}}});
  CHECK(has(svg, "M55.4 308.0L165.4 48.0M385.4 178.0L495.4 178.0"));
  CHECK_FALSE(has(svg, "nan"));
  CHECK_FAILS(line_plot({}, {{"a", {1, 2}, {1}}}), "1 x values and 2 y values");
}

TEST_CASE("a histogram counts each value once, the largest too", "[report]") {
  const std::string svg = histogram({}, {{"a", {0, 0, 0, 2, NAN, 4}}}, 2);
  CHECK(has(svg, "M55.4 308.0L55.4 48.0L275.4 48.0L275.4 134.7L495.4 134.7L495.4 308.0"));
  CHECK_FALSE(has(histogram({}, {{"empty", {}}}), "nan"));
}

TEST_CASE("cells and pixels get the shade of their value", "[report]") {
  const std::string map =
      heat_map({.columns = {"a", "b", "c"}, .rows = {"r"}, .values = {-2, 0, 2}});
  CHECK(map.find("#a63603") < map.find("#f0f0f0"));
  CHECK(map.find("#f0f0f0") < map.find("#084594"));
  CHECK(has(image_grid("t", {{"p", 2, {-1, -1, -1, 5}}}), "<path fill='#fff' d='M1 1h1v1h-1z'/>"));
  CHECK_FAILS(heat_map({.columns = {"a"}, .rows = {"r"}, .values = {1, 2}}), "do not fill");
  CHECK_FAILS(image_grid("t", {{"p", 2, {1, 2, 3}}}), "do not fill");
}

TEST_CASE("text stays text in every plot", "[report]") {
  const std::string text = "<script>&\xE9\uFFFF\1";
  for (const std::string& svg :
       {line_plot({text, {text}, {text}}, {{text, {1}}}),
        histogram({text, {text}, {text}}, {{text, {1}}}),
        heat_map({text, text, text, text, {text}, {text}, {1}}), image_grid(text, {{text, 1, {1}}}),
        shaded_text(text, {text}, {{text, {1}}}),
        interval_plot(text, text, {{text, 0, 1, 2, 3}})}) {
    CHECK(has(svg, "&lt;script&gt;&amp;\uFFFD  <"));
    CHECK_FALSE(has(svg, "<script"));
  }
}

}  // namespace
}  // namespace wick::report
