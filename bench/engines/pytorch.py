"""The workloads on PyTorch. Mirrors workloads.ts and training.ts, child.ts (timing) and data.ts (inputs, checksums)."""

import json
import math
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TypedDict

import torch
import torch.nn.functional as F
from torch import Tensor

Tensors = dict[str, Tensor]
Run = Callable[[], Tensor]


class Spec(TypedDict):
    shape: list[int]
    scale: float
    centre: float


def linear(p: Tensors, name: str, x: Tensor) -> Tensor:
    return F.linear(x, p[f"{name}W"], p[f"{name}B"])


def norm(p: Tensors, name: str, x: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:], p[f"{name}W"], p[f"{name}B"])


def self_attention(qkv: Tensor, heads: int, causal: bool, past: tuple[Tensor, Tensor] | None = None) -> Tensor:
    batch, tokens, _ = qkv.shape
    q, k, v = qkv.reshape(batch, tokens, 3, heads, -1).permute(2, 0, 3, 1, 4)
    if past:
        k, v = torch.cat([past[0], k], 2), torch.cat([past[1], v], 2)
    return F.scaled_dot_product_attention(q, k, v, is_causal=causal).transpose(1, 2).reshape(batch, tokens, -1)


def gpt_layer(p: Tensors, i: int, x: Tensor, attend: Callable[[Tensor], Tensor]) -> Tensor:
    x = x + linear(p, f"{i}.proj", attend(linear(p, f"{i}.qkv", norm(p, f"{i}.ln1", x))))
    return x + linear(p, f"{i}.down", F.gelu(linear(p, f"{i}.up", norm(p, f"{i}.ln2", x)), approximate="tanh"))


def bert(p: Tensors) -> Tensor:
    x = p["x"][None]
    for i in range(12):
        x = norm(p, f"{i}.ln1", x + linear(p, f"{i}.proj", self_attention(linear(p, f"{i}.qkv", x), 12, False)))
        x = norm(p, f"{i}.ln2", x + linear(p, f"{i}.down", F.gelu(linear(p, f"{i}.up", x))))
    return x


def gpt2(p: Tensors) -> Tensor:
    x = p["x"][None]
    for i in range(12):
        x = gpt_layer(p, i, x, partial(self_attention, heads=12, causal=False, past=(p[f"{i}.keys"], p[f"{i}.values"])))
    return F.linear(norm(p, "ln", x), p["head"])


def resnet18(p: Tensors) -> Tensor:
    def conv(name: str, x: Tensor, stride: int, padding: int) -> Tensor:
        y = F.conv2d(x, p[name], stride=stride, padding=padding)
        return F.batch_norm(y, p[f"{name}Mean"], p[f"{name}Var"], p[f"{name}W"], p[f"{name}B"])

    x = F.max_pool2d(conv("stem", p["x"], 2, 3).relu(), 3, 2, 1)
    for i in range(8):
        shrinks = f"{i}.skip" in p
        main = conv(f"{i}.second", conv(f"{i}.first", x, 2 if shrinks else 1, 1).relu(), 1, 1)
        x = (main + (conv(f"{i}.skip", x, 2, 0) if shrinks else x)).relu()
    return linear(p, "fc", x.mean((2, 3)))


def tiny_adds(p: Tensors) -> Tensor:
    x, b = p["x"], p["b"]
    for _ in range(1000):
        x = x.add(b)
    return x


FORWARD: dict[str, Callable[[Tensors], Tensor]] = {
    "mm": lambda p: p["a"] @ p["b"],
    "linear": lambda p: linear(p, "fc", p["x"]),
    "linear1": lambda p: linear(p, "fc", p["x"]),
    "bmm": lambda p: p["a"] @ p["b"],
    "baddbmm": lambda p: torch.baddbmm(p["c"], p["a"], p["b"], beta=0.5, alpha=2),
    "conv": lambda p: F.conv2d(p["x"], p["w"], padding=1),
    "depthwise": lambda p: F.conv2d(p["x"], p["w"], padding=1, groups=96),
    "add": lambda p: p["x"] + p["b"],
    "gelu": lambda p: F.gelu(p["x"]),
    "softmax": lambda p: p["x"].softmax(-1),
    "layer_norm": lambda p: norm(p, "ln", p["x"]),
    "sum0": lambda p: p["x"].sum(0),
    "transpose": lambda p: p["x"].t().contiguous(),
    "attention": lambda p: F.scaled_dot_product_attention(p["q"], p["k"], p["v"], is_causal=True),
    "tiny_adds": tiny_adds,
    "block": lambda p: gpt_layer(p, 0, p["x"][None], partial(self_attention, heads=12, causal=True)),
    "resnet18": resnet18,
    "bert": bert,
    "gpt2": gpt2,
}


