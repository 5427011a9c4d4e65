"""Those verbs of verbs_peer.py that work on wick's own models."""

import csv
import itertools
import json
from argparse import Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy
import torch
from models import CNN, MLP, LiteTransformer
from safetensors.torch import load_file, save_file
from torch.nn.functional import cross_entropy

Result = dict[str, Any]
Batch = list[torch.Tensor]  # the labels, and then the model's arguments


def with_channels_last(model: Any) -> torch.nn.Module:
    """PyTorch's convolutions are fastest that way."""
    converted: torch.nn.Module = model.to(memory_format=torch.channels_last)
    return converted


def open_model(folder: str) -> torch.nn.Module:
    config = json.loads(Path(folder, "config.json").read_text())
    kind, keys = {
        "mlp": (MLP, ["width", "layers"]),
        "cnn": (CNN, []),
        "lite_transformer": (LiteTransformer, ["vocab_size", "width", "layers", "heads"]),
    }[config["model_type"]]
    model: torch.nn.Module = kind(**{key: config[key] for key in keys})
    model.load_state_dict(load_file(f"{folder}/model.safetensors"), assign=True)
    return with_channels_last(model).eval()


def digits(folder: str, part: str, count: int = -1) -> Batch:
    def read(name: str, header: int, size: int) -> torch.Tensor:
        file = next(Path(folder).glob(f"{part}-{name}*"))
        return torch.from_numpy(numpy.fromfile(file, numpy.uint8, count * size, offset=header))

    pixels = read("images", 16, 784).view(-1, 784).float()
    return [read("labels", 8, 1).long(), pixels.sub_(255 * 0.1307).div_(255 * 0.3081)]


def in_batches(data: Batch, rows: torch.Tensor, size: int) -> Iterable[Batch]:
    return ([x.index_select(0, some) for x in data] for some in rows.split(size))


def read_reviews(file: str) -> tuple[list[str], list[str]]:
    with open(file, newline="") as lines:
        rows = list(csv.DictReader(lines))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def open_tokenizer(folder: str) -> Any:
    from tokenizers import Tokenizer

    return Tokenizer.from_file(f"{folder}/tokenizer.json")


def learn_tokenizer(texts: list[str], size: int, lowercase: bool) -> Any:
    from tokenizers import ByteLevelBPETokenizer

    tokenizer = ByteLevelBPETokenizer(lowercase=lowercase)
    tokenizer.train_from_iterator(texts, vocab_size=size, show_progress=False)
    return tokenizer


def bucketed(tokenizer: Any, texts: list[str], labels: list[str]) -> list[Batch]:
    """Batches of similar lengths. Only the start of a long text is read, where wick reads all."""
    ids = [torch.tensor(text.ids[:512]) for text in tokenizer.encode_batch(texts)]
    classes = sorted(set(labels))
    numbers = torch.tensor([classes.index(label) for label in labels])
    lengths = torch.tensor([len(text) for text in ids])
    batches = []
    for rows in lengths.argsort().split(32):
        padded = torch.nn.utils.rnn.pad_sequence([ids[row] for row in rows], batch_first=True)
        mask = torch.arange(padded.size(1)) < lengths[rows, None]
        batches.append([numbers[rows], padded] + ([] if mask.all() else [mask]))
    return batches


def accuracy(model: torch.nn.Module, batches: Iterable[Batch]) -> float:
    with torch.no_grad():
        right = [model(*inputs).argmax(-1) == labels for labels, *inputs in batches]
    return float(torch.cat(right).float().mean())


def start_training(flags: Namespace) -> tuple[torch.nn.Module, Iterable[Batch], Iterable[Batch]]:
    """A new model, its batches, and those that are held out."""
    if flags.model == "classifier":
        texts, labels = read_reviews(flags.data)
        held = len(texts) // 20
        tokenizer = learn_tokenizer(texts[held:], 10_000, lowercase=True)
        return (
            LiteTransformer(width=64, layers=2, heads=2),
            bucketed(tokenizer, texts[held:], labels[held:]),
            bucketed(tokenizer, texts[:held], labels[:held]),
        )
    if flags.model == "lm":
        lines = Path(flags.data).read_text().splitlines(keepends=True)
        encoded = learn_tokenizer(lines, 2000, lowercase=False).encode_batch(lines)
        windows = torch.tensor([i for line in encoded for i in line.ids]).unfold(0, 129, 128)
        writer = LiteTransformer(2000, width=128, layers=3, classes=0, max_length=128)
        model, data, size = writer, [windows[:, 1:], windows[:, :-1]], 16
    else:
        model, data, size = (
            MLP() if flags.model == "mlp" else with_channels_last(CNN()),
            digits(flags.data, "train"),
            64,
        )
    rows = torch.randperm(len(data[0]))
    held = len(rows) // 20
    return model, in_batches(data, rows[held:], size), in_batches(data, rows[:held], 4 * size)


def train(flags: Namespace) -> Result:
    model, batches, held_out = start_training(flags)
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    steps = 0
    for labels, *inputs in itertools.islice(batches, flags.steps):
        cross_entropy(model(*inputs).flatten(0, -2), labels.flatten()).backward()
        optimizer.step()
        optimizer.zero_grad()
        steps += 1
    accuracy(model, held_out)
    save_file({name: x.contiguous() for name, x in model.state_dict().items()}, flags.out)
    return {"steps": steps}


def evaluate(flags: Namespace) -> Result:
    model = open_model(flags.model)
    if isinstance(model, LiteTransformer):
        batches = bucketed(open_tokenizer(flags.model), *read_reviews(flags.data))
        return {"accuracy": accuracy(model, batches)}
    labels, images = digits(flags.data, "t10k")
    pairs = zip(labels.split(256), images.split(256), strict=True)
    return {"accuracy": accuracy(model, map(list, pairs))}


def predict(flags: Namespace) -> Result:
    model = open_model(flags.model)
    texts = [file.read_text() for file in flags.files]
    for _, *inputs in bucketed(open_tokenizer(flags.model), texts, [""] * len(texts)):
        model(*inputs).softmax(-1).max(-1)
    return {}


def forward(flags: Namespace) -> Result:
    logits = open_model(flags.model)(load_file(flags.input)["input"])
    save_file({"logits": logits}, flags.out)
    return {"shape": list(logits.shape)}


def prune(flags: Namespace) -> Result:
    tensors = load_file(f"{flags.model}/model.safetensors")
    weights = [x for x in tensors.values() if x.dim() > 1]
    # This is many times as fast as torch.nn.utils.prune, which sorts.
    magnitudes = torch.cat([x.flatten() for x in weights]).abs_().numpy()
    rank = round(flags.amount * len(magnitudes))
    magnitudes.partition(rank)
    for x in weights:
        x.masked_fill_(x.abs() < magnitudes[rank], 0)
    save_file(tensors, flags.out)
    parameters = sum(x.numel() for x in tensors.values())
    return {"sparsity": sum(int((x == 0).sum()) for x in weights) / parameters}


def quantize(flags: Namespace) -> Result:
    from inference_peer import in_int8

    model = in_int8(open_model(flags.model), digits(flags.data, "train", 500)[1])
    torch.save(model.state_dict(), flags.out)
    return {}


def export(flags: Namespace) -> Result:
    model, example = open_model(flags.model), torch.zeros(1, 784)
    torch.onnx.export(model, (example,), flags.out, opset_version=13, dynamo=False)
    return {}


VERBS: dict[str, Callable[[Namespace], Result]] = {
    "train": train,
    "eval": evaluate,
    "predict": predict,
    "forward": forward,
    "prune": prune,
    "quantize": quantize,
    "export": export,
}
