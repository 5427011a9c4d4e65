"""The peers' side of the inference benchmark. It answers as pytorch_peer.py does."""

import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import torch
from models import MLP
from safetensors.torch import load_file
from torch.ao import quantization

Call = Callable[[], object]


def in_int8(model: MLP, examples: torch.Tensor) -> torch.nn.Module:
    hidden = [layer for linear in model.linears[:-1] for layer in (linear, torch.nn.ReLU())]
    layers = torch.nn.Sequential(
        quantization.QuantStub(), *hidden, model.linears[-1], quantization.DeQuantStub()
    ).eval()
    pairs = [[str(i), str(i + 1)] for i in range(1, len(hidden), 2)]
    fused = quantization.fuse_modules(layers, pairs)
    fused.qconfig = quantization.get_default_qconfig(torch.backends.quantized.engine)
    prepared = quantization.prepare(fused)
    prepared(examples)
    converted: torch.nn.Module = quantization.convert(prepared)
    return converted


def pytorch(folder: Path, x: torch.Tensor, int8: bool) -> Call:
    model = MLP()
    model.load_state_dict(load_file(folder / "f32/model.safetensors"))
    # Tracing takes Python out from between the layers.
    traced = torch.jit.freeze(torch.jit.trace(in_int8(model, x) if int8 else model.eval(), x))
    return lambda: traced(x)


def onnx_runtime(folder: Path, x: torch.Tensor, mode: str, threads: int) -> tuple[Call, str]:
    import onnx
    import onnxruntime

    model = onnx.load(folder / ("int8.onnx" if mode.endswith("int8") else "f32.onnx"))
    if mode.endswith("call"):  # what a call from Python costs with next to nothing to compute
        del model.graph.node[:], model.graph.initializer[:]
        model.graph.node.append(onnx.helper.make_node("Identity", ["input"], ["logits"]))
        model.graph.output[0].type.CopyFrom(model.graph.input[0].type)
        x = x[:1]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    feed = {"input": x.numpy()}
    return lambda: session.run(None, feed)[0], onnxruntime.__version__


def main() -> None:
    folder, mode, threads = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    warnings.simplefilter("ignore")  # PyTorch calls its eager quantization deprecated
    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    batch = load_file(folder / "batch")
    x, expected = batch["input"].clone(), batch["expected"]
    if mode.startswith("PyTorch"):
        call, version = pytorch(folder, x, mode.endswith("int8")), str(torch.__version__)
    else:
        call, version = onnx_runtime(folder, x, mode, threads)

    for _ in range(10):
        result = torch.as_tensor(call())
    if not mode.endswith("call"):
        error = ((result - expected).abs().mean() / expected.abs().mean()).item()
        if not error < (0.1 if mode.endswith("int8") else 1e-4):
            sys.exit(f"{mode} and wick differ by {error:.1e}")

    print(version, flush=True)
    for line in sys.stdin:
        start = time.perf_counter()
        for _ in range(int(line)):
            call()
        print((time.perf_counter() - start) / int(line), flush=True)


if __name__ == "__main__":
    main()
