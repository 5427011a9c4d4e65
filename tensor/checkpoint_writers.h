#pragma once

#include <set>

#include "tensor/checkpoint.h"

// Two ways to write a model that need not fit in memory. Both make their folder if it is missing,
// and neither is atomic by itself: use them inside write_atomically.
namespace wick {

/// A copy of a checkpoint's files in which some tensors get new values. Names, dtypes and shards
/// stay, so whatever opened the original opens the copy.
class CheckpointCopy {
 public:
  /// Copies the files into `folder`, which must not have any of their names yet.
  CheckpointCopy(const Checkpoint& original, Path folder);

  /// `values` have the stored dtype and shape, and any strides or device. Throws, and writes
  /// nothing, if another tensor shares the elements and would change too.
  void overwrite(const std::string& name, const Tensor& values);

  /// Mends the checksums of zip archives, and returns once all is on the disk.
  void finish();

 private:
  Path folder_;
  std::map<Path, std::shared_ptr<File>> copies_;      // by file name
  StoredTensors tensors_;                             // in the copies
  std::map<const File*, std::set<int64_t>> changed_;  // the positions of the tensors
};

/// Writes tensors to safetensors files as they come.
class ShardWriter {
 public:
  explicit ShardWriter(Path folder, int64_t shard_bytes = 256 << 20);

  /// Holds on to `x`, which must not change, until there are `shard_bytes` to write as one shard.
  void add(const std::string& name, const Tensor& x);

  /// Leaves model.safetensors if there was one shard, or else model-00001-of-0000N.safetensors,
  /// and so on, with model.safetensors.index.json.
  void finish();

 private:
  void write_shard();
  Path unfinished_shard(int number) const;

  Path folder_;
  int64_t shard_bytes_;
  NamedTensors waiting_;
  int64_t waiting_bytes_ = 0;
  int64_t total_bytes_ = 0;
  int shards_ = 0;
  std::map<std::string, int> shard_of_;  // numbered from 1
};

}  // namespace wick
