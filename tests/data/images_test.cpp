#include "data/images.h"

#include "tests/support.h"

namespace wick::data {
namespace {

using test::idx_bytes;

TEST_CASE("the bundled MNIST is whole, and normalised", "[data]") {
  const Dataset train = load_images(mnist_folder(), Part::train);
  const auto& images = std::get<Tensor>(train.inputs);
  CHECK(images.shape() == Shape{60'000, 28, 28});
  CHECK_CLOSE(stack({mean(images), mean(square(images))}), tensor({0, 1}), 1e-3);
  CHECK(slice(train.labels, 0, 0, 5).to_vector<int>() == std::vector{5, 0, 4, 1, 9});
  CHECK(slice(load_images(mnist_folder(), Part::test).labels, 0, -3).to_vector<int>() ==
        std::vector{4, 5, 6});
}

TEST_CASE("IDX files are found under the names that people have", "[data]") {
  const test::Scratch scratch;
  scratch.file("Train-Images.idx3-ubyte", idx_bytes({1, 2}, {0, 255}));
  scratch.file("._Train-Images.idx3-ubyte", "left by macOS");
  scratch.file("emnist-train-labels-idx1-ubyte", idx_bytes({1}, {7}));
  scratch.file("emnist-train-labels-idx1-ubyte.gz", "the download that it was unpacked from");
  const Dataset dataset = load_images(scratch.path(), Part::train, {0.5, 0.25});
  CHECK_CLOSE(std::get<Tensor>(dataset.inputs), tensor({-2, 2}, {1, 2}));
  CHECK(dataset.labels.item<int>() == 7);

  CHECK_FAILS(load_images(scratch.path(), Part::test), "no IDX file of images for the part 'test'");
  scratch.file("emnist-train-labels-idx1-ubyte", idx_bytes({2}, {7, 7}));
  CHECK_FAILS(load_images(scratch.path(), Part::train), "do not go with labels of shape [2]");
  scratch.file("train-labels-idx1-ubyte", "");
  CHECK_FAILS(load_images(scratch.path(), Part::train), "more than one IDX file of labels");
}

TEST_CASE("a damaged IDX file is refused with its cause", "[data]") {
  const test::Scratch scratch;
  const auto read = [&](const std::string& bytes) { read_idx(scratch.file("x", bytes)); };
  CHECK_FAILS(read("<html>404</html>"), "not an IDX file");
  CHECK_FAILS(read({0, 0, 0x0D, 1}), "type 0x0d");
  CHECK_FAILS(read({0, 0, 8, 2, 0, 0}), "inside its header");
  CHECK_FAILS(read(idx_bytes({2, 2}, {1, 2, 3})), "needs 4 bytes, and it has 3");
  CHECK_FAILS(read(idx_bytes({2000, 1000, 1000}, {1})), "too small for its shape");
  CHECK_FAILS(read(idx_bytes({2}, {1, 2, 3})), "more bytes than");
  CHECK_FAILS(read(idx_bytes({0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF}, {})), "the limit is 2 GiB");
  CHECK_FAILS(
      read(read_file(mnist_folder() / "t10k-labels-idx1-ubyte.gz", 1 << 20).substr(0, 2000)),
      "unexpected end of file");
}

}  // namespace
}  // namespace wick::data
