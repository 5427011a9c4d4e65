#include "tensor/checkpoint.h"

#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>

#include "tensor/checkpoint_writers.h"
#include "tensor/safetensors.h"
#include "tests/support.h"

namespace wick::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kIndex = "model.safetensors.index.json";

/// Shard "one" has the tensors a and b, and shard "two" has c.
void write_shards(const Scratch& scratch) {
  save_safetensors(scratch / "one", {{"a", full({2, 3}, 1)}, {"b", full({2000}, 2)}});
  save_safetensors(scratch / "two", {{"c", full({4}, 3, {DType::bf16})}});
  scratch.file(kIndex, R"({"weight_map": {"a": "one", "b": "one", "c": "two"}})");
}

int mappings_of(const Path& path) {
  std::ifstream maps("/proc/self/maps");
  int count = 0;
  for (std::string line; std::getline(maps, line);)
    count += line.ends_with(fs::canonical(path).string()) ? 1 : 0;
  return count;
}

/// While it lives, a write past this size fails, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : old_handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit limit{bytes, old_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &old_limit_);
    std::signal(SIGXFSZ, old_handler_);
  }

 private:
  sighandler_t old_handler_;
  rlimit old_limit_{};
};

TEST_CASE("a mapped tensor is private, and its mapping goes with its last view", "[tensor]") {
  const Scratch scratch;
  write_shards(scratch);
  const StoredTensor stored = open_checkpoint(scratch.path()).tensors.at("b");
  CHECK(mappings_of(scratch / "one") == 0);

  const int64_t in_use = kernels::memory_statistics(Device::cpu).bytes_in_use;
  Tensor view = raw::slice(stored.map(), 0, 1990);
  CHECK(kernels::memory_statistics(Device::cpu).bytes_in_use == in_use);
  CHECK(mappings_of(scratch / "one") == 1);
  view += 5;
  CHECK_CLOSE(view, full({10}, 7), 0);
  CHECK_CLOSE(stored.map(), full({2000}, 2), 0);
  view = {};
  CHECK(mappings_of(scratch / "one") == 0);

  fs::resize_file(scratch / "one", 100);
  CHECK_FAILS(stored.map(), "one ends too early");
}

TEST_CASE("misaligned and bool tensors are copied", "[tensor]") {
  const Scratch scratch;
  const auto file = std::make_shared<File>(scratch.file("t", {"\2\0\0\x80\x3f", 5}), "rb");
  const Tensor one = StoredTensor{file, 1, DType::f32, {1}, {1}}.map();
  CHECK(reinterpret_cast<uintptr_t>(one.address()) % sizeof(float) == 0);
  CHECK(one.item() == 1);
  const Tensor flag = StoredTensor{file, 0, DType::boolean, {1}, {1}}.map();
  CHECK(*static_cast<const uint8_t*>(flag.address()) == 1);
}

TEST_CASE("a folder's files are tried in order, and told by their content", "[tensor]") {
  const Scratch scratch;
  const auto opened = [&] { return open_checkpoint(scratch.path()).files.back().filename(); };
  CHECK_FAILS(opened(), "has no model.safetensors");
  save_safetensors(scratch / "shard.bin", {{"x", ones({1})}});
  scratch.file("pytorch_model.bin.index.json",
               "\xEF\xBB\xBF{\r\n\"weight_map\": {\"x\": \"shard.bin\"}\r\n}\r\n");
  CHECK(opened() == "pytorch_model.bin.index.json");
  scratch.file("pytorch_model.bin", "version https://git-lfs.github.com/spec/v1\noid sha256:00\n");
  CHECK_FAILS(opened(), "pytorch_model.bin: it is a Git LFS pointer");
  write_shards(scratch);
  CHECK(opened() == kIndex);
  CHECK(open_checkpoint(scratch / kIndex).bytes() ==
        static_cast<int64_t>(fs::file_size(scratch / "one") + fs::file_size(scratch / "two")));
  scratch.file("model.safetensors", "<!DOCTYPE html>");
  CHECK_FAILS(opened(), "model.safetensors: it is neither");
}

