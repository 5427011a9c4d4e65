"""Writes the reference values in tests/fixtures with PyTorch. The tests need only those files.

python tests/pytorch/make_fixtures.py
"""

import math
from pathlib import Path

import models
import onnx
import onnxruntime
import torch
from check_model import open_folder, random_input
from safetensors.torch import load_file, save_file
from torch import nn
from torch.ao.quantization import MinMaxObserver, PerChannelMinMaxObserver
from torch.nn.utils import prune

FIXTURES = Path(__file__).parent.parent / "fixtures"


def prefixed(prefix, tensors):
    return {f"{prefix}.{name}": x.detach().clone().contiguous() for name, x in tensors.items()}


def disturbed(module):
    """Zeros and ones, as positions and norms start, would hide mistakes."""
    with torch.no_grad():
        for parameter in module.parameters():
            parameter += 0.1 * torch.randn_like(parameter)
    return module


def layers():
    def floats():
        return torch.randn(2, 5, 12, requires_grad=True)

    cases = {
        "linear": (nn.Linear(12, 7), floats()),
        "embedding": (nn.Embedding(6, 4), torch.randint(6, (2, 5))),
        "layer_norm": (nn.LayerNorm(12), floats()),
        "relu": (nn.ReLU(), floats()),
        "gelu": (nn.GELU(), floats()),
        "attention": (models.LiteAttention(12, 3), floats()),
        "ffn": (models.LiteFFN(12), floats()),
        "position": (models.LearnablePositionEmbedding(8, 12), floats()),
        "block": (models.LiteEncoderBlock(12, 3), floats()),
    }
    out = {}
    for name, (module, x) in cases.items():
        y = disturbed(module)(x)
        grad = torch.randn_like(y)
        y.backward(grad)
        out |= prefixed(name, {"input": x, "output": y, "output_grad": grad})
        out |= prefixed(name, {"input_grad": x.grad} if x.requires_grad else {})
        out |= prefixed(f"{name}.state", module.state_dict())
        out |= prefixed(f"{name}.grad", {k: p.grad for k, p in module.named_parameters()})

    # The attention above must be PyTorch's own, which mixes tokens and not heads.
    lite, x = cases["attention"]
    standard = nn.MultiheadAttention(12, 3, batch_first=True)
    standard.in_proj_weight, standard.in_proj_bias = lite.qkv_proj.weight, lite.qkv_proj.bias
    standard.out_proj = lite.output
    torch.testing.assert_close(standard(x, x, x)[0], lite(x))

    logits, target = torch.randn(6, 5, requires_grad=True), torch.randn(6, 5)
    labels = torch.tensor([4, 0, -100, 2, 2, 1])
    out |= prefixed("loss", {"logits": logits, "target": target, "labels": labels})
    for name, loss in {
        "mse": nn.functional.mse_loss(logits, target),
        "cross_entropy": nn.functional.cross_entropy(logits, labels),
        "smoothed": nn.functional.cross_entropy(logits, labels, label_smoothing=0.2),
    }.items():
        out |= prefixed(name, {"loss": loss, "grad": torch.autograd.grad(loss, logits)[0]})
    return out


def optimizers():
    start, grads = torch.randn(37), torch.randn(10, 37)
    out = {"start": start, "grads": grads}
    sgd, adam, adamw = torch.optim.SGD, torch.optim.Adam, torch.optim.AdamW
    for name, (kind, options) in {
        "sgd": (sgd, {}),
        "momentum": (sgd, {"momentum": 0.9, "weight_decay": 0.1}),
        "nesterov": (sgd, {"momentum": 0.9, "nesterov": True}),
        "adam": (adam, {}),
        "adam_l2": (adam, {"weight_decay": 0.1, "betas": (0.8, 0.9), "eps": 1e-3}),
        "adamw": (adamw, {}),
    }.items():
        parameter = nn.Parameter(start.clone())
        optimizer = kind([parameter], lr=0.1, **options)
        for step, grad in enumerate(grads):
            parameter.grad = None if step == 3 else grad.clone()
            optimizer.step()
        out[name] = parameter.detach()

    optimizer = adamw([nn.Parameter(start)])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-4, total_steps=47)
    trace = []
    for _ in range(47):
        trace.append([optimizer.param_groups[0]["lr"], optimizer.param_groups[0]["betas"][0]])
        optimizer.step()
        schedule.step()
    out["one_cycle"] = torch.tensor(trace)

    parameters = [nn.Parameter(start.clone()) for _ in grads]
    for parameter, grad in zip(parameters, grads, strict=True):
        parameter.grad = grad.clone()
    out["norm"] = nn.utils.clip_grad_norm_(parameters, 2.0)
    out["clipped"] = torch.stack([parameter.grad for parameter in parameters])
    return out


def twenty_steps(name, model, forward, batches):
    out = prefixed(f"{name}.start", disturbed(model).state_dict())
    # The keys' bias has a true gradient of zero. With a smaller eps, Adam would blow its rounding
    # errors up to full steps, and no two programs would agree on it.
    optimizer = torch.optim.AdamW(model.parameters(), eps=1e-4)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, total_steps=20)
    losses = []
    for step in range(20):
        batch = {key: values[step] for key, values in batches.items()}
        loss = nn.functional.cross_entropy(forward(batch), batch["labels"], label_smoothing=0.1)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.detach())
    return (
        out
        | prefixed(name, batches | {"losses": torch.stack(losses)})
        | prefixed(f"{name}.end", model.state_dict())
    )


