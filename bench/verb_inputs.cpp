#include "bench/verb_inputs.h"

#include "data/images.h"
#include "data/labelled_texts.h"
#include "tensor/random.h"
#include "tensor/safetensors.h"

namespace wick::bench {
namespace {

void write_repeated_idx(const Path& to, const Path& from, int scale) {
  const Tensor values = data::read_idx(from);
  std::string header = {0, 0, 8, static_cast<char>(values.rank())};
  for (const int64_t size : values.shape().with(0, scale * values.size(0))) {
    for (const int shift : {24, 16, 8, 0}) header += static_cast<char>(size >> shift);
  }
  File file(to, "wb");
  file.write(header.data(), std::ssize(header));
  for (int i = 0; i < scale; ++i) file.write(values.address(), values.bytes());
}

std::string quoted(const std::string& text) {
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

}  // namespace

void write_verb_inputs(const Path& folder, const Path& reviews, int scale) {
  std::filesystem::create_directories(folder / "digits");
  for (const Path& file : data::list_folder(data::mnist_folder())) {
    if (file.extension() == ".gz") write_repeated_idx(folder / "digits" / file.stem(), file, scale);
  }

  const auto [texts, labels] = data::load_texts(reviews, data::Part::train);
  const int count = 2500 * scale;
  check(std::ssize(texts) >= count, "the benchmark needs {} reviews", count);
  const std::vector<int64_t> order = permutation(std::ssize(texts));
  std::string csv = "text,label\n";
  std::string plain;
  for (int i = 0; i < count; ++i) {
    const std::string& text = texts[order[i]];
    csv += quoted(text) + "," + labels[order[i]] + "\n";
    plain += text + "\n";
    if (i < 100 * scale) write_file(folder / "texts" / fmt::format("{}.txt", i), text);
  }
  write_file(folder / "reviews.csv", csv);
  write_file(folder / "plain.txt", plain);
  save_safetensors(folder / "batch", {{"input", randn({int64_t{1000} * scale, 784})}});
}

}  // namespace wick::bench
