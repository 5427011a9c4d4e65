#include "checks.h"

using namespace wick::assignment;

TEST("the example") { check_result({3, 1, 7, 0, 4, 1, 6, 3}); }

TEST("one block") {
  for (const int count : {32, 64, 256}) check_result(small_numbers(count));
}

TEST("several blocks") {
  for (const int count : {2048, 4096}) check_result(small_numbers(count));
}

TEST("a length that does not fill the last block") { check_result(small_numbers(3000)); }

TEST("the checker finds no fault") {
  for (const int count : {256, 4096}) check_scan(small_numbers(count));
}

TEST("memory traffic") { check_traffic(16'384); }
