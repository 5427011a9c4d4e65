"""wick's models in PyTorch, with the same tensor names: load_state_dict takes wick's files."""

import torch
from torch import nn


class MLP(nn.Module):
    def __init__(
        self, inputs: int = 784, width: int = 100, layers: int = 2, classes: int = 10
    ) -> None:
        super().__init__()
        sizes = [inputs] + [width] * layers + [classes]
        self.linears = [nn.Linear(sizes[i], sizes[i + 1]) for i in range(layers + 1)]
        for number, linear in enumerate(self.linears, start=1):
            self.add_module(f"fc{number}", linear)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = x.flatten(1)
        for linear in self.linears[:-1]:
            x = torch.relu(linear(x))
        return self.linears[-1](x)


class CNN(nn.Module):
    def __init__(
        self,
        image_height: int = 28,
        image_width: int = 28,
        channels: int = 16,
        width: int = 128,
        classes: int = 10,
    ) -> None:
        super().__init__()
        self.image = (1, image_height, image_width)
        down, across = (((side - 4) // 2 - 4) // 2 for side in self.image[1:])
        self.conv1 = nn.Conv2d(1, channels, 5)
        self.conv2 = nn.Conv2d(channels, 2 * channels, 5)
        self.fc1 = nn.Linear(2 * channels * down * across, width)
        self.fc2 = nn.Linear(width, classes)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = x.reshape(len(x), *self.image)
        for conv in (self.conv1, self.conv2):
            x = nn.functional.max_pool2d(torch.relu(conv(x)), 2)
        return self.fc2(torch.relu(self.fc1(x.flatten(1))))


class LiteAttention(nn.Module):
    def __init__(self, width: int, heads: int, causal: bool = False) -> None:
        super().__init__()
        self.heads = heads
        self.causal = causal
        self.qkv_proj = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)

    def forward(self, x: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        batch, length, width = x.shape
        q, k, v = (
            part.view(batch, length, self.heads, width // self.heads).transpose(1, 2)
            for part in self.qkv_proj(x).chunk(3, dim=-1)
        )
        # Padding comes last, so a causal token never sees it.
        keys = None if mask is None or self.causal else mask[:, None, None, :]
        mixed = nn.functional.scaled_dot_product_attention(q, k, v, keys, is_causal=self.causal)
        return self.output(mixed.transpose(1, 2).reshape(batch, length, width))


class LiteFFN(nn.Module):
    def __init__(self, width: int, factor: int = 2, approximate: str = "none") -> None:
        super().__init__()
        self.net = nn.Sequential(
            nn.Linear(width, factor * width), nn.GELU(approximate), nn.Linear(factor * width, width)
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.net(x)


class LearnablePositionEmbedding(nn.Module):
    def __init__(self, max_length: int, width: int) -> None:
        super().__init__()
        self.pos_embed = nn.Parameter(torch.zeros(1, max_length, width))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.pos_embed[:, : x.size(1)]


class SinusoidalPositionEmbedding(nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        _, length, width = x.shape
        speeds = 10_000 ** (-torch.arange(0, width, 2, dtype=torch.float64) / width)
        angles = torch.arange(length)[:, None] * speeds
        waves = torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, :width]
        return x + 0.02 * waves.to(x)


class LiteEncoderBlock(nn.Module):
    def __init__(
        self,
        width: int,
        heads: int,
        ffn_factor: int = 2,
        causal: bool = False,
        approximate: str = "none",
    ) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(width)
        self.attention = LiteAttention(width, heads, causal)
        self.norm2 = nn.LayerNorm(width)
        self.ffn = LiteFFN(width, ffn_factor, approximate)

    def forward(self, x: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        x = x + self.attention(self.norm1(x), mask)
        return x + self.ffn(self.norm2(x))


class LiteTransformer(nn.Module):
    """Takes ids [batch, length] and, if some are padding, a mask that is true for the others.

    With no classes it is a language model. It has no dropout. `approximate` is nn.GELU's.
    """

    def __init__(
        self,
        vocab_size: int = 10_000,
        width: int = 256,
        layers: int = 4,
        heads: int = 4,
        classes: int = 2,
        max_length: int = 512,
        ffn_factor: int = 2,
        positions: str = "learned",
        approximate: str = "none",
    ) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocab_size, width)
        self.position = (
            LearnablePositionEmbedding(max_length, width)
            if positions == "learned"
            else SinusoidalPositionEmbedding()
        )
        self.blocks = nn.ModuleList(
            LiteEncoderBlock(width, heads, ffn_factor, not classes, approximate)
            for _ in range(layers)
        )
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, classes) if classes else None

    def forward(self, ids: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        x = self.position(self.embedding(ids))
        for block in self.blocks:
            x = block(x, mask)
        x = self.norm(x)
        if self.head is None:
            return nn.functional.linear(x, self.embedding.weight)
        if mask is None:
            return self.head(x.mean(dim=1))
        return self.head((x * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True))
