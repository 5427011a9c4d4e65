"""The wick command's verbs in PyTorch, for `bench verbs`, with the same flags.

Each imports only what it needs, and prints those of wick's results that must be the same.
"""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Result = dict[str, Any]
Flags = argparse.Namespace


def tokenize(flags: Flags) -> Result:
    from tokenizers import Tokenizer

    return {"ids": Tokenizer.from_file(f"{flags.model}/tokenizer.json").encode(flags.text).ids}


def inspect(flags: Flags) -> Result:
    import numpy
    from safetensors.numpy import load_file

    tensors = load_file(f"{flags.model}/model.safetensors").values()
    return {"nonzero": sum(int(numpy.count_nonzero(x)) for x in tensors)}


def write_text(flags: Flags) -> Result:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.set_num_threads(flags.threads)
    tokenizer = AutoTokenizer.from_pretrained(flags.model)
    model = AutoModelForCausalLM.from_pretrained(flags.model)
    if flags.verb == "chat":
        message = {"role": "user", "content": sys.stdin.readline().strip()}
        prompt = tokenizer.apply_chat_template(
            [message], add_generation_prompt=True, return_tensors="pt"
        )
    else:
        prompt = tokenizer(flags.prompt, return_tensors="pt")
    count = flags.max_tokens
    ids = model.generate(**prompt, do_sample=False, min_new_tokens=count, max_new_tokens=count)
    # The chat model computes in bf16 here, and soon takes another path.
    return {"ending": "max_tokens"} if flags.verb == "chat" else {"ids": ids[0, -count:].tolist()}


def with_pytorch(flags: Flags) -> Result:
    import torch
    import verbs_pytorch

    torch.set_num_threads(flags.threads)
    torch.set_grad_enabled(flags.verb == "train")
    flags.out = Path(f"peer-{flags.out}")
    result: Result = verbs_pytorch.VERBS[flags.verb](flags)
    return result


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("verb")
    parser.add_argument("model")
    parser.add_argument("files", nargs="*", type=Path)
    for name in ["data", "input", "out", "text", "prompt"]:
        parser.add_argument(f"--{name}")
    for name in ["threads", "epochs", "steps", "max-tokens"]:
        parser.add_argument(f"--{name}", type=int)
    for name in ["amount", "temperature", "distort", "dropout", "token-dropout"]:
        parser.add_argument(f"--{name}", type=float)
    flags, _ = parser.parse_known_args()
    verbs: dict[str, Callable[[Flags], Result]] = {
        "tokenize": tokenize,
        "inspect": inspect,
        "generate": write_text,
        "chat": write_text,
    }
    print(json.dumps(verbs.get(flags.verb, with_pytorch)(flags)))


if __name__ == "__main__":
    main()
