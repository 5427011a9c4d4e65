"""llama.cpp's side of the benchmark that decodes with ChatGLM3. See protocol.py.

llama_peer.py FOLDER BITS THREADS EXPECTED

EXPECTED holds ids as `input`, and wick's 16-bit logits after them as `expected`. The work is one
more token, and each count starts from a cache that holds just those ids. The version is that of
llama-cpp-python, which brings llama.cpp with it.
"""

import ctypes
import logging
import os
import sys
import tempfile
import time
from pathlib import Path

import gguf
import llama_cpp
import numpy as np
from glm_to_gguf import convert
from protocol import resident_bytes, serve
from safetensors.numpy import load_file

# For each BITS, the type of the matrices and the error allowed, as a share of the largest logit.
# llama.cpp rounds the inputs of each product to that type too. A wrong model is off by about 1.
PRECISIONS = {
    "16": (gguf.GGMLQuantizationType.F16, 0.02),
    "8": (gguf.GGMLQuantizationType.Q8_0, 0.2),
}
MOST_TOKENS = 1024  # in one count


class Decoder:
    """Calls the C interface, so that a token costs a few microseconds of Python."""

    def __init__(self, file: Path, threads: int, length: int) -> None:
        loading = llama_cpp.llama_model_default_params()
        loading.load_mode = llama_cpp.LLAMA_LOAD_MODE_NONE  # mapped files get no huge pages
        self.model = llama_cpp.llama_model_load_from_file(bytes(file), loading)
        if not self.model:
            sys.exit("llama.cpp cannot load the converted model")
        options = llama_cpp.llama_context_default_params()
        options.n_ctx = options.n_batch = length
        options.n_threads = options.n_threads_batch = threads
        self.context = llama_cpp.llama_init_from_model(self.model, options)
        if not self.context:
            sys.exit(f"llama.cpp cannot make a cache for {length} tokens")

    def feed(self, ids: list[int]) -> None:
        tokens = (ctypes.c_int32 * len(ids))(*ids)
        if llama_cpp.llama_decode(self.context, llama_cpp.llama_batch_get_one(tokens, len(ids))):
            sys.exit(f"llama.cpp cannot decode: is the count above {MOST_TOKENS}?")
        llama_cpp.llama_synchronize(self.context)

    def rewind(self, length: int) -> None:
        llama_cpp.llama_memory_seq_rm(llama_cpp.llama_get_memory(self.context), 0, length, -1)

    def logits(self) -> np.typing.NDArray[np.float32]:
        count = llama_cpp.llama_vocab_n_tokens(llama_cpp.llama_model_get_vocab(self.model))
        return np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(self.context, -1), [count])


def restart_with_huge_pages() -> None:
    """They spare the weights most of their TLB misses. glibc reads the setting only at start-up."""
    setting = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
    if not setting.items() <= os.environ.items():
        os.execve(sys.executable, sys.orig_argv, os.environ | setting)


def main() -> None:
    restart_with_huge_pages()
    folder, bits, threads, expected_file = sys.argv[1:]
    matrix_type, tolerance = PRECISIONS[bits]
    shared = load_file(expected_file)
    ids, expected = shared["input"].tolist(), shared["expected"]
    logging.getLogger("llama-cpp-python").setLevel(logging.ERROR)
    llama_cpp.llama_backend_init()
    idle = resident_bytes()
    with tempfile.TemporaryDirectory(prefix="wick-bench-") as scratch:
        file = Path(scratch) / "model.gguf"
        convert(Path(folder), file, matrix_type)
        decoder = Decoder(file, int(threads), len(ids) + MOST_TOKENS)

    for token in ids:  # one at a time, to check the kernels that are timed
        decoder.feed([token])
    error = np.abs(decoder.logits() - expected).max() / np.abs(expected).max()
    if not error < tolerance:
        sys.exit(f"llama.cpp and wick differ by {error:.1e} of the largest logit")

    def seconds(count: int) -> float:
        decoder.rewind(len(ids))
        start = time.perf_counter()
        for _ in range(count):
            decoder.feed(ids[-1:])
        return time.perf_counter() - start

    seconds(2)
    serve(llama_cpp.__version__, seconds, idle)


if __name__ == "__main__":
    main()
