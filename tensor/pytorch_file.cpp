#include "tensor/pytorch_file.h"

#include <algorithm>
#include <optional>

#include "tensor/pickle.h"
#include "tensor/zip.h"

namespace wick {
namespace {

using pickle::Kind;
using pickle::Value;

// Views cost a file nothing, so a small one could describe more than any memory holds.
constexpr int64_t kMostRepeats = 100;

constexpr std::string_view kTensor = "torch._utils._rebuild_tensor_v2";
constexpr std::string_view kParameter = "torch._utils._rebuild_parameter";
constexpr std::string_view kParameterWithState = "torch._utils._rebuild_parameter_with_state";

struct StorageType {
  std::string_view name;
  std::optional<DType> dtype;  // none if it is known only so that its tensor can be named
};

constexpr std::array<StorageType, 12> kStorageTypes = {{{"torch.BoolStorage", DType::boolean},
                                                        {"torch.ByteStorage", DType::u8},
                                                        {"torch.CharStorage", DType::i8},
                                                        {"torch.IntStorage", DType::i32},
                                                        {"torch.LongStorage", DType::i64},
                                                        {"torch.HalfStorage", DType::f16},
                                                        {"torch.BFloat16Storage", DType::bf16},
                                                        {"torch.FloatStorage", DType::f32},
                                                        {"torch.ShortStorage"},
                                                        {"torch.DoubleStorage"},
                                                        {"torch.ComplexFloatStorage"},
                                                        {"torch.ComplexDoubleStorage"}}};

/// The entries of the archive, which all lie in one folder of any name.
class Archive {
 public:
  explicit Archive(File& file) : file_(file) {
    for (const ZipEntry& entry : read_zip_directory(file)) {
      const std::string name = entry.name.substr(entry.name.find('/') + 1);
      check(entries_.emplace(name, entry).second, "it has two entries named '{:.200}'", name);
    }
  }

  bool has(const std::string& name) const { return entries_.contains(name); }

  const ZipEntry& entry(const std::string& name) const {
    check(has(name), "it lacks the entry '{:.200}'", name);
    const ZipEntry& found = entries_.at(name);
    check(found.is_plain,
          "its entry '{:.200}' is compressed or encrypted, which torch.save never does", name);
    return found;
  }

  std::string read(const std::string& name) const {
    const ZipEntry& found = entry(name);
    check(found.bytes <= pickle::kMostBytes,
          "its entry '{:.200}' has {} bytes, and the limit is {}", name, found.bytes,
          pickle::kMostBytes);
    std::string content(found.bytes, '\0');
    file_.read(found.position, content.data(), found.bytes);
    return content;
  }

 private:
  File& file_;
  std::map<std::string, ZipEntry> entries_;
};

bool is_call(const Value& value, std::string_view function) {
  return value.kind == Kind::call && value.text == function;
}

bool is_parameter(const Value& value) {
  return is_call(value, kParameter) || is_call(value, kParameterWithState);
}

bool is_tensor(const Value& value) { return is_call(value, kTensor) || is_parameter(value); }

std::string_view describe(const Value& value) {
  switch (value.kind) {
    case Kind::none: return "None";
    case Kind::boolean: return "a bool";
    case Kind::integer:
    case Kind::real: return "a number";
    case Kind::text: return "a string";
    case Kind::tuple: return "a tuple";
    case Kind::list: return "a list";
    case Kind::dict: return "a dict";
    default: return is_tensor(value) ? "a tensor" : "an object";
  }
}

/// Says what a training checkpoint holds beside the tensors, or in their place.
void check_is_dict_of_tensors(const Value& root) {
  check(root.kind == Kind::dict, "it holds {}, not a dict of tensors such as a state_dict()",
        describe(root));
  constexpr int kMostNamed = 8;
  std::string others;
  int count = 0;
  for (size_t i = 0; i < root.items.size(); i += 2) {
    const Value& key = *root.items[i];
    const Value& value = *root.items[i + 1];
    check(key.kind == Kind::text, "its dict has {} where a name belongs", describe(key));
    if (is_tensor(value) || ++count > kMostNamed) continue;
    others += fmt::format("{}'{:.200}' ({})", count > 1 ? ", " : "", key.text, describe(value));
  }
  check(count == 0, "it holds {}{} where tensors belong: save the model's state_dict() alone",
        others, count > kMostNamed ? " and more" : "");
}

const Value& as(Kind kind, const Value& value) {
  check(value.kind == kind, "its description has {} in the wrong place", describe(value));
  return value;  // NOLINT(bugprone-return-const-ref-from-parameter): the pickle owns it
}

const Value& item(const Value& tuple, size_t index) {
  check(index < as(Kind::tuple, tuple).items.size(), "its description is incomplete");
  return *tuple.items[index];
}

int64_t read_count(const Value& value) {
  const int64_t count = as(Kind::integer, value).integer;
  check(count >= 0, "it has a negative size, stride or offset");
  return count;
}

Shape read_counts(const Value& tuple) {
  Shape counts;
  for (const Value* value : as(Kind::tuple, tuple).items) counts.push_back(read_count(*value));
  return counts;
}

DType read_dtype(const Value& storage_type) {
  const std::string_view name = as(Kind::global, storage_type).text;
  const auto* type = std::ranges::find(kStorageTypes, name, &StorageType::name);
  check(type != kStorageTypes.end() && type->dtype.has_value(),
        "it is in a {}, and wick reads float32, bfloat16, float16, int64, int32, int8, uint8 and "
        "bool",
        name);
  return *type->dtype;
}

class TensorReader {
 public:
  TensorReader(std::shared_ptr<File> file, const Archive& archive)
      : file_(std::move(file)), archive_(archive) {}

