#include "bench/inference.h"

#include <list>

#include "bench/turns.h"
#include "nn/nn.h"
#include "nn/prune/prune.h"
#include "nn/prune/sparse_linear.h"
#include "report/stopwatch.h"
#include "tensor/safetensors.h"
#include "workflows/calibrate.h"
#include "workflows/fit.h"
#include "workflows/model_folder.h"
#include "workflows/onnx.h"

namespace wick::bench {
namespace {

Runner runner_for(const std::string& name, nn::Module& network, const Inputs& batch, int repeats,
                  DType dtype = DType::f32) {
  return {"wick " + name, [=, &network] {
            const NoGrad no_grad;
            const Autocast autocast(dtype);
            const report::Stopwatch stopwatch;
            for (int i = 0; i < repeats; ++i) network(batch);
            synchronize(network.device());
            return stopwatch.seconds() / repeats;
          }};
}

void print_plain_times(std::vector<Runner>& runners, int turns) {
  take_turns(runners, turns);
  print_times(runners, {}, [](const Runner&) { return report::Table::Row(); });
}

void time_mlp(Device device, const std::vector<Python>& pythons, int turns) {
  const Handover folder;
  Task task = start_task(nn::MLPOptions(), {});
  fit(*task.model.network, task.train, {}, {.epochs = 1, .quiet = true});
  save_model(task.model, folder.path / "f32");
  const Model int8 = load_model(folder.path / "f32");
  quantize(*int8.network, task.train);
  const Model sparse = load_model(folder.path / "f32");
  nn::prune::global_l1(*sparse.network, 0.9);
  nn::prune::to_sparse(*sparse.network);
  write_file(folder.path / "f32.onnx", to_onnx(task.model));
  write_file(folder.path / "int8.onnx", to_onnx(int8));
  for (const Model* model : {&std::as_const(task.model), &int8, &sparse})
    model->network->to(device);

  for (const int size : {1, 64, 1000}) {
    fmt::print("\ninference: the 784-100-100-10 MLP on a batch of {}\n", size);
    const Tensor batch = flatten(std::get<Tensor>(task.validation.sample(size).inputs), 1);
    save_safetensors(folder.path / "batch",
                     {{"input", batch}, {"expected", logits_of(*task.model.network, batch)}});
    const int repeats = 200'000 / (size + 20);
    std::vector<Runner> runners = {
        runner_for("int8", *int8.network, to(batch, device), repeats),
        runner_for("f32", *task.model.network, to(batch, device), repeats),
        runner_for("90% sparse", *sparse.network, to(batch, device), repeats)};
    std::list<Peer> peers;
    for (const Python& python : pythons) {
      std::vector<std::string> modes = {"PyTorch f32", "PyTorch int8"};
      if (can_import(python.program, "onnxruntime"))
        modes.insert(modes.end(),
                     {"ONNX Runtime f32", "ONNX Runtime int8", "ONNX Runtime, only its call"});
      for (const std::string& mode : modes) {
        Peer& peer = peers.emplace_back(
            python, "inference_peer.py",
            std::vector<std::string>{folder.path, mode, std::to_string(thread_count())});
        runners.push_back({fmt::format("{} ({}, {})", mode, peer.wait_until_ready(), python.name),
                           [&peer, repeats] { return peer.time(repeats); }});
      }
    }
    print_plain_times(runners, turns);
  }
}

void time_transformer(Device device, int turns) {
  fmt::print("\ninference: the Tiny Transformer, 256 wide, on 8 x 256 tokens\n");
  const Tensor ids = to(rand({8, 256}) * 10'000, DType::i64);
  nn::LiteTransformer in_f32;
  nn::LiteTransformer in_int8;
  quantize(in_int8, {ids, zeros({8}, {DType::i64})});
  in_f32.to(device);
  in_int8.to(device);
  std::vector<Runner> runners = {
      runner_for("int8", in_int8, to(ids, device), 5),
      runner_for("int8, with attention in bf16", in_int8, to(ids, device), 5, DType::bf16),
      runner_for("f32", in_f32, to(ids, device), 5)};
  print_plain_times(runners, turns);
}

}  // namespace

void time_inference(Device device, const std::vector<Python>& pythons, int turns) {
  time_mlp(device, device == Device::cpu ? pythons : std::vector<Python>(), turns);
  time_transformer(device, turns);
}

}  // namespace wick::bench
