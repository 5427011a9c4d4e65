"""Writes PyTorch's scales and pruning masks to tests/fixtures. The tests need only those files.

python tests/pytorch/make_compression_fixtures.py
"""

import torch
from make_fixtures import FIXTURES, prefixed
from safetensors.torch import save_file
from torch import nn
from torch.ao.quantization import (
    HistogramObserver,
    MovingAverageMinMaxObserver,
    MovingAveragePerChannelMinMaxObserver,
)
from torch.nn.utils import prune


def observe(batches):
    """The scales and zero points of each observer after each batch."""
    out = {"batches": batches}
    all_observers = {
        "average": MovingAverageMinMaxObserver(),
        "average_per_channel": MovingAveragePerChannelMinMaxObserver(
            dtype=torch.qint8, qscheme=torch.per_channel_symmetric
        ),
        "histogram": HistogramObserver(),
        "histogram_reduced": HistogramObserver(quant_min=0, quant_max=127),
        "histogram_symmetric": HistogramObserver(
            dtype=torch.qint8, qscheme=torch.per_tensor_symmetric
        ),
    }
    for name, observer in all_observers.items():
        steps = []
        for batch in batches:
            observer(batch)
            steps.append(observer.calculate_qparams())
        scales, zero_points = zip(*steps, strict=True)
        out[f"{name}.scale"] = torch.stack(scales)
        out[f"{name}.zero_point"] = torch.stack(zero_points)
    counts = all_observers["histogram"].histogram
    return out | {"counts": counts, "total": counts.sum()}


def observers():
    spread = torch.tensor([1, 1.5, 0.5, 2]).reshape(4, 1, 1)
    data = {
        "growing": torch.randn(4, 3, 500) * spread + 0.3,
        "rectified": (torch.randn(4, 3, 200) * spread).relu() ** 2,
        "constant_first": torch.cat([torch.full((1, 3, 50), 0.7), torch.randn(2, 3, 50)]),
    }
    out = {}
    for name, batches in data.items():
        out |= prefixed(name, observe(batches))
    return out


def two_of_four(weight):
    groups = weight.movedim(1, -1).unflatten(-1, (-1, 4)).abs()
    mask = torch.zeros_like(groups).scatter(-1, groups.topk(2).indices, 1)
    return mask.flatten(-2).movedim(-1, 1)


def pruning():
    model = nn.Sequential(nn.Linear(12, 10, bias=False), nn.Conv2d(8, 7, (2, 3), bias=False))
    out = prefixed("dense", model.state_dict())
    out |= prefixed(
        "two_of_four", {f"{name}_mask": two_of_four(x) for name, x in model.state_dict().items()}
    )

    def step(name, layers, method, **options):
        for layer in layers:
            method(layer, "weight", **options)
        out.update(prefixed(name, {key: x.bool() for key, x in model.named_buffers()}))

    def together(layers, name, amount):
        weights = [(layer, name) for layer in layers]
        prune.global_unstructured(weights, prune.L1Unstructured, amount=amount)

    step("rows", model, prune.ln_structured, amount=0.25, n=2, dim=0)
    step("share", model, prune.l1_unstructured, amount=0.3)
    step("columns", model, prune.ln_structured, amount=2, n=1, dim=1)
    step("count", model[1:], prune.l1_unstructured, amount=5)
    step("largest", model, prune.ln_structured, amount=0.4, n=torch.inf, dim=-1)
    step("global", [model], together, amount=17)
    step("rows_again", model, prune.ln_structured, amount=0.5, n=2, dim=0)
    return out


if __name__ == "__main__":
    for make in [observers, pruning]:
        torch.manual_seed(0)
        save_file(make(), FIXTURES / f"{make.__name__}.safetensors")
