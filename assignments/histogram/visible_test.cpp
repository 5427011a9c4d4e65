#include "checks.h"

using namespace wick::assignment;

TEST("global: values inside their bins") {
  check_result(histogram_global, scattered(256, 8));
  check_result(histogram_global, scattered(2048, 64));
}

TEST("global: the example") { check_result(histogram_global, the_example()); }

TEST("global: the checker finds no fault") {
  check_histogram(histogram_global, scattered(1500, 10));
}

TEST("shared: values inside their bins") {
  check_result(histogram_shared, scattered(256, 8));
  check_result(histogram_shared, scattered(8192, 64));
}

TEST("shared: the example") { check_result(histogram_shared, the_example()); }

TEST("shared: the checker finds no fault") {
  check_histogram(histogram_shared, scattered(4096, 64));
}

TEST("shared: memory traffic") { check_traffic(32'768, 256); }
