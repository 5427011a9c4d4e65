"""Writes PyTorch's convolutions, pooling and int8 layers to tests/fixtures.

python tests/pytorch/make_layer_fixtures.py
"""

import torch
from make_fixtures import FIXTURES, prefixed
from safetensors.torch import save_file
from torch import nn
from torch.ao import quantization


def with_gradients(layer, x):
    x = x.clone().requires_grad_()
    output = layer(x)
    grad = torch.randn_like(output)
    output.backward(grad)
    tensors = {"input": x, "output": output, "grad": grad, "input_grad": x.grad}
    for name, parameter in layer.named_parameters():
        tensors |= {f"state.{name}": parameter, f"{name}_grad": parameter.grad}
    return tensors


def windows():
    x = torch.randn(2, 19, 7, 6)
    with_ties = x.round()
    return (
        prefixed("conv", with_gradients(nn.Conv2d(19, 3, 3), x))
        | prefixed("strided_conv", with_gradients(nn.Conv2d(2, 5, 4, 3, 2), x[:, :2]))
        | prefixed("max", with_gradients(nn.MaxPool2d(2), with_ties))
        | prefixed("overlapping_max", with_gradients(nn.MaxPool2d(3, 2, 1), with_ties))
        | prefixed("mean", with_gradients(nn.AvgPool2d(3, 2, 1), x))
    )


def int8_engine():
    """Three layers through each qconfig's observers, and then through the x86 engine."""
    torch.backends.quantized.engine = "x86"
    linears = [nn.Linear(70, 50), nn.Linear(50, 37), nn.Linear(37, 37)]
    x = torch.randn(120, 70)
    out = {"input": x}
    for name, linear in zip(["0", "2", "3"], linears, strict=True):
        out |= prefixed(f"float.{name}", linear.state_dict())

    for preset in ["default", "fbgemm", "qnnpack", "onednn"]:
        layers = nn.Sequential(quantization.QuantStub(), linears[0], nn.ReLU(), *linears[1:]).eval()
        layers = quantization.fuse_modules(layers, [["1", "2"]])
        layers.qconfig = (
            quantization.default_qconfig
            if preset == "default"
            else quantization.get_default_qconfig(preset)
        )
        layers = quantization.prepare(layers)
        layers(x)
        layers = quantization.convert(layers)
        codes = x
        for name, place in [("0", 1), ("2", 3), ("3", 4)]:
            codes = layers[:place](x)
            weight = layers[place].weight()
            per_channel = weight.qscheme() == torch.per_channel_affine
            scale = weight.q_per_channel_scales() if per_channel else torch.tensor(weight.q_scale())
            state = {
                "weight": weight.int_repr(),
                "weight_scale": scale.float().expand(len(weight)),
                "bias": layers[place].bias(),
                "input_scale": torch.tensor(codes.q_scale()),
                "input_zero_point": torch.tensor(codes.q_zero_point(), dtype=torch.int32),
            }
            out |= prefixed(f"{preset}.state.{name}", state)
        out[f"{preset}.codes"] = codes.int_repr()
    return out


if __name__ == "__main__":
    for make in [windows, int8_engine]:
        torch.manual_seed(0)
        save_file(make(), FIXTURES / f"{make.__name__}.safetensors")
