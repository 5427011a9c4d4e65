"""PyTorch's side of the benchmark that prunes one layer of ChatGLM3. See protocol.py.

prune_peer.py FOLDER LAYER AMOUNT THREADS ZEROS
"""

import sys
import time
from pathlib import Path

import torch
from protocol import resident_bytes, serve
from shards import open_tensor
from torch.nn.utils import prune

LINEARS = (
    "self_attention.query_key_value",
    "self_attention.dense",
    "mlp.dense_h_to_4h",
    "mlp.dense_4h_to_h",
)


def load_linear(folder: Path, name: str) -> torch.nn.Module:
    linear = torch.nn.Module()
    linear.weight = torch.nn.Parameter(torch.tensor(open_tensor(folder, f"{name}.weight")[:]))
    return linear


def main() -> None:
    folder, layer, amount, threads, expected_zeros = sys.argv[1:]
    torch.set_num_threads(int(threads))
    idle = resident_bytes()

    def prune_once() -> float:
        # Read anew each time, since a spare copy would count as PyTorch's memory.
        prefix = f"transformer.encoder.layers.{layer}."
        linears = [load_linear(Path(folder), prefix + name) for name in LINEARS]
        start = time.perf_counter()
        prune.global_unstructured(
            [(linear, "weight") for linear in linears], prune.L1Unstructured, amount=float(amount)
        )
        for linear in linears:
            prune.remove(linear, "weight")
        seconds = time.perf_counter() - start
        zeros = sum(int((linear.weight == 0).count_nonzero()) for linear in linears)
        if zeros != int(expected_zeros):
            sys.exit(f"PyTorch leaves {zeros} zeros, and wick {expected_zeros}")
        return seconds

    # One time takes too long for a warm-up to matter, so each time is checked instead.
    serve(torch.__version__, lambda count: sum(prune_once() for _ in range(count)), idle)


if __name__ == "__main__":
    main()