def step(optimizer: torch.optim.Optimizer, predict: Run, targets: Tensor) -> Tensor:
    optimizer.zero_grad()
    logits = predict()
    F.cross_entropy(logits, targets).backward()
    optimizer.step()
    return logits.detach()


def train_cnn(p: Tensors) -> Run:
    x = p.pop("x")

    def predict() -> Tensor:
        features = F.conv2d(F.conv2d(x, p["conv1W"], p["conv1B"]).relu(), p["conv2W"], p["conv2B"]).relu()
        return linear(p, "fc2", linear(p, "fc1", F.max_pool2d(features, 2).flatten(1)).relu())

    optimizer = torch.optim.SGD([weight.requires_grad_() for weight in p.values()], lr=0.001, momentum=0.9)
    return partial(step, optimizer, predict, torch.arange(64) % 10)


def train_gpt(p: Tensors) -> Run:
    text = torch.arange(8 * 64) * 37 % 251

    def predict() -> Tensor:
        x = F.embedding(text.view(8, 64), p["tokens"]) + p["positions"]
        for i in range(4):
            x = gpt_layer(p, i, x, partial(self_attention, heads=4, causal=True))
        return F.linear(norm(p, "ln", x), p["head"]).flatten(0, 1)

    optimizer = torch.optim.AdamW([weight.requires_grad_() for weight in p.values()], lr=1e-4)
    return partial(step, optimizer, predict, text.roll(-1))


TRAINING: dict[str, Callable[[Tensors], Run]] = {"train_cnn": train_cnn, "train_gpt": train_gpt}


def noise(count: int, seed: int) -> Tensor:
    h = (torch.arange(count) + 1 + seed % 128 * 2**24) * 0x2C1B3C6D & 0xFFFFFFFF
    h = (h ^ h >> 15) * 0x297A2D39 & 0xFFFFFFFF
    h = (h ^ h >> 13) * 0x2C1B3C6D & 0xFFFFFFFF
    return (h >> 8).double() / 2**23 - 1


def checksum(result: Tensor) -> list[float]:
    y = result.flatten().double()
    return [len(y), y.norm().item(), *(y.dot(noise(len(y), seed)).item() for seed in (101, 102, 103))]


def prepare(name: str, specs: dict[str, Spec]) -> Run:
    p = {
        key: (noise(math.prod(spec["shape"]), seed) * spec["scale"] + spec["centre"]).float().reshape(spec["shape"])
        for seed, (key, spec) in enumerate(specs.items())
    }
    return TRAINING[name](p) if name in TRAINING else torch.inference_mode()(partial(FORWARD[name], p))


def time_batch(run: Run, batch_ms: float) -> float:
    cpu_start, start = time.process_time(), time.perf_counter()
    calls, wall = 0, 0.0
    while wall * 1000 < batch_ms:
        run()
        calls += 1
        wall = time.perf_counter() - start
    return min(wall, time.process_time() - cpu_start) * 1000 / calls


def main() -> None:
    job = json.load(sys.stdin)
    torch.set_num_threads(job["threads"])
    runs = {name: prepare(name, job["inputs"][name]) for name in job["workloads"]}
    timings = {name: {"ms": math.inf, "checksum": checksum([run(), run()][1])} for name, run in runs.items()}
    for _ in range(job["rounds"]):
        for name, run in runs.items():
            timings[name]["ms"] = min(timings[name]["ms"], time_batch(run, job["batchMs"]))
    print(json.dumps(timings))


if __name__ == "__main__":
    main()
