"""A small character-level GPT. model.ts is its port, line for line."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F


@dataclass
class Config:
    vocabulary: str
    context: int = 96
    width: int = 96
    heads: int = 4
    layers: int = 4


class Attention(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.heads = config.heads
        self.qkv = nn.Linear(config.width, 3 * config.width)
        self.out = nn.Linear(config.width, config.width)
        future = torch.full([config.context, config.context], -math.inf).triu(1)
        self.mask = nn.Buffer(future, persistent=False)

    def forward(self, x: Tensor, cache: Tensor | None, start: int) -> Tensor:
        B, T, C = x.size()
        H, D, end = self.heads, C // self.heads, start + T
        q, k, v = self.qkv(x).view(B, T, 3, H, D).permute(2, 0, 3, 1, 4).reshape(3, B * H, T, D).unbind()
        if cache is not None:
            cache[0, :, start:end] = k
            cache[1, :, start:end] = v
            k, v = cache[:, :, :end].unbind()
        mask = self.mask[start:end, :end].expand(B * H, T, end)
        scores = torch.baddbmm(mask, q, k.transpose(1, 2), alpha=1 / math.sqrt(D))
        y = torch.bmm(scores.softmax(-1), v)
        return self.out(y.view(B, H, T, D).transpose(1, 2).reshape(B, T, C))


class Block(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(config.width)
        self.attention = Attention(config)
        self.norm2 = nn.LayerNorm(config.width)
        self.up = nn.Linear(config.width, 4 * config.width)
        self.down = nn.Linear(4 * config.width, config.width)

    def forward(self, x: Tensor, cache: Tensor | None, start: int) -> Tensor:
        x = x + self.attention(self.norm1(x), cache, start)
        return x + self.down(F.gelu(self.up(self.norm2(x))))


class GPT(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.tokens = nn.Embedding(len(config.vocabulary), config.width)
        self.positions = nn.Embedding(config.context, config.width)
        self.blocks = nn.ModuleList([Block(config) for _ in range(config.layers)])
        self.norm = nn.LayerNorm(config.width)
        self.head = nn.Linear(config.width, len(config.vocabulary), bias=False)
        nn.init.normal_(self.tokens.weight, std=0.1)
        nn.init.normal_(self.positions.weight, std=0.1)

    def forward(self, ids: Tensor, cache: Tensor | None = None, start: int = 0) -> Tensor:
        """The logits of the character after each of `ids`, which stand at positions `start` and on."""
        x = self.tokens(ids) + self.positions(torch.arange(start, start + ids.size(1)))
        for i, block in enumerate(self.blocks):
            x = block(x, None if cache is None else cache[i], start)
        return self.head(self.norm(x))

    def encode(self, text: str) -> list[int]:
        ids = {character: i for i, character in enumerate(self.config.vocabulary)}
        return [ids[character] for character in text]

    def generate(self, prompt: str, length: int, temperature: float = 0.8) -> Iterator[str]:
        """Samples `length` characters that follow `prompt`, one at a time."""
        context, width, heads = self.config.context, self.config.width, self.config.heads
        cache = torch.zeros(self.config.layers, 2, heads, context, width // heads)
        ids, cached = self.encode(prompt), 0
        for _ in range(length):
            if len(ids) > context:  # Positions are absolute, so a full cache is refilled from the newer half.
                ids, cached = ids[-(context // 2) :], 0
            with torch.no_grad():
                logits = self(torch.tensor([ids[cached:]]), cache, cached)
            choice = torch.multinomial((logits[0, -1] / temperature).softmax(-1), 1).item()
            cached = len(ids)
            ids.append(choice)
            yield self.config.vocabulary[choice]
