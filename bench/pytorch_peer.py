"""PyTorch's side of a benchmark, set up as fast as it goes. The bench program starts it."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import torch
from models import MLP, LiteTransformer
from protocol import resident_bytes, serve
from safetensors.torch import load_file

Tensors = dict[str, torch.Tensor]
Work = Callable[[], object]


@dataclass
class Setup:
    shared: Tensors
    mode: str
    device: str
    bf16: bool

    def autocast(self) -> torch.autocast:
        return torch.autocast(
            self.device, torch.bfloat16, enabled=self.bf16, cache_enabled=self.mode != "graph"
        )

    def check(self, result: torch.Tensor) -> None:
        expected = self.shared["expected"].float()
        error = ((result - expected).abs().max() / expected.abs().max()).item()
        if not error < (3e-2 if self.bf16 else 1e-4):
            sys.exit(f"PyTorch and wick differ by {error:.1e} of the largest value")

    def weights(self) -> Tensors:
        prefix = "model."
        names = [name for name in self.shared if name.startswith(prefix)]
        return {name.removeprefix(prefix): self.shared.pop(name) for name in names}


def as_graph(step: Callable[..., None]) -> Callable[..., None]:
    """Records the whole step as a CUDA graph, once for each shape of its arguments."""
    graphs: dict[torch.Size, tuple[torch.cuda.CUDAGraph, list[torch.Tensor]]] = {}

    def replay(*arguments: torch.Tensor) -> None:
        if arguments[0].shape not in graphs:
            fixed = [argument.clone() for argument in arguments]
            side = torch.cuda.Stream()
            side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):
                for _ in range(3):
                    step(*fixed)
            torch.cuda.current_stream().wait_stream(side)
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                step(*fixed)
            graphs[arguments[0].shape] = graph, fixed
        graph, fixed = graphs[arguments[0].shape]
        for place, argument in zip(fixed, arguments, strict=True):
            place.copy_(argument)
        graph.replay()

    return replay


def training_step(model: torch.nn.Module, setup: Setup) -> Callable[..., None]:
    """A function of the labels and then the model's arguments."""
    optimizer = torch.optim.AdamW(model.parameters(), fused=True, capturable=setup.mode == "graph")

    def loss_of(labels: torch.Tensor, *inputs: torch.Tensor) -> torch.Tensor:
        with setup.autocast():
            return torch.nn.functional.cross_entropy(model(*inputs), labels)

    compiles = setup.mode == "graph" or setup.mode.endswith("compiled")
    changes_shape = "lengths" in setup.shared
    forward = torch.compile(loss_of, dynamic=changes_shape) if compiles else loss_of

    def step(labels: torch.Tensor, *inputs: torch.Tensor) -> None:
        forward(labels, *inputs).backward()
        optimizer.step()
        optimizer.zero_grad()

    return as_graph(step) if setup.mode == "graph" else step


def mnist(setup: Setup) -> Work:
    model = MLP().to(setup.device)
    model.load_state_dict(setup.weights())
    inputs, labels = setup.shared["inputs"], setup.shared["labels"]
    with torch.no_grad():
        setup.check(model(inputs))
    step = training_step(model, setup)

    def epoch() -> None:
        for rows in torch.randperm(len(labels), device=labels.device).split(64):
            step(labels.index_select(0, rows), inputs.index_select(0, rows))

    return epoch


def lite_transformer(setup: Setup) -> LiteTransformer:
    weights = setup.weights()
    model = LiteTransformer(width=weights["norm.weight"].numel())
    model.to(setup.device)
    model.load_state_dict(weights)
    return model


def checked_step(model: torch.nn.Module, setup: Setup) -> Work:
    with torch.no_grad(), setup.autocast():
        setup.check(model(setup.shared["inputs"]))
    step = training_step(model, setup)
    return lambda: step(setup.shared["labels"], setup.shared["inputs"])


def transformer(setup: Setup) -> Work:
    return checked_step(lite_transformer(setup), setup)


def gpt2(setup: Setup) -> Work:
    model = LiteTransformer(
        vocab_size=50_257,
        width=768,
        layers=12,
        heads=12,
        classes=0,
        max_length=1024,
        ffn_factor=4,
        approximate="tanh",
    ).to(setup.device)
    model.load_state_dict(setup.weights())
    # One row of logits for each label.
    return checked_step(torch.nn.Sequential(model, torch.nn.Flatten(0, 1)), setup)


def reviews(setup: Setup) -> Work:
    model = lite_transformer(setup)
    lengths = setup.shared["lengths"]
    texts = setup.shared["inputs"].split(lengths.tolist())

    def padded(rows: torch.Tensor) -> list[torch.Tensor]:
        """The ids, and a mask if any of them is padding."""
        ids = torch.nn.utils.rnn.pad_sequence([texts[row] for row in rows], batch_first=True)
        mask = torch.arange(ids.size(1), device=ids.device) < lengths[rows, None]
        return [ids] if mask.all() else [ids, mask]

    in_order = torch.arange(len(texts), device=setup.device)
    with torch.no_grad(), setup.autocast():
        setup.check(torch.cat([model(*padded(rows)) for rows in in_order.split(16)]))
    order = lengths.argsort() if setup.mode.startswith("bucketed") else in_order
    batches = [[setup.shared["labels"][rows], *padded(rows)] for rows in order.split(16)]
    step = training_step(model, setup)

    def all_batches() -> None:
        for batch in batches:
            step(*batch)

    return all_batches


def matmul(setup: Setup) -> Work:
    a, b = setup.shared["a"], setup.shared["b"]
    out = a @ b
    setup.check(out)
    return lambda: torch.mm(a, b, out=out)


def main() -> None:
    name, file, mode, dtype, device, threads = sys.argv[1:]
    torch.set_num_threads(int(threads))
    torch.optim.AdamW([torch.zeros(1)])  # the first one imports much more of PyTorch
    idle = resident_bytes()
    # The copies are in PyTorch's own, aligned memory instead of the mapped file.
    shared = {key: value.to(device, copy=True) for key, value in load_file(file).items()}
    cases = {
        "mnist": mnist,
        "transformer": transformer,
        "sizes": transformer,
        "gpt2": gpt2,
        "reviews": reviews,
        "matmul": matmul,
    }
    work = cases[name](Setup(shared, mode, device, dtype == "bf16"))

    def seconds(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            work()
        if device == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter() - start

    seconds(2)
    gpu_peak = torch.cuda.max_memory_allocated if device == "cuda" else None
    serve(torch.__version__, seconds, idle, gpu_peak)


if __name__ == "__main__":
    main()
