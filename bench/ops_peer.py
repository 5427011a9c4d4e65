"""PyTorch's side of `bench ops`.

A line "LAYOUT BACKWARDS EXPRESSION" from ops.cpp chooses the work, and a number has it timed.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from safetensors.torch import load_file

Tensors = dict[str, torch.Tensor]


def attention(qkv: torch.Tensor, heads: int) -> torch.Tensor:
    q, k, v = qkv.unflatten(-1, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    return F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2)


def rotary(x: torch.Tensor, positions: torch.Tensor, turned: int) -> torch.Tensor:
    angles = positions[:, None] * 1e4 ** (torch.arange(0, turned, 2, device=x.device) / -turned)
    even, odd, cos, sin = x[:, :turned:2], x[:, 1:turned:2], angles.cos(), angles.sin()
    pairs = torch.stack([even * cos - odd * sin, even * sin + odd * cos], -1)
    return torch.cat([pairs.flatten(1), x[:, turned:]], 1)


def load_inputs(file: Path, device: str) -> Tensors:
    inputs = {name: x.to(device, copy=True) for name, x in load_file(file).items()}
    if file.name == "strided":
        for name in ["x", "y", "mask", "picks", "images", "qkv"]:
            inputs[name] = inputs[name].mT.contiguous().mT
    return inputs


def prepare(expression: str, inputs: Tensors, backwards: bool, sample: Path) -> Callable[[], Any]:
    own = {
        k: x.detach().requires_grad_(backwards and x.is_floating_point()) for k, x in inputs.items()
    }
    names = {"torch": torch, "F": F, "attention": attention, "rotary": rotary}
    forward: Callable[[], torch.Tensor] = eval(f"lambda: {expression}", names | own)
    out = forward()
    if "dropout" not in expression:  # whose random numbers differ
        expected = load_file(sample)["sample"]
        got = out.detach().flatten()[:: 1 + out.numel() // 1000].float().cpu()
        if not (got - expected).abs().max() <= 1e-3 * expected.abs().max():
            sys.exit(f"PyTorch and wick differ in {expression}")
    if not backwards:
        return forward
    leaves = [x for k, x in own.items() if x.requires_grad and k in forward.__code__.co_names]
    grad = torch.ones(out.shape, dtype=out.dtype, device=out.device)

    def with_gradients() -> None:
        forward().backward(grad)
        for leaf in leaves:
            leaf.grad = None

    return with_gradients


def main() -> None:
    folder, device = Path(sys.argv[1]), sys.argv[2]
    torch.set_num_threads(int(sys.argv[3]))
    torch.backends.cudnn.allow_tf32 = False
    layouts = {file.name: load_inputs(file, device) for file in folder.iterdir()}
    print(torch.__version__, flush=True)
    for line in sys.stdin:
        if not line[0].isdigit():
            layout, backwards, expression = line.split(maxsplit=2)
            work = prepare(expression, layouts[layout], backwards == "1", folder / "sample")
            print("ready", flush=True)
            continue
        start = time.perf_counter()
        for _ in range(int(line)):
            work()
        if device == "cuda":
            torch.cuda.synchronize()
        print((time.perf_counter() - start) / int(line), flush=True)


if __name__ == "__main__":
    main()
