"""Exports model folders, and compares ONNX Runtime's answers on MNIST's test set with wick's.

python tests/pytorch/check_onnx.py build/release/bin/wick MODEL...
"""

import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from safetensors.numpy import load_file, save_file


def digits():
    file = next((Path(__file__).parents[2] / "data/mnist").glob("t10k-images*"))
    pixels = np.frombuffer(gzip.decompress(file.read_bytes()), np.uint8, offset=16)
    return ((pixels.reshape(-1, 784) / 255 - 0.1307) / 0.3081).astype(np.float32)


def agreement(wick, folder, x):
    with tempfile.TemporaryDirectory() as scratch:
        save_file({"input": x}, f"{scratch}/in")
        for arguments in (
            ["export", folder, "--out", f"{scratch}/onnx"],
            ["forward", folder, "--input", f"{scratch}/in", "--out", f"{scratch}/out"],
        ):
            subprocess.run([wick, *arguments], check=True, stdout=subprocess.DEVNULL)
        onnx.checker.check_model(onnx.load(f"{scratch}/onnx"), full_check=True)
        session = onnxruntime.InferenceSession(f"{scratch}/onnx")
        x = x.reshape(-1, *session.get_inputs()[0].shape[1:])
        logits = np.concatenate([session.run(None, {"input": part})[0] for part in (x[:1], x[1:])])
        return np.mean(logits.argmax(1) == load_file(f"{scratch}/out")["logits"].argmax(1))


if __name__ == "__main__":
    shares = {folder: agreement(sys.argv[1], folder, digits()) for folder in sys.argv[2:]}
    for folder, share in shares.items():
        print(f"{folder}: {share:.2%} of the answers agree")
    sys.exit(0 if all(share >= 0.999 for share in shares.values()) else 1)
