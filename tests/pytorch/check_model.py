"""Loads a model folder into PyTorch, and compares its logits with those of `wick forward`.

python tests/pytorch/check_model.py build/release/bin/wick MODEL...
"""

import inspect
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from models import CNN, MLP, LiteTransformer
from safetensors.torch import load_file, save_file


def open_folder(folder):
    """Returns the config, and an untrained model of its sizes."""
    config = json.loads((folder / "config.json").read_text())
    kind = {"mlp": MLP, "cnn": CNN}.get(config["model_type"], LiteTransformer)
    names = inspect.signature(kind).parameters
    return config, kind(**{name: config[name] for name in names if name in config})


def random_input(config, batch):
    if config["model_type"] == "mlp":
        return torch.randn(batch, config["inputs"])
    if config["model_type"] == "cnn":
        return torch.randn(batch, config["image_height"], config["image_width"])
    return torch.randint(config["vocab_size"], (batch, min(config["max_length"], 300)))


def wick_logits(wick, folder, x):
    with tempfile.TemporaryDirectory() as scratch:
        save_file({"input": x}, f"{scratch}/in")
        command = [wick, "forward", folder, "--input", f"{scratch}/in", "--out", f"{scratch}/out"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return load_file(f"{scratch}/out")["logits"]


def largest_difference(wick, folder):
    config, model = open_folder(folder)
    model.load_state_dict(load_file(folder / "model.safetensors"))
    x = random_input(config, 64)
    return (wick_logits(wick, folder, x) - model(x)).abs().max().item()


if __name__ == "__main__":
    torch.manual_seed(0)
    differences = {folder: largest_difference(sys.argv[1], Path(folder)) for folder in sys.argv[2:]}
    for folder, difference in differences.items():
        print(f"{folder}: the logits differ by at most {difference:.1e}")
    sys.exit(0 if all(difference <= 1e-4 for difference in differences.values()) else 1)
