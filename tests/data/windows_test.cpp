#include "data/windows.h"

#include "tests/support.h"

namespace wick::test {
namespace {

using List = std::vector<int64_t>;

List ids_of(const Sequences& texts) { return texts.values().to_vector<int64_t>(); }

TEST_CASE("a long text keeps its head and its tail", "[data]") {
  const Sequences cut = data::head_and_tail({arange(17), {10, 0, 4, 3}}, 4);
  CHECK(cut.lengths() == List{4, 0, 4, 3});
  CHECK(ids_of(cut) == List{0, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});
}

TEST_CASE("sliding windows cover every token, and stay within their text", "[data]") {
  const data::Windows windows = data::sliding_windows({arange(11), {7, 0, 4}}, 4, 2);
  CHECK(windows.texts == List{0, 0, 0, 1, 2});
  CHECK(windows.ids.lengths() == List{4, 4, 3, 0, 4});
  CHECK(ids_of(windows.ids) == List{0, 1, 2, 3, 2, 3, 4, 5, 4, 5, 6, 7, 8, 9, 10});
  CHECK_FAILS(data::sliding_windows({arange(3), {3}}, 2, 2), "cannot overlap");
}

TEST_CASE("token dropout leaves out its share, and keeps the rest in order", "[data]") {
  manual_seed(1);
  const Sequences kept = data::drop_tokens({arange(4000), {1000, 3000}}, 0.25);
  CHECK(std::abs(kept.length(0) - 750) < 50);
  CHECK(std::abs(kept.length(1) - 2250) < 80);
  const List ids = ids_of(kept);
  CHECK(std::ranges::is_sorted(ids));
  CHECK(ids[kept.length(0) - 1] < 1000);
  CHECK(ids[kept.length(0)] >= 1000);
}

TEST_CASE("a token's label is the next one of the same text", "[data]") {
  const data::Dataset task = data::next_token_task({arange(6), {3, 1, 2}});
  CHECK(task.texts().lengths() == List{2, 1});
  CHECK(ids_of(task.texts()) == List{0, 1, 4});
  CHECK(task.labels.to_vector<int64_t>() == List{1, 2, 5});
}

}  // namespace
}  // namespace wick::test
