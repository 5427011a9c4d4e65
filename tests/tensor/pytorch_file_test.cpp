#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <random>

#include "tensor/checkpoint_writers.h"
#include "tensor/pickle.h"
#include "tests/support.h"

namespace wick::test {
namespace {

using namespace std::string_literals;

Path saved(const std::string& name) {
  return source_root() / "tests/fixtures/pytorch" / (name + ".pth");
}

void check_equal(const NamedTensors& actual, const NamedTensors& expected) {
  CHECK(actual.size() == expected.size());
  for (const auto& [name, x] : expected) {
    CAPTURE(name);
    CHECK(actual.at(name).dtype() == x.dtype());
    CHECK(actual.at(name).is_contiguous());
    CHECK_CLOSE(actual.at(name), x, 0);
  }
}

/// Has minizip read every entry, and looks for each checksum in both of its places.
bool checksums_hold(const Path& path) {
  const std::string bytes = read_file(path, 1 << 20);
  const std::unique_ptr<void, int (*)(unzFile)> zip(unzOpen64(path.c_str()), unzClose);
  std::string content(bytes.size(), '\0');
  do {
    unz_file_info64 info{};
    unzGetCurrentFileInfo64(zip.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0);
    const std::string checksum(reinterpret_cast<const char*>(&info.crc), sizeof(uint32_t));
    if (unzOpenCurrentFile(zip.get()) != UNZ_OK ||
        unzReadCurrentFile(zip.get(), content.data(), content.size()) < 0 ||
        unzCloseCurrentFile(zip.get()) != UNZ_OK || bytes.find(checksum) == bytes.rfind(checksum))
      return false;
  } while (unzGoToNextFile(zip.get()) == UNZ_OK);
  return true;
}

/// Loads an archive with this pickle, and a storage of 16 bytes.
NamedTensors load_pickle(const std::string& opcodes, const std::string& byte_order = "little") {
  const Scratch scratch;
  zipFile zip = zipOpen64((scratch / "t").c_str(), APPEND_STATUS_CREATE);
  for (const auto& [name, content] : {std::pair{"t/data.pkl", "\x80\2" + opcodes + '.'},
                                      {"t/data/0", std::string(16, '\0')},
                                      {"t/byteorder", byte_order}}) {
    zipOpenNewFileInZip(zip, name, nullptr, nullptr, 0, nullptr, 0, nullptr, 0, 0);
    zipWriteInFileInZip(zip, content.data(), content.size());
    zipCloseFileInZip(zip);
  }
  zipClose(zip, nullptr);
  return load_tensors(scratch / "t");
}

std::string text(const std::string& value) {
  return "\x8c"s + static_cast<char>(value.size()) + value;
}

std::string integer(int64_t value) {
  return "\x8a\x08" + std::string(reinterpret_cast<const char*>(&value), sizeof(value));
}

std::string tuple(const Shape& values) {
  std::string opcodes = "(";
  for (const int64_t value : values) opcodes += integer(value);
  return opcodes + 't';
}

struct View {
  std::string name = "x", type = "Float", key = "0";
  int64_t stored = 4, offset = 0;
  Shape shape = {4}, strides = {1};
};

/// The opcodes that add a tensor to a dict.
std::string item(const View& x) {
  return text(x.name) + "ctorch._utils\n_rebuild_tensor_v2\n((" + text("storage") + "ctorch\n" +
         x.type + "Storage\n" + text(x.key) + text("cuda:0") + integer(x.stored) + "tQ" +
         integer(x.offset) + tuple(x.shape) + tuple(x.strides) + "\x89}tRs";
}

TEST_CASE("PyTorch's state dict is read with every dtype and view", "[tensor]") {
  for (const char* name : {"state", "protocol4", "rezipped", "zip64"}) {
    CAPTURE(name);
    check_equal(load_tensors(saved(name)), fixture("pytorch/state"));
    const Tensor view = open_checkpoint(saved(name)).tensors.at("transposed").map();
    CHECK(view.strides() == Shape{1, 3});
    CHECK_CLOSE(view, fixture("pytorch/state").at("transposed"), 0);
  }
}

TEST_CASE("what is not a dict of tensors is refused by name", "[tensor]") {
  CHECK_FAILS(load_tensors(saved("whole_model")), "torch.nn.modules.activation.ReLU");
  CHECK_FAILS(load_tensors(saved("whole_model")), "save its state_dict()");
  CHECK_FAILS(load_tensors(saved("training")),
              "holds 'epoch' (a number), 'model' (a dict), 'optimizer' (a dict)");
  CHECK_FAILS(load_tensors(saved("one_tensor")), "it holds a tensor, not a dict");
  CHECK_FAILS(load_tensors(saved("double")), "tensor 'x': it is in a torch.DoubleStorage");
  CHECK_FAILS(load_tensors(saved("negated")), "negates");
  CHECK_FAILS(load_tensors(saved("legacy")), "legacy format");
  CHECK_FAILS(load_tensors(saved("compressed")), "compressed");
  CHECK_FAILS(load_pickle("}", "big"), "big-endian");
  CHECK_FAILS(load_pickle("cbuiltins\nprint\n)R"), "needs Python's builtins.print");
  CHECK_FAILS(load_pickle(text("a\nb") + text("c") + "\x93"), "needs Python's a b.c");
  CHECK_FAILS(load_pickle("\x8f"), "opcode 0x8f at byte 2");

  const Scratch scratch;
  const std::string bytes = read_file(saved("state"), 1 << 20);
  CHECK_FAILS(load_tensors(scratch.file("half.bin", bytes.substr(0, bytes.size() / 2))),
              "half.bin: it is a zip archive that is cut off");
}

TEST_CASE("every size in a pickle is checked against the file", "[tensor]") {
  const auto load = [](const View& x) { return load_pickle('}' + item(x)); };
  CHECK_CLOSE(load({}).at("x"), zeros({4}), 0);
  CHECK_FAILS(load({.key = "1"}), "lacks the entry 'data/1'");
  CHECK_FAILS(load({.stored = 5}), "is f32 [5], but has 16 bytes");
  CHECK_FAILS(load({.stored = (int64_t{1} << 62) + 4}), "but has 16 bytes");
  CHECK_FAILS(load({.offset = 1}), "leaves its storage");
  CHECK_FAILS(load({.offset = -1}), "negative");
  CHECK_FAILS(load({.strides = {2}}), "leaves its storage");
  CHECK_FAILS(load({.strides = {1, 1}}), "leaves its storage");
  CHECK_FAILS(load({.shape = {5}, .strides = {int64_t{1} << 62}}), "leaves its storage");
  CHECK_FAILS(load({.shape = {1 << 30}, .strides = {0}}), "100 times the file's size");
  CHECK_FAILS(load_pickle('}' + item({}) + item({})), "two tensors named 'x'");
  CHECK_FAILS(load_pickle('}' + item({}) + item({.name = "y", .type = "Int"})), "another dtype");
}

TEST_CASE("a pickle's depth and length cost bounded memory", "[tensor]") {
  CHECK_FAILS(load_pickle('N' + std::string(200'000, '\x85')), "it holds a tuple");
  CHECK_FAILS(load_pickle("}q\0"s + text("self") + "h\0s"s), "'self' (a dict)");
  CHECK_FAILS(load_pickle("}r\xff\xff\xff\xff"), "more than 2000000 values");
  CHECK_FAILS(load_pickle(std::string(pickle::kMostValues + 1, '(')), "more than 2000000 values");
  CHECK_FAILS(load_pickle(std::string(pickle::kMostBytes, 'N')), "the limit is");
  CHECK_FAILS(load_pickle("X\xff\xff\xff\xff"), "ends too early");
  CHECK_FAILS(load_pickle("N(\x85"), "more from the stack");
}

TEST_CASE("a mutated PyTorch file is read or refused, and nothing worse", "[tensor]") {
  const Scratch scratch;
  const std::string original = read_file(saved("state"), 1 << 20);
  File file(scratch.file("t", original), "r+b");
  std::mt19937 random(1);
  constexpr int kTrials = 500;
  int refused = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::string bytes = original;
    for (int i = 0; i <= trial % 3; ++i)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    file.write_at(0, bytes.data(), std::ssize(bytes));
    try {
      load_tensors(file.path());
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > kTrials / 4);
  CHECK(refused < kTrials);
}

TEST_CASE("views in a copy of a PyTorch file are overwritten, with their checksums", "[tensor]") {
  const std::string file = GENERATE("state", "rezipped");
  const Scratch scratch;
  CheckpointCopy copy(open_checkpoint(saved(file)), scratch.path());
  NamedTensors expected = fixture("pytorch/state");
  for (const char* name : {"0.weight", "right", "transposed", "bfloat16", "bool", "empty"}) {
    Tensor& x = expected.at(name);
    x = raw::to(randn(x.shape()), x.dtype());
    copy.overwrite(name, x);
  }
  expected.at("expanded") = ones({2, 3});
  copy.overwrite("expanded", expected.at("expanded"));
  CHECK_FAILS(copy.overwrite("expanded", randn({2, 3})), "repeats elements");
  copy.overwrite("head", expected.at("embedding"));
  CHECK_FAILS(copy.overwrite("head", ones({2, 2})), "'embedding' shares its storage");

  const Path path = scratch / (file + ".pth");
  CHECK(!checksums_hold(path));
  copy.finish();
  CHECK(checksums_hold(path));
  check_equal(load_tensors(path), expected);
}

}  // namespace
}  // namespace wick::test
