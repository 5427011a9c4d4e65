#include "tensor/checkpoint.h"

#include <nlohmann/json.hpp>
#include <set>

#include "tensor/json_text.h"
#include "tensor/pytorch_file.h"
#include "tensor/safetensors.h"

namespace wick {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kLongestIndex = 32 << 20;

Path file_in(const Path& folder) {
  for (const char* name : {"model.safetensors", "model.safetensors.index.json", "pytorch_model.bin",
                           "pytorch_model.bin.index.json"}) {
    // A link that leads nowhere counts, so that it is named.
    if (fs::exists(fs::symlink_status(folder / name))) return folder / name;
  }
  fail("{} has no model.safetensors, no pytorch_model.bin and no index of shards", folder.string());
}

StoredTensors open_any_format(const std::shared_ptr<File>& file) {
  const TensorFormat format = format_of(*file);
  check(format != TensorFormat::old_pytorch,
        "it is in the legacy format of PyTorch before 1.6: save it again with a newer one");
  check(format != TensorFormat::unknown, "it is neither a safetensors file nor PyTorch's zip");
  return format == TensorFormat::zip ? open_pytorch_file(file) : open_safetensors(file);
}

/// The file name of each tensor's shard.
std::map<std::string, std::string> read_index(const Path& path) {
  const std::string text = read_file(path, kLongestIndex);
  std::map<std::string, std::string> shard_of;
  try {
    parse_json(text).at("weight_map").get_to(shard_of);
  } catch (const std::exception& error) {
    fail("cannot read {} as an index of shards: {}", path.string(), error.what());
  }
  check(!shard_of.empty(), "{} lists no tensors", path.string());
  for (const auto& [name, shard] : shard_of) {
    const bool is_plain = shard.find('/') == std::string::npos &&
                          shard.find('\0') == std::string::npos && !shard.empty() && shard != "..";
    check(is_plain, "{} puts tensor '{}' in '{}', which is not the name of a file beside it",
          path.string(), name, shard);
  }
  return shard_of;
}

Checkpoint open_shards(const Path& index) {
  const auto shard_of = read_index(index);
  std::set<Path> shards;
  for (const auto& [name, shard] : shard_of) shards.insert(index.parent_path() / shard);

  Checkpoint checkpoint{.files = {shards.begin(), shards.end()}};
  checkpoint.files.push_back(index);
  for (const Path& shard : shards) {
    for (const auto& [name, x] : open_with(open_any_format, shard)) {
      check(shard_of.contains(name), "{} has a tensor '{}' that {} does not list", shard.string(),
            name, index.filename().string());
      const auto [first, is_new] = checkpoint.tensors.emplace(name, x);
      check(is_new, "tensor '{}' is in both {} and {}", name, first->second.file->path().string(),
            shard.string());
    }
  }
  for (const auto& [name, shard] : shard_of) {
    const Path path = index.parent_path() / shard;
    const auto found = checkpoint.tensors.find(name);
    check(found != checkpoint.tensors.end() && found->second.file->path() == path,
          "{} lacks the tensor '{}' that {} lists for it", path.string(), name,
          index.filename().string());
  }
  return checkpoint;
}

}  // namespace

int64_t Checkpoint::bytes() const {
  std::set<const File*> counted;
  int64_t total = 0;
  for (const auto& [name, x] : tensors) {
    if (counted.insert(x.file.get()).second) total += x.file->size();
  }
  return total;
}

Checkpoint open_checkpoint(const Path& file_or_folder) {
  const Path path = fs::is_directory(file_or_folder) ? file_in(file_or_folder) : file_or_folder;
  if (path.extension() == ".json") return open_shards(path);
  return {open_with(open_any_format, path), {path}};
}

NamedTensors load_tensors(const Path& file_or_folder) {
  return read_all(open_checkpoint(file_or_folder).tensors);
}

}  // namespace wick