def training():
    mlp = models.MLP(inputs=20, width=9, classes=4)
    images = {"inputs": torch.randn(20, 6, 20), "labels": torch.randint(4, (20, 6))}
    out = twenty_steps("mlp", mlp, lambda batch: mlp(batch["inputs"]), images)

    # Each batch packs 16 tokens into three sequences, which PyTorch reads one at a time.
    lite = models.LiteTransformer(
        vocab_size=11, width=8, layers=2, heads=2, classes=3, max_length=14
    )
    two = torch.randint(1, 8, (20, 2))
    texts = {
        "inputs": torch.randint(11, (20, 16)),
        "lengths": torch.cat([two, 16 - two.sum(1, keepdim=True)], 1),
        "labels": torch.randint(3, (20, 3)),
    }

    def one_by_one(batch):
        return torch.cat(
            [lite(ids[None]) for ids in batch["inputs"].split(batch["lengths"].tolist())]
        )

    return out | twenty_steps("transformer", lite, one_by_one, texts)


def compression():
    x = torch.randn(5, 40) * torch.tensor([[0.1], [1], [3], [0], [20]]) + 0.3
    out = {"values": x}
    symmetric = {"dtype": torch.qint8, "qscheme": torch.per_tensor_symmetric}
    for name, observer in {
        "affine": MinMaxObserver(),
        "reduced": MinMaxObserver(quant_min=0, quant_max=127),
        "symmetric": MinMaxObserver(**symmetric),
        "per_channel": PerChannelMinMaxObserver(
            dtype=torch.qint8, qscheme=torch.per_channel_symmetric
        ),
    }.items():
        for half in x.chunk(2, dim=1):
            observer(half)
        scale, zero_point = observer.calculate_qparams()
        out |= prefixed(name, {"scale": scale, "zero_point": zero_point})

    x = x.clone().requires_grad_()
    fake = torch.fake_quantize_per_tensor_affine(x, 0.07, 100, 0, 255)
    out |= prefixed("fake", {"output": fake, "grad": torch.autograd.grad(fake.sum(), x)[0]})

    mlp = models.MLP(inputs=20, width=9, classes=4)
    out |= prefixed("dense", mlp.state_dict())
    for name in ["pruned_once", "pruned_twice"]:
        weights = [(linear, "weight") for linear in mlp.linears]
        prune.global_unstructured(weights, prune.L1Unstructured, amount=0.5)
        out |= prefixed(name, mlp.state_dict())
    return out


def unpacked(state):
    """Sparse weights and nibbles as plain ones, as docs/model-folder.md describes them."""
    for key in [key for key in state if key.endswith("weight_shape")]:
        name, shape = key.removesuffix("_shape"), state.pop(key).tolist()
        weight = torch.zeros(shape)
        if f"{name}_bitmap" in state:
            bits = state.pop(f"{name}_bitmap")[:, None] >> torch.arange(8) & 1
            kept = bits.flatten()[: weight.numel()].bool()
            weight.view(-1)[kept] = state.pop(f"{name}_values").float()
        else:
            both = state.pop(f"{name}_nibbles").int()
            codes = torch.stack([both & 15, both >> 4], dim=2).flatten(1) - 8
            matrix = weight.movedim(1, -1)
            matrix.copy_(codes[:, : weight[0].numel()].reshape(matrix.shape))
        state[name] = weight
    return state


def dequantize(model, state, name):
    """Makes floats of a layer's weight, and has the layer round its input if it is to."""
    weight = state[f"{name}.weight"] = state[f"{name}.weight"].float()
    if f"{name}.weight_scale" not in state:
        return
    scale = state.pop(f"{name}.weight_scale").reshape(len(weight), -1)
    zero_point = state.pop(f"{name}.weight_zero_point", torch.zeros_like(scale))
    inputs = weight[0].numel()
    group = torch.arange(inputs) // 2 ** math.ceil(math.log2(inputs / scale.size(1)))
    matrix = weight.movedim(1, -1)
    matrix.copy_(((matrix.flatten(1) - zero_point[:, group]) * scale[:, group]).view(matrix.shape))
    if f"{name}.input_scale" in state:
        codes = (
            state.pop(f"{name}.input_scale").item(),
            state.pop(f"{name}.input_zero_point").item(),
        )
        model.get_submodule(name).register_forward_pre_hook(
            lambda _, inputs: torch.fake_quantize_per_tensor_affine(inputs[0], *codes, 0, 255)
        )


def check_onnx(file, x, logits):
    onnx.checker.check_model(onnx.load(file), full_check=True)
    session = onnxruntime.InferenceSession(file)
    result = session.run(None, {"input": x.reshape(-1, *session.get_inputs()[0].shape[1:]).numpy()})
    torch.testing.assert_close(torch.from_numpy(result[0]), logits, rtol=0, atol=0.03)


def stored_models():
    """The logits of the folders in fixtures/format1, with compressed layers in floats."""
    out = {}
    for folder in sorted((FIXTURES / "format1").iterdir()):
        config, model = open_folder(folder)
        state = unpacked(load_file(folder / "model.safetensors"))
        for name in config["quantized"]:
            dequantize(model, state, name)
        for name, parameter in model.named_parameters():
            parameter.data = state.pop(name)  # a shrunk layer has another shape
        assert not state
        x = random_input(config, 2)
        out |= prefixed(folder.name, {"input": x, "logits": model(x)})
        if (exported := FIXTURES / "onnx" / f"{folder.name}.onnx").exists():
            check_onnx(exported, x, model(x))
    return out


if __name__ == "__main__":
    for make in [layers, optimizers, training, compression, stored_models]:
        torch.manual_seed(0)
        save_file(make(), FIXTURES / f"{make.__name__}.safetensors")
