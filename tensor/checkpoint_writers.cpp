#include "tensor/checkpoint_writers.h"

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "tensor/map.h"
#include "tensor/safetensors.h"
#include "tensor/zip.h"

namespace wick {
namespace {

namespace fs = std::filesystem;

void make_folder(const Path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  check(!error, "cannot write {}: {}", folder.string(), error.message());
}

bool have_same_bits(const Tensor& a, const Tensor& b) {
  return std::memcmp(raw::clone(a).address(), raw::clone(b).address(), a.bytes()) == 0;
}

// PyTorch saves a view with its whole storage, so other tensors may have elements in common with
// `target`, or in its gaps. Strides alone do not easily tell which. A trial on a private mapping
// does, and keeps what is in the gaps.
void write_view(const std::string& name, const Tensor& values, const StoredTensor& target,
                const StoredTensors& neighbours) {
  int64_t begin = target.position;
  int64_t end = target.end();
  for (const auto& [other_name, other] : neighbours) {
    begin = std::min(begin, other.position);
    end = std::max(end, other.end());
  }
  const int64_t width = size_of(target.dtype);
  const Tensor trial =
      StoredTensor{target.file, begin, target.dtype, {(end - begin) / width}, {1}}.map();
  const auto in_trial = [&](const StoredTensor& x) {
    return trial.as_strided(x.shape, x.strides, (x.position - begin) / width);
  };

  // An axis that repeats its elements is written once. The check below covers the repeats.
  Shape once = target.shape;
  for (int axis = 0; axis < once.rank(); ++axis) {
    if (target.strides[axis] == 0) once[axis] = 1;
  }
  const Tensor view = in_trial(target);
  assign(view.as_strided(once, view.strides(), view.offset()),
         values.as_strided(once, values.strides(), values.offset()));
  check(have_same_bits(view, values),
        "cannot overwrite tensor '{}': it is stored as a view that repeats elements", name);
  for (const auto& [other_name, other] : neighbours) {
    check(have_same_bits(in_trial(other), other.map()),
          "cannot overwrite tensor '{}': '{}' shares its storage and would change too", name,
          other_name);
  }
  target.file->write_at(target.position, view.address(), target.end() - target.position);
}

void mend_checksums(File& archive, const std::set<int64_t>& changed_positions) {
  for (const ZipEntry& entry : read_zip_directory(archive)) {
    const auto next = changed_positions.lower_bound(entry.position);
    if (next != changed_positions.end() && *next < entry.position + entry.bytes)
      mend_checksum(archive, entry);
  }
}

}  // namespace

CheckpointCopy::CheckpointCopy(const Checkpoint& original, Path folder)
    : folder_(std::move(folder)), tensors_(original.tensors) {
  make_folder(folder_);
  const auto copy_of = [&](const File& source) {
    const Path name = source.path().filename();
    std::shared_ptr<File>& copy = copies_[name];
    if (copy == nullptr) {
      // "x" refuses a file that exists, which could be the original.
      copy = std::make_shared<File>(folder_ / name, "w+bx");
      copy->copy_from(source);
    }
    return copy;
  };
  for (auto& [name, x] : tensors_) x.file = copy_of(*x.file);
  for (const Path& path : original.files) {
    if (!copies_.contains(path.filename())) copy_of(File(path, "rb"));
  }
}

void CheckpointCopy::overwrite(const std::string& name, const Tensor& values) {
  check(tensors_.contains(name), "cannot overwrite tensor '{}': {} has none of that name", name,
        folder_.string());
  const StoredTensor& target = tensors_.at(name);
  if (target.foreign != nullptr)
    fail("cannot overwrite tensor '{}': wick reads {}, but does not write it", name,
         target.foreign->name);
  check(values.dtype() == target.dtype && values.shape() == target.shape,
        "cannot overwrite tensor '{}': it is {} {}, and the new values are {} {}", name,
        target.dtype, target.shape, values.dtype(), values.shape());
  if (values.numel() == 0) return;

  StoredTensors neighbours;
  for (const auto& [other_name, other] : tensors_) {
    const bool overlaps =
        std::max(target.position, other.position) < std::min(target.end(), other.end());
    if (other.file == target.file && overlaps && other_name != name) neighbours[other_name] = other;
  }
  const Tensor host = raw::to(values.detach(), Device::cpu);
  if (neighbours.empty() && target.strides == contiguous_strides(target.shape)) {
    target.file->write_at(target.position, raw::contiguous(host).address(), host.bytes());
  } else {
    write_view(name, host, target, neighbours);
  }
  changed_[target.file.get()].insert(target.position);
}

void CheckpointCopy::finish() {
  for (const auto& [name, copy] : copies_) {
    if (changed_.contains(copy.get()) && format_of(*copy) == TensorFormat::zip)
      mend_checksums(*copy, changed_.at(copy.get()));
    copy->sync();
  }
}

ShardWriter::ShardWriter(Path folder, int64_t shard_bytes)
    : folder_(std::move(folder)), shard_bytes_(shard_bytes) {
  make_folder(folder_);
}

void ShardWriter::add(const std::string& name, const Tensor& x) {
  check(shard_of_.emplace(name, shards_ + 1).second, "cannot write two tensors named '{}' to {}",
        name, folder_.string());
  waiting_[name] = x.detach();
  waiting_bytes_ += x.bytes();
  if (waiting_bytes_ >= shard_bytes_) write_shard();
}

void ShardWriter::write_shard() {
  save_safetensors(unfinished_shard(shards_ + 1), waiting_);
  ++shards_;
  total_bytes_ += waiting_bytes_;
  waiting_.clear();
  waiting_bytes_ = 0;
}

// A shard's real name has the number of shards in it, which is known only at the end.
Path ShardWriter::unfinished_shard(int number) const {
  return folder_ / fmt::format("model-{:05}.safetensors", number);
}

void ShardWriter::finish() {
  if (!waiting_.empty() || shards_ == 0) write_shard();
  if (shards_ == 1) return fs::rename(unfinished_shard(1), folder_ / "model.safetensors");

  const auto shard_name = [&](int number) {
    return fmt::format("model-{:05}-of-{:05}.safetensors", number, shards_);
  };
  for (int number = 1; number <= shards_; ++number)
    fs::rename(unfinished_shard(number), folder_ / shard_name(number));
  nlohmann::json index = {{"metadata", {{"total_size", total_bytes_}}}};
  for (const auto& [name, number] : shard_of_) index["weight_map"][name] = shard_name(number);
  write_file(folder_ / "model.safetensors.index.json", index.dump(2) + '\n');
}

}  // namespace wick
