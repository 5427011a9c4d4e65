#include <cmath>

#include "checks.h"

using namespace wick::assignment;

TEST("awkward lengths") {
  for (const int count : {0, 1, 2, 31, 33, 255, 257, 1023, 1025})
    check_result(small_numbers(count));
}

TEST("more blocks than a block has threads") { check_result(small_numbers(70'001)); }

TEST("in place") {
  for (const int count : {100, 2500}) check_result(small_numbers(count), Place::in_place);
}

TEST("an infinity changes no sum before it") {
  for (const int at : {0, 40, 300, 1500}) {
    const Given given("with an infinity at {}", at);
    std::vector<float> values = small_numbers(2048);
    values[at] = INFINITY;
    check_result(values);
  }
}

TEST("the checker finds no fault at the edges") {
  for (const int count : {33, 1025, 2500}) {
    check_scan(small_numbers(count));
    check_scan(small_numbers(count), Place::in_place);
  }
}

TEST("memory traffic at an odd length") { check_traffic(20'001); }
