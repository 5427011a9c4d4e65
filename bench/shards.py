"""Reads single tensors from a folder of safetensors shards."""

import json
from pathlib import Path
from typing import Any

from safetensors import safe_open


def shard_of_each(folder: Path) -> dict[str, str]:
    """The file of each tensor, by the tensor's name."""
    index = folder / "model.safetensors.index.json"
    if not index.exists():
        names = safe_open(folder / "model.safetensors", "numpy").keys()
        return dict.fromkeys(names, "model.safetensors")
    return dict(json.loads(index.read_text())["weight_map"])


def open_tensor(folder: Path, name: str) -> Any:
    """Reads nothing yet: indexing the result gives a numpy array of just those rows."""
    return safe_open(folder / shard_of_each(folder)[name], "numpy").get_slice(name)
