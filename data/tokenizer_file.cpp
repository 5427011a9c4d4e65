#include "data/tokenizer_file.h"

#include "kernels/runtime/error.h"

namespace wick::data {

std::string read_tokenizer_file(const Path& file) {
  std::string content = read_file(file, kLongestTokenizerFile);
  check(!is_lfs_pointer(content),
        "{} is a Git LFS pointer, not the tokenizer: fetch it with 'git lfs pull'", file.string());
  return content;
}

}  // namespace wick::data
