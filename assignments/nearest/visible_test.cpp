#include "checks.h"

using namespace wick::assignment;

TEST("the example") {
  check_result({.width = 2,
                .queries = {5, 5, 2, 3, 0, 0},
                .points = {3, 4, 6, 5, 1, 2, 8, 9},
                .indices = {1, 0, 2},
                .distances = {1, std::sqrt(2), std::sqrt(5)}});
}

TEST("one tile") { check_result(planted(32, 32, 32)); }

TEST("several tiles each way") { check_result(planted(64, 64, 64)); }

TEST("sizes that do not fill the last tile") { check_result(planted(37, 45, 35)); }

TEST("the checker finds no fault") { check_search(planted(64, 96, 16)); }

TEST("memory traffic") { check_traffic(planted(128, 128, 16), 4000); }

TEST("bank conflicts") { check_conflicts(planted(128, 128, 16), 4000); }
