"""Writes files of torch.save to tests/fixtures/pytorch. The tests need only those files.

python tests/pytorch/make_checkpoint_fixtures.py
"""

import io
import zipfile
from unittest import mock

import torch
from make_fixtures import FIXTURES
from safetensors.torch import save_file
from torch import nn

FOLDER = FIXTURES / "pytorch"


def saved(value, **options):
    buffer = io.BytesIO()
    torch.save(value, buffer, **options)
    return buffer.getvalue()


def rezipped(content, compression=zipfile.ZIP_STORED):
    """As another program packs it: no alignment, and the checksums before the entries."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), old.read(name), compression)
    return buffer.getvalue()


def state_dict(model):
    """A real one, with its _metadata, and with every dtype and kind of view added."""
    state = model.state_dict()
    for dtype in ["bool", "uint8", "int8", "int32", "int64", "float16", "bfloat16"]:
        state[dtype] = torch.arange(6).reshape(2, 3).to(getattr(torch, dtype))
    fused = torch.randn(3, 4)
    state["left"], state["right"] = fused[:, :2], fused[:, 2:]
    state["transposed"] = torch.randn(5, 3)[1:].t()
    state["embedding"] = state["head"] = torch.randn(2, 2)
    state["expanded"] = torch.randn(3).expand(2, 3)
    state["empty"] = torch.zeros(0, 2)
    state["parameter"] = nn.Parameter(torch.randn(2))
    state["marked"] = nn.Parameter(torch.randn(2))
    state["marked"].is_initialized = True
    return state


def main():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(3, 2), nn.BatchNorm1d(2))
    state = state_dict(model)
    small = {"x": torch.ones(2)}
    optimizer = torch.optim.Adam(model.parameters())
    training = {"epoch": 3, "model": model.state_dict(), "optimizer": optimizer.state_dict()}
    files = {
        "state": saved(state),
        "protocol4": saved(state, pickle_protocol=4),
        "rezipped": rezipped(saved(state)),
        "whole_model": saved(nn.ReLU()),
        "training": saved(training),
        "one_tensor": saved(small["x"]),
        "double": saved({"x": small["x"].double()}),
        "negated": saved({"x": small["x"]._neg_view()}),
        "legacy": saved(small, _use_new_zipfile_serialization=False),
        "compressed": rezipped(saved(small), zipfile.ZIP_DEFLATED),
    }
    with mock.patch("zipfile.ZIP64_LIMIT", 20):  # the fields of a file of over 4 GB
        files["zip64"] = rezipped(saved(state))
    FOLDER.mkdir(exist_ok=True)
    for name, content in files.items():
        (FOLDER / f"{name}.pth").write_bytes(content)
    expected = {name: x.detach().contiguous().clone() for name, x in state.items()}
    save_file(expected, FOLDER / "state.safetensors")


if __name__ == "__main__":
    main()
