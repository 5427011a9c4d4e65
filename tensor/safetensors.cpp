#include "tensor/safetensors.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "tensor/json_text.h"
#include "tensor/map.h"

namespace wick {
namespace {

using nlohmann::json;

constexpr int64_t kLengthBytes = 8;
constexpr uint64_t kLongestHeader = 100'000'000;  // the format's own limit
constexpr std::string_view kMetadata = "__metadata__";

// In the order of DType.
constexpr std::array<std::string_view, 8> kDTypeNames = {"BOOL", "U8",  "I8",   "I32",
                                                         "I64",  "F16", "BF16", "F32"};

struct Entry {
  std::string name;
  DType dtype;
  Shape shape;
  int64_t begin, end;  // in the data after the header
  const ForeignDType* foreign;
};

std::string read_header(File& file) {
  const TensorFormat format = format_of(file);
  check(format != TensorFormat::zip,
        "it is a zip archive, such as torch.save writes, not a safetensors file");
  check(format == TensorFormat::safetensors, "it is not a safetensors file");

  uint64_t length = 0;
  file.read(0, &length, kLengthBytes);
  check(length <= kLongestHeader, "its header claims {} bytes, and the limit is {}", length,
        kLongestHeader);
  check(static_cast<int64_t>(length) <= file.size() - kLengthBytes,
        "it is cut off inside its header");
  std::string header(length, '\0');
  file.read(kLengthBytes, header.data(), std::ssize(header));
  return header;
}

int64_t read_size(const json& value) {
  check(value.is_number_unsigned() && value.get<int64_t>() >= 0,
        "its header has a size that is not a count");
  return value.get<int64_t>();
}

Entry read_entry(const std::string& name, const json& fields) {
  const auto dtype_name = fields.at("dtype").get<std::string>();
  const auto* dtype = std::ranges::find(kDTypeNames, dtype_name);
  const ForeignDType* foreign = find_foreign_dtype(dtype_name);
  check(dtype != kDTypeNames.end() || foreign != nullptr,
        "tensor '{}' is {}, which wick does not read", name, dtype_name);
  const json& offsets = fields.at("data_offsets");
  Entry entry{
      name,
      foreign != nullptr ? foreign->becomes : static_cast<DType>(dtype - kDTypeNames.begin()),
      {},
      read_size(offsets.at(0)),
      read_size(offsets.at(1)),
      foreign};
  for (const json& size : fields.at("shape").get_ref<const json::array_t&>())
    entry.shape.push_back(read_size(size));
  check(entry.end - entry.begin ==
            entry.shape.numel() * (foreign != nullptr ? foreign->bytes : size_of(entry.dtype)),
        "tensor '{}' is {} {}, but has {} bytes", name, entry.dtype, entry.shape,
        entry.end - entry.begin);
  return entry;
}

// The parser takes quadratic time over objects that it is told to keep, so each is read and
// dropped.
std::vector<Entry> parse_entries(const std::string& header) {
  using Event = json::parse_event_t;
  check_json_limits(header);
  std::vector<Entry> entries;
  std::set<std::string> names;
  std::string name;
  const json emptied = json::parse(header, [&](int depth, Event event, const json& value) {
    check(depth <= 1 || event != Event::object_start, "its header is nested too deeply");
    if (depth != 1 || event == Event::object_start || event == Event::array_start) return true;
    if (event == Event::key) {
      name = value.get<std::string>();
      check(names.insert(name).second, "it has two tensors named '{}'", name);
      return true;
    }
    if (name != kMetadata) entries.push_back(read_entry(name, value));
    return false;
  });
  return entries;
}

std::vector<Entry> read_entries(const std::string& header, int64_t data_bytes) {
  std::vector<Entry> entries = parse_entries(header);

  // The format has the tensors fill the data exactly. That also bounds the memory they take.
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::pair(entry.begin, entry.end); });
  int64_t position = 0;
  for (const Entry& entry : entries) {
    check(entry.begin == position, "tensor '{}' overlaps another or leaves a gap", entry.name);
    check(entry.end <= data_bytes, "it is cut off inside tensor '{}'", entry.name);
    position = entry.end;
  }
  check(position == data_bytes, "it has {} bytes after its last tensor", data_bytes - position);
  return entries;
}

}  // namespace

StoredTensors open_safetensors(const std::shared_ptr<File>& file) {
  const std::string header = read_header(*file);
  const int64_t data_start = kLengthBytes + std::ssize(header);
  StoredTensors tensors;
  try {
    for (const Entry& entry : read_entries(header, file->size() - data_start)) {
      tensors[entry.name] = {file,        data_start + entry.begin,        entry.dtype,
                             entry.shape, contiguous_strides(entry.shape), entry.foreign};
    }
  } catch (const json::exception& error) {
    fail("its header is damaged: {}", error.what());
  }
  return tensors;
}

NamedTensors load_safetensors(const Path& path) {
  return read_all(open_with(open_safetensors, path));
}

void save_safetensors(const Path& path, const NamedTensors& tensors) {
  // With the widest dtypes first, every tensor is aligned for a reader that maps the file.
  std::vector<std::pair<std::string, Tensor>> ordered(tensors.begin(), tensors.end());
  std::ranges::stable_sort(ordered, {},
                           [](const auto& named) { return -size_of(named.second.dtype()); });

  json fields = {{kMetadata, {{"format", "pt"}}}};
  int64_t position = 0;
  for (const auto& [name, x] : ordered) {
    check(name != kMetadata, "save_safetensors: the format reserves the name {}", name);
    fields[name] = {{"dtype", kDTypeNames.at(static_cast<size_t>(x.dtype()))},
                    {"shape", std::vector(x.shape().begin(), x.shape().end())},
                    {"data_offsets", {position, position + x.bytes()}}};
    position += x.bytes();
  }
  std::string header = fields.dump();
  header.resize(round_up(std::ssize(header), 8), ' ');

  write_atomically(path, [&](const Path& temporary) {
    File file(temporary, "wb");
    const uint64_t length = header.size();
    file.write(&length, kLengthBytes);
    file.write(header.data(), std::ssize(header));
    for (const auto& [name, x] : ordered) {
      const Tensor host = x.on_host();
      file.write(host.address(), host.bytes());
    }
    file.sync();
  });
}

}  // namespace wick