TEST_CASE("a missing, truncated or mismatched shard is named", "[tensor]") {
  const Scratch scratch;
  write_shards(scratch);
  const auto open_with_map = [&](const std::string& entries) {
    open_checkpoint(scratch.file("other.json", "{\"weight_map\": {" + entries + "}}"));
  };
  const std::string first = R"("a": "one", "b": "one", )";
  CHECK_FAILS(open_with_map(first + R"("c": "three")"), "three: No such file");
  CHECK_FAILS(open_with_map(first + R"("c": "two", "d": "two")"), "two lacks the tensor 'd'");
  CHECK_FAILS(open_with_map(R"("a": "one", "b": "two", "c": "two")"), "two lacks the tensor 'b'");
  CHECK_FAILS(open_with_map(R"("a": "one")"), "one has a tensor 'b' that other.json does not");
  CHECK_FAILS(open_with_map(R"("a": "../one")"), "not the name of a file beside it");
  CHECK_FAILS(open_with_map(fmt::format(R"("c": "{}")", (scratch / "two").string())), "beside it");
  CHECK_FAILS(open_with_map(""), "lists no tensors");
  CHECK_FAILS(open_with_map(R"("a": 1)"), "other.json as an index");
  CHECK_FAILS(open_with_map("\"a\": " + std::string(100'000, '[')), "nested too deeply");

  save_safetensors(scratch / "two", {{"a", ones({1})}, {"c", ones({1})}});
  CHECK_FAILS(open_checkpoint(scratch.path()), "tensor 'a' is in both");
  fs::resize_file(scratch / "one", 1000);
  CHECK_FAILS(open_checkpoint(scratch.path()), "one: it is cut off inside tensor 'b'");
}

TEST_CASE("a copy of linked shards changes in the overwritten tensors alone", "[tensor]") {
  const Scratch blobs;
  write_shards(blobs);
  const Scratch scratch;
  fs::rename(blobs / "one", blobs / "0123abcd");
  fs::create_symlink(blobs / "0123abcd", scratch / "one");
  for (const char* name : {"two", kIndex}) fs::create_symlink(blobs / name, scratch / name);
  const Checkpoint original = open_checkpoint(scratch.path());

  CheckpointCopy copy(original, scratch / "copy");
  const Tensor values = transpose(to(randn({3, 2}), Device::sim));
  copy.overwrite("a", values);
  CHECK_FAILS(copy.overwrite("c", ones({4})), "it is bf16 [4], and the new values are f32 [4]");
  CHECK_FAILS(copy.overwrite("b", ones({4})), "it is f32 [2000]");
  CHECK_FAILS(copy.overwrite("d", ones({4})), "has none of that name");
  copy.finish();
  CHECK_FAILS(CheckpointCopy(original, scratch.path()), "File exists");

  const NamedTensors loaded = load_tensors(scratch / "copy");
  CHECK_CLOSE(loaded.at("a"), values, 0);
  CHECK_CLOSE(loaded.at("b"), full({2000}, 2), 0);
  CHECK(read_file(scratch / "copy/two", 1000) == read_file(blobs / "two", 1000));
  CHECK_CLOSE(load_tensors(scratch.path()).at("a"), ones({2, 3}), 0);
}

TEST_CASE("shards are written as they fill, under the names that transformers uses", "[tensor]") {
  const Scratch scratch;
  ShardWriter writer(scratch / "many", 16);
  const Tensor first = ones({2});
  writer.add("a", first);
  CHECK(!first.is_sole_owner());
  writer.add("b", full({2}, 2));
  CHECK(first.is_sole_owner());
  CHECK_FAILS(writer.add("a", first), "two tensors named 'a'");
  writer.add("c", full({1}, 3));
  writer.finish();
  CHECK(nlohmann::json::parse(read_file(scratch / "many" / kIndex, 1000)) == R"({
    "metadata": {"total_size": 20},
    "weight_map": {"a": "model-00001-of-00002.safetensors", "b": "model-00001-of-00002.safetensors",
                   "c": "model-00002-of-00002.safetensors"}})"_json);
  CHECK(std::distance(fs::directory_iterator(scratch / "many"), {}) == 3);
  CHECK(load_tensors(scratch / "many").at("c").item() == 3);

  ShardWriter single(scratch / "one", 8);
  single.add("a", first);
  single.finish();
  CHECK(std::distance(fs::directory_iterator(scratch / "one"), {}) == 1);
  CHECK_CLOSE(load_safetensors(scratch / "one/model.safetensors").at("a"), first, 0);
}

TEST_CASE("the writers name the file that the disk has no room for", "[tensor]") {
  const Scratch scratch;
  write_shards(scratch);
  const Checkpoint original = open_checkpoint(scratch.path());
  const auto error_without_room = [](const std::function<void()>& body) {
    const FileSizeLimit limit(1000);
    return error_of(body);
  };
  using Catch::Matchers::EndsWith;
  CHECK_THAT(error_without_room([&] { CheckpointCopy(original, scratch / "a").finish(); }),
             EndsWith("a/one: File too large"));
  CheckpointCopy copy(original, scratch / "b");
  CHECK_THAT(error_without_room([&] { copy.overwrite("b", ones({2000})); }),
             EndsWith("b/one: File too large"));
  CHECK_THAT(error_without_room([&] { ShardWriter(scratch / "c", 1).add("x", ones({2000})); }),
             EndsWith("model-00001.safetensors: File too large"));
}

}  // namespace
}  // namespace wick::test