  StoredTensor read(const Value& saved) {
    // A parameter's arguments: the tensor, and what matters only to training.
    const Value& call = is_parameter(saved) ? item(*saved.items[0], 0) : saved;
    check(is_call(call, kTensor), "it is a parameter that holds {}", describe(call));

    // A tensor's: storage, offset, shape, strides, requires_grad, hooks, and sometimes flags.
    const Value& arguments = *call.items[0];
    check(arguments.items.size() <= 6 || item(arguments, 6).items.empty(),
          "it is a view that negates or conjugates its elements: clone it before saving");
    const int64_t offset = read_count(item(arguments, 1));
    const Shape shape = read_counts(item(arguments, 2));
    const Shape strides = read_counts(item(arguments, 3));

    // A storage's id: "storage", type, key, the device that it was on, and its elements.
    const Value& id = *as(Kind::persistent, item(arguments, 0)).items[0];
    const DType dtype = read_dtype(item(id, 1));
    const ZipEntry& entry =
        archive_.entry(fmt::format("data/{}", as(Kind::text, item(id, 2)).text));
    const int64_t stored = read_count(item(id, 4));
    check(entry.bytes % size_of(dtype) == 0 && entry.bytes / size_of(dtype) == stored,
          "its storage is {} [{}], but has {} bytes", dtype, stored, entry.bytes);
    check(view_fits(shape, strides, offset, stored),
          "the shape {} with strides {} from offset {} leaves its storage's {} elements", shape,
          strides, offset, stored);

    if (shape.numel() == 0) return {file_, entry.position, dtype, shape, contiguous_strides(shape)};
    check(dtypes_.emplace(entry.position, dtype).first->second == dtype,
          "it shares its storage with a tensor of another dtype");
    return {file_, entry.position + offset * size_of(dtype), dtype, shape, strides};
  }

 private:
  std::shared_ptr<File> file_;
  const Archive& archive_;
  std::map<int64_t, DType> dtypes_;  // of the storage at each position
};

}  // namespace

StoredTensors open_pytorch_file(const std::shared_ptr<File>& file) {
  const Archive archive(*file);
  check(archive.has("data.pkl"), "it is a zip archive, but not one that torch.save wrote");
  check(!archive.has("byteorder") || archive.read("byteorder") == "little",
        "it is big-endian, and wick reads only little-endian files");

  std::vector<std::string_view> globals = {kTensor, kParameter, kParameterWithState};
  for (const StorageType& type : kStorageTypes) globals.push_back(type.name);
  const std::string bytes = archive.read("data.pkl");
  const pickle::Parsed parsed = pickle::parse(bytes, globals);
  check_is_dict_of_tensors(*parsed.root);

  TensorReader reader(file, archive);
  StoredTensors tensors;
  int64_t room = kMostRepeats * file->size();
  for (size_t i = 0; i < parsed.root->items.size(); i += 2) {
    const std::string name(parsed.root->items[i]->text);
    check(!tensors.contains(name), "it has two tensors named '{:.200}'", name);
    try {
      tensors[name] = reader.read(*parsed.root->items[i + 1]);
    } catch (const Error& error) {
      fail("tensor '{:.200}': {}", name, error.what());
    }
    room -= tensors[name].shape.numel() * size_of(tensors[name].dtype);
    check(room >= 0, "with '{:.200}', its tensors are views of over {} times the file's size", name,
          kMostRepeats);
  }
  return tensors;
}

}  // namespace wick
