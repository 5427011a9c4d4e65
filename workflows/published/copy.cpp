#include "workflows/published/copy.h"

#include <set>

#include "nn/packing.h"
#include "nn/quant/quantized_linear.h"
#include "nn/state.h"
#include "tensor/checkpoint_writers.h"
#include "workflows/json_fields.h"
#include "workflows/model_folder.h"
#include "workflows/published/load.h"

namespace wick::published {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr const char* kRecordFile = "wick.json";

// With fewer zeros, the bitmap takes back much of what they save.
constexpr double kSparseFrom = 0.2;

bool is_plain(const std::string& name, DType dtype) {
  return is_floating(dtype) && (name.ends_with(".weight") || name.ends_with(".bias"));
}

bool can_keep_files(const Origin& origin) {
  const Checkpoint& checkpoint = origin.weights.checkpoint();
  const auto is_the_folders_own = [&](const Path& file) {
    const std::string name = file.filename();
    return file == origin.folder / name &&
           (name == "model.safetensors" || name == "pytorch_model.bin" ||
            name == "model.safetensors.index.json" || name == "pytorch_model.bin.index.json");
  };
  return std::ranges::any_of(checkpoint.files, is_the_folders_own) &&
         std::ranges::all_of(checkpoint.tensors, [&](const auto& named) {
           return origin.weights.is_unused(named.first) ||
                  is_plain(named.first, named.second.dtype);
         });
}

NamedTensors tensors_of(const std::string& name, const nn::Child& layer) {
  check(layer.as<nn::quant::QuantizedLinear>() == nullptr,
        "{} has int8 inputs, and a published model can only be saved with narrow weights", name);
  const NoGrad no_grad;
  return nn::apply_masks(layer.module->state_dict());
}

void patch_files(const Weights& weights, const Path& into, const Change& change) {
  CheckpointCopy copy(weights.checkpoint(), into);
  change([&](const std::string& layer, nn::Child& child) {
    for (const auto& [name, x] : weights.as_stored(layer, tensors_of(layer, child)))
      copy.overwrite(name, x);
  });
  copy.finish();
}

NamedTensors sparse_if_smaller(NamedTensors tensors) {
  const auto weight = tensors.find("weight");
  if (weight == tensors.end() || tensors.contains("weight_zero_point") ||
      nn::count_parameters(weight->second).sparsity() < kSparseFrom)
    return tensors;
  tensors.merge(nn::to_sparse_tensors("weight", weight->second));
  tensors.erase(weight);
  return tensors;
}

/// Returns whether all tensors are plain.
bool write_new_shards(const Weights& weights, const Path& into, Form form, const Change& change) {
  ShardWriter shards(into);
  Names left = weights.layers();
  bool all_plain = true;
  const auto write = [&](const std::string& layer, const NamedTensors& tensors) {
    for (const auto& [name, x] : weights.as_stored(
             layer, form == Form::dense ? nn::without_sparse_tensors(tensors) : tensors)) {
      all_plain &= is_plain(name, x.dtype());
      shards.add(name, x);
    }
  };
  change([&](const std::string& layer, nn::Child& child) {
    const bool may_be_sparse = form == Form::sparse && child.as<nn::LinearLayer>() != nullptr;
    const NamedTensors tensors = tensors_of(layer, child);
    write(layer, may_be_sparse ? sparse_if_smaller(tensors) : tensors);
    std::erase(left, layer);
  });
  for (const std::string& layer : left) write(layer, weights.read(layer));
  for (const auto& [name, stored] : weights.checkpoint().tensors) {
    if (weights.is_unused(name) && !weights.is_tied_head(name)) shards.add(name, stored.map());
  }
  shards.finish();
  return all_plain;
}

bool goes_with_old_weights(const Path& file) {
  const std::set<Path> weights = {".safetensors", ".bin",  ".pt",      ".pth",    ".ckpt", ".h5",
                                  ".ot",          ".onnx", ".msgpack", ".tflite", ".gguf"};
  return weights.contains(file.extension()) || file.string().ends_with(".index.json") ||
         file.filename() == kRecordFile ||
         std::ranges::count(files_of_a_run(file.parent_path()), file) > 0;
}

/// The files that a copy takes over as they are, such as the tokenizer's and the licence.
std::vector<Path> other_files(const Origin& origin) {
  // Hugging Face's cache has links to one folder of blobs. A link to anywhere else could put a
  // private file into a copy that is then published.
  std::set<Path> homes = {fs::canonical(origin.folder),
                          fs::canonical(origin.folder / kConfigFile).parent_path()};
  for (const Path& file : origin.weights.checkpoint().files) {
    if (fs::equivalent(fs::absolute(file).parent_path(), origin.folder))
      homes.insert(fs::canonical(file).parent_path());
  }
  std::vector<Path> files;
  for (const Path& file : fs::directory_iterator(origin.folder)) {
    if (!fs::is_regular_file(file) || goes_with_old_weights(file) || file.filename() == kConfigFile)
      continue;
    check(homes.contains(fs::canonical(file).parent_path()),
          "will not copy {}: it is a link to {}, which lies apart from the model. Remove it, or "
          "put the file itself there",
          file.string(), fs::canonical(file).string());
    files.push_back(file);
  }
  return files;
}

Names list_in_record(const Path& folder, const std::string& key) {
  if (!fs::exists(folder / kRecordFile)) return {};
  return json::read(folder / kRecordFile, [&](const json::Json& record) {
    check_format(json::field<int64_t>(record, "wick_format"));
    return json::field<Names>(record, key);
  });
}

}  // namespace

void write_copy(const Model& model, const Path& into, Form form, const Change& change) {
  const Origin& origin = *model.origin;
  const std::vector<Path> others = other_files(origin);
  fs::create_directory(into);
  bool all_plain = true;
  if (form == Form::dense && can_keep_files(origin)) {
    patch_files(origin.weights, into, change);
  } else {
    all_plain = write_new_shards(origin.weights, into, form, change);
  }

  for (const Path& file : others)
    fs::copy_file(file, into / file.filename(), fs::copy_options::skip_existing);
  // This comes last, so that no program takes what a killed run leaves for a model.
  write_file(into / kConfigFile, config_for_copy(origin.folder, !all_plain));
}

void write_record(const Model& model, const Path& folder) {
  std::set<std::string> files = {kRecordFile};
  for (const Path& file : fs::directory_iterator(folder)) files.insert(file.filename());
  write_file(folder / kRecordFile, json::text_of({{"wick_format", kFormat},
                                                  {"files", files},
                                                  {"trained_on", model.config.trained_on}}));
}

std::vector<Path> recorded_files(const Path& folder) {
  std::vector<Path> files;
  for (const std::string& name : list_in_record(folder, "files")) files.push_back(folder / name);
  return files;
}

std::vector<std::string> trained_on(const Path& folder) {
  return list_in_record(folder, "trained_on");
}

std::vector<std::pair<std::string, nn::Child*>> layers_with_tensors(nn::Module& network) {
  auto layers = network.named_modules();
  std::erase_if(layers, [](const auto& named) {
    nn::Module& module = *named.second->module;
    return !module.named_modules().empty() || module.state_dict().empty();
  });
  return layers;
}

}  // namespace wick::published
