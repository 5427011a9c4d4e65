#include "tensor/safetensors.h"

#include <sys/stat.h>

#include <ctime>

#include "tensor/json_text.h"
#include "tests/support.h"

namespace wick::test {
namespace {

std::string file_with(const std::string& header, size_t data_bytes) {
  std::string bytes;
  for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(header.size() >> shift);
  return bytes + header + std::string(data_bytes, '\2');
}

std::string entry(std::string_view name, const char* dtype, const char* shape, int begin, int end) {
  return fmt::format(R"("{}":{{"dtype":"{}","shape":{},"data_offsets":[{},{}]}})", name, dtype,
                     shape, begin, end);
}

TEST_CASE("tensors of every dtype, layout and device survive a file", "[tensor]") {
  NamedTensors tensors = {{"empty", zeros({0, 2})},
                          {"number \"π\"", full({}, 3.14)},
                          {"on sim", to(randn({3}), Device::sim)}};
  for (const DType dtype : {DType::boolean, DType::u8, DType::i8, DType::i32, DType::i64,
                            DType::f16, DType::bf16, DType::f32}) {
    tensors[to_string(dtype)] = transpose(reshape(arange(15, {dtype}), {3, 5}));
  }
  const Scratch scratch;
  save_safetensors(scratch / "t", tensors);
  const NamedTensors loaded = load_safetensors(scratch / "t");
  CHECK(loaded.size() == tensors.size());
  for (const auto& [name, x] : tensors) {
    CHECK(loaded.at(name).dtype() == x.dtype());
    CHECK_CLOSE(loaded.at(name), x, 0);
  }
}

TEST_CASE("a damaged tensor file is refused with its cause", "[tensor]") {
  const Scratch scratch;
  const auto load = [&](const std::string& bytes) {
    return load_safetensors(scratch.file("t", bytes));
  };
  const auto load_entries = [&](const std::string& entries, size_t data) {
    return load(file_with('{' + entries + '}', data));
  };
  const std::string a = entry("a", "F32", "[2]", 0, 8);

  CHECK(load_entries(entry("a", "BOOL", "[1]", 0, 1), 1).at("a").item<int>() == 1);
  CHECK_FAILS(load_safetensors(scratch / "absent"), "No such file");
  REQUIRE(mkfifo((scratch / "pipe").c_str(), 0600) == 0);
  CHECK_FAILS(load_safetensors(scratch / "pipe"), "is a pipe");
  CHECK_FAILS(load(""), "not a safetensors file");
  CHECK_FAILS(load("version https://git-lfs.github.com/spec/v1\noid sha256:00\n"), "git lfs pull");
  CHECK_FAILS(load("PK\3\4 and so on"), "torch.save");
  CHECK_FAILS(load(std::string(8, '\xFF') + "{}"), "the limit is");
  CHECK_FAILS(load(file_with('{' + a + '}', 0).substr(0, 20)), "cut off inside its header");
  CHECK_FAILS(load(file_with("{\"a\":", 0)), "header is damaged");
  CHECK_FAILS(load(file_with("{\"a\":" + std::string(100'000, '['), 0)), "nested too deeply");
  CHECK_FAILS(load_entries(R"("a": [{}, {}])", 0), "nested too deeply");
  CHECK_FAILS(load_entries(R"("a": 1)", 0), "header is damaged");
  CHECK_FAILS(load_entries(a, 7), "cut off inside tensor 'a'");
  CHECK_FAILS(load_entries(a, 9), "1 bytes after");
  CHECK_FAILS(load_entries(a + ',' + a, 8), "two tensors named 'a'");
  CHECK_FAILS(load_entries(a + ',' + entry("b", "F32", "[2]", 4, 12), 12), "overlaps");
  CHECK_FAILS(load_entries(entry("a", "C64", "[1]", 0, 8), 8), "tensor 'a' is C64");
  CHECK_FAILS(load_entries(entry("a", "F32", "[3]", 0, 8), 8), "but has 8 bytes");
  CHECK_FAILS(load_entries(entry("a", "F32", "[-2]", 0, 8), 8), "not a count");
  CHECK_FAILS(load_entries(entry("a", "F32", "[4611686018427387904,4]", 0, 0), 0),
              "too many elements");
}

TEST_CASE("a write that fails leaves the old file or folder, and nothing else", "[tensor]") {
  const Scratch scratch;
  const Path old = scratch.file("folder/old", "before");
  const auto write_and_fail = [](const Path& temporary) {
    write_file(temporary / "new", "after");
    fail("the disk is full");
  };
  CHECK_FAILS(write_atomically(scratch / "folder", write_and_fail), "the disk is full");
  CHECK(read_file(old, 100) == "before");

  write_atomically(scratch / "folder/",
                   [](const Path& temporary) { write_file(temporary / "new", "after"); });
  CHECK(read_file(scratch / "folder/new", 100) == "after");
  CHECK(std::distance(std::filesystem::recursive_directory_iterator(scratch.path()), {}) == 2);
}

TEST_CASE("dtypes that tensors do not have are converted", "[tensor]") {
  const auto read = [](const std::string& dtype, int count, const std::string& data) {
    const std::string header =
        fmt::format(R"({{"a":{{"dtype":"{}","shape":[{}],"data_offsets":[0,{}]}}}})", dtype, count,
                    data.size());
    const std::string length = {static_cast<char>(header.size()), 0, 0, 0, 0, 0, 0, 0};
    const Scratch scratch;
    return load_safetensors(scratch.file("file", length + header + data))
        .at("a")
        .to_vector<double>();
  };
  using namespace std::string_literals;
  CHECK_CLOSE(read("F64", 1, "\0\0\0\0\0\0\x04\xC0"s), {-2.5}, 0);
  CHECK_CLOSE(read("I16", 2, "\xFE\xFF\x01\x01"), {-2, 257}, 0);
  CHECK_CLOSE(read("U16", 1, "\xFE\xFF"), {65534}, 0);
  CHECK_CLOSE(read("U32", 1, "\xFF\xFF\xFF\xFF"), {4294967295}, 0);
  // The smallest, one, the most negative, and what follows the largest.
  CHECK_CLOSE(read("F8_E4M3", 4, "\x01\x38\xFE\x7F"), {0x1p-9, 1, -448, NAN}, 0);
  CHECK_CLOSE(read("F8_E5M2", 4, "\x01\x3C\xFB\x7C"), {0x1p-16, 1, -57344, INFINITY}, 0);
}

TEST_CASE("JSON is measured before it is parsed", "[tensor]") {
  const std::string brackets(kDeepestJson, '[');
  CHECK_NOTHROW(check_json_limits(brackets + R"("[\"[", "\\")"));
  CHECK_FAILS(check_json_limits(brackets + R"("\\", [)"), "the limit is 16 levels");
  CHECK_FAILS(check_json_limits('[' + std::string(kMostJsonValues, ',')), "4000000 values");
}

TEST_CASE("a header takes time in proportion to its tensors", "[tensor]") {
  const Scratch scratch;
  const auto seconds_for = [&](int count) {
    std::string header = R"({"__metadata__": {"a": "b"})";
    for (int i = 0; i < count; ++i) header += ',' + entry(std::to_string(i), "U8", "[0]", 0, 0);
    const Path file = scratch.file("t", file_with(header + '}', 0));
    const std::clock_t start = std::clock();
    CHECK(std::ssize(open_with(open_safetensors, file)) == count);
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  CHECK(seconds_for(40'000) < 100 * seconds_for(2000));  // if quadratic, it would be 400 times
}

}  // namespace
}  // namespace wick::test
