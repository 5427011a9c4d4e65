// Every reader gets files that were damaged at random. It may accept them or throw a wick::Error,
// and nothing else. The preset `sanitize` also sees stray accesses, and WICK_FUZZ_ROUNDS goes on
// for longer.
#include <stb/stb_image_write.h>

#include <fstream>
#include <random>

#include "data/images.h"
#include "data/labelled_texts.h"
#include "data/pictures.h"
#include "data/published_tokenizer.h"
#include "tensor/checkpoint.h"
#include "tests/support.h"
#include "workflows/model_folder.h"

namespace wick::test {
namespace {

namespace fs = std::filesystem;

/// Sizes are what readers get wrong, so most changes put an awkward number where a number was.
std::string damaged(std::string bytes, std::mt19937& random) {
  static const std::vector<std::string> numbers = {
      "0",    "1",   "-1",   "7",  "65536", "2147483648", "9223372036854775807",
      "1e99", "0.5", "null", "[]", "\"\""};
  const auto below = [&](size_t limit) { return random() % std::max<size_t>(limit, 1); };
  for (size_t changes = 1 + below(2); changes > 0 && !bytes.empty(); --changes) {
    // Headers come first, and a zip's directory last.
    const size_t near = below(std::min<size_t>(bytes.size(), 2000));
    const size_t at =
        std::array{near, near, bytes.size() - 1 - near, below(bytes.size())}[below(4)];
    const size_t digit = std::min(bytes.find_first_of("0123456789", at), bytes.size() - 1);
    switch (below(8)) {
      case 0: bytes.resize(at); break;
      case 1: bytes.erase(at, below(20)); break;
      case 2: bytes.insert(at, bytes.substr(below(bytes.size()), below(40))); break;
      case 3: bytes[at] = static_cast<char>(random()); break;
      case 4: bytes.replace(at, 4, 4, "\0\x7f\xff"[below(3)]); break;
      case 5: bytes[digit] = static_cast<char>('0' + below(10)); break;
      default:
        bytes.replace(digit, bytes.find_first_not_of("0123456789", digit) - digit,
                      numbers[below(numbers.size())]);
    }
  }
  return bytes;
}

/// Damages each file of `folder` in turn, and has `read` open the folder.
void fuzz(const Path& folder, const std::function<void()>& read) {
  const char* wanted = std::getenv("WICK_FUZZ_ROUNDS");
  const int rounds = wanted != nullptr ? std::stoi(wanted) : 15;
  read();
  int refusals = 0;
  for (const Path& file : fs::directory_iterator(folder)) {
    const std::string sound = read_file(file, 1 << 24);
    for (int round = 0; round < rounds; ++round) {
      CAPTURE(file.filename(), round);
      std::mt19937 random(round);
      std::ofstream(file) << damaged(sound, random);
      try {
        read();
      } catch (const Error&) {
        ++refusals;
      } catch (const std::exception& other) {
        FAIL_CHECK(other.what());
      }
    }
    std::ofstream(file) << sound;
  }
  CHECK(refusals > 0);
}

void fuzz_fixture(const Path& name, const std::function<void(const Path&)>& read) {
  CAPTURE(name);
  const Scratch scratch;
  fs::copy(source_root() / "tests/fixtures" / name, scratch.path());
  fuzz(scratch.path(), [&] { read(scratch.path()); });
}

/// A model that opens must also run.
void open_and_run(const Path& folder) {
  const Model model = load_model(folder);
  const NoGrad no_grad;
  const bool reads_text = model.tokenizer != nullptr || model.origin != nullptr;
  if (model.tokenizer != nullptr) model.tokenizer->encode("A film, 电影");
  (*model.network)(reads_text ? ones({1, 3}, {DType::i64}) : ones({1, 1, 28, 28}));
}

TEST_CASE("damaged model folders are refused or run", "[workflows][fuzz]") {
  for (const Path kind : {"format1", "decoders"}) {
    for (const Path& folder : fs::directory_iterator(source_root() / "tests/fixtures" / kind)) {
      if (fs::is_directory(folder)) fuzz_fixture(kind / folder.filename(), open_and_run);
    }
  }
}

TEST_CASE("damaged tokenizers are refused or work", "[workflows][fuzz]") {
  for (const std::string name : {"gpt2", "smollm", "chatglm"}) {
    fuzz_fixture("published_tokenizers/" + name, [&](const Path& folder) {
      const auto tokenizer = data::load_published_tokenizer(folder, name == "chatglm");
      tokenizer->decode(tokenizer->encode("It's  a film, 电影 123"));
    });
  }
}

TEST_CASE("damaged data files are refused or read", "[workflows][fuzz]") {
  const Scratch scratch;
  const Path idx = scratch.file("idx/images", idx_bytes({2, 3, 3}, std::vector<uint8_t>(18, 7)));
  fuzz(idx.parent_path(), [&] { data::read_idx(idx); });

  const Path csv =
      scratch.file("csv/a.csv", "text,label\r\n\"a, \"\"b\"\"\nc\",1\r\n好,2\r\nd,1\r\n");
  fuzz(csv.parent_path(), [&] { data::load_texts(csv, data::Part::train); });

  for (const char* name : {"state.pth", "zip64.pth", "protocol4.pth"}) {
    const Path file = scratch.file(
        "pth/file", read_file(source_root() / "tests/fixtures/pytorch" / name, 1 << 20));
    fuzz(file.parent_path(), [&] { load_tensors(file); });
  }

  std::vector<uint8_t> pixels(40 * 40, 255);
  for (int y = 8; y < 32; ++y) std::fill_n(&pixels[y * 40 + 18], 4, 0);
  const Path picture = scratch.file("picture/one", "");
  const auto load = [&] { data::load_picture(picture, data::Framing::digit); };
  stbi_write_png(picture.c_str(), 40, 40, 1, pixels.data(), 40);
  fuzz(picture.parent_path(), load);
  stbi_write_jpg(picture.c_str(), 40, 40, 1, pixels.data(), 90);
  fuzz(picture.parent_path(), load);
  stbi_write_bmp(picture.c_str(), 40, 40, 1, pixels.data());
  fuzz(picture.parent_path(), load);
}

}  // namespace
}  // namespace wick::test
