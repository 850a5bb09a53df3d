"""Flex attention, optimizers' hooks, weight averages and examples/train. test/training-scenarios.test.ts has twins."""

import pathlib
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

import torch
from scenario import ROOT, error_of, save_scenarios, scenario
from torch import Tensor, nn, optim
from torch.nn import functional as F
from torch.nn.attention import bias
from torch.nn.attention import flex_attention as flex
from torch.utils import data


def causal(_b: Tensor, _h: Tensor, q: Tensor, kv: Tensor) -> Tensor:
    return q >= kv


def step(net: nn.Module, optimizer: optim.Optimizer) -> None:
    optimizer.zero_grad()
    net(torch.randn(4, 3)).square().sum().backward()
    optimizer.step()


@scenario
def flex_attention() -> Iterator[Any]:
    query, key, value = torch.randn(2, 4, 5, 3), torch.randn(2, 2, 7, 3), torch.randn(2, 2, 7, 2)
    slopes, documents = torch.rand(4), torch.tensor([0, 0, 0, 1, 1, 2, 2])
    for mod in (
        causal,
        flex.noop_mask,
        lambda _b, _h, q, kv: q > kv,
        flex.and_masks(causal, lambda _b, _h, q, kv: documents[q] == documents[kv]),
        flex.or_masks(causal, lambda b, h, _q, kv: kv == b + h),
    ):
        mask = flex.create_block_mask(mod, 2, None, 5, 7, BLOCK_SIZE=2)
        yield flex.create_mask(mod, 2, 4, 5, 7), mask.shape, mask.sparsity(), mask.to_dense()
        yield mask.kv_num_blocks, mask.kv_indices, mask.full_kv_num_blocks, mask.full_kv_indices
        yield flex.flex_attention(query, key, value, block_mask=mask, enable_gqa=True)
    yield flex.flex_attention(
        query, key, value, lambda s, _b, h, q, kv: s.tanh() + slopes[h] * (kv - q), scale=0.5, enable_gqa=True
    )
    yield flex.create_mask(lambda s, _b, _h, q, kv: s.where(q < kv, -torch.inf), None, None, 2, 3)
    yield flex.flex_attention(key, key, value, block_mask=mask._adjust(7, 7)).shape
    for lengths in ((5, 7), (7, 8)):
        short = flex.create_block_mask(causal, None, None, *lengths)
        yield error_of(lambda short=short: flex.flex_attention(key, key, value, block_mask=short))
    for inputs in ((query, key, value), (key, value, value), (key[0], key[0], key[0]), (key, key[:1], key[:1])):
        yield error_of(lambda inputs=inputs: flex.flex_attention(*inputs))
    yield F.scaled_dot_product_attention(query[:, :2], key, value, bias.causal_lower_right(5, 7))


@scenario
def grouped_products() -> Iterator[Any]:
    ends = torch.tensor([4, 12], dtype=torch.int32)
    for left, right, offs in (
        ((12, 4), (2, 4, 8), ends),
        ((2, 8, 4), (4, 12), ends),
        ((4, 12), (12, 8), ends),
        ((2, 4, 8), (2, 8, 4), None),
    ):
        a, b = torch.randn(left, requires_grad=True), torch.randn(right, requires_grad=True)
        product = F.grouped_mm(a, b, offs=offs)
        yield product, torch.autograd.grad(product.square().sum(), (a, b))
    for left, right, offs in (
        (a, b, ends),
        (a, a, None),
        (a, b[:1], None),
        (a[0], b, ends.long()),
        (a.double(), b, None),
    ):
        yield error_of(lambda left=left, right=right, offs=offs: F.grouped_mm(left, right, offs=offs))


@scenario
def optimizer_hooks() -> Iterator[Any]:
    net, seen = nn.Linear(3, 2), []
    optimizer = optim.SGD(net.parameters(), lr=0.1, momentum=0.5)
    handle = optimizer.register_step_pre_hook(lambda *_: seen.append(net.bias.detach().clone()))
    optimizer.register_step_post_hook(lambda _, args, __: seen.append((len(args), net.bias.detach().clone())))
    step(net, optimizer)
    handle.remove()
    step(net, optimizer)
    optimizer.register_state_dict_pre_hook(lambda _: seen.append("saving"))
    optimizer.register_state_dict_post_hook(lambda _, state: {**state, "note": "kept"})
    optimizer.register_load_state_dict_pre_hook(lambda _, state: seen.append(state["note"]))
    optimizer.register_load_state_dict_post_hook(lambda _: seen.append("loaded"))
    optimizer.load_state_dict(optimizer.state_dict())
    yield seen


@scenario
def muon() -> Iterator[Any]:
    for options in ({}, {"nesterov": False, "adjust_lr_fn": "match_rms_adamw", "ns_steps": 2}):
        net = nn.Linear(3, 5, bias=False)
        optimizer = optim.Muon(net.parameters(), lr=0.02, **options)
        for _ in range(3):
            step(net, optimizer)
        yield net.weight, optimizer.state[net.weight]
    yield error_of(lambda: optim.Muon(nn.Linear(1, 1).parameters()))


@scenario
def averaging() -> Iterator[Any]:
    swa = optim.swa_utils
    for options in ({}, {"multi_avg_fn": swa.get_ema_multi_avg_fn(0.5), "use_buffers": True}):
        net = nn.Sequential(nn.Linear(3, 2), nn.BatchNorm1d(2), nn.Tanh())
        optimizer, averaged = optim.SGD(net.parameters(), lr=0.1), swa.AveragedModel(net, **options)
        scheduler = swa.SWALR(optimizer, swa_lr=0.01, anneal_epochs=2)
        for _ in range(3):
            step(net, optimizer)
            scheduler.step()
            averaged.update_parameters(net)
            yield scheduler.get_last_lr(), averaged.state_dict()
        swa.update_bn([(torch.randn(4, 3), 0), (torch.randn(4, 3), 1)], averaged)
        yield averaged.state_dict()


@scenario
def more_data() -> Iterator[Any]:
    sampler = data.DistributedSampler(range(7), num_replicas=3, rank=1, seed=5)
    sampler.set_epoch(2)
    yield list(sampler), len(sampler)
    yield list(data.DataLoader(data.StackDataset(x=torch.arange(3), y=[4, 5, 6]), batch_size=2))


@scenario
def train_example() -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as folder:
        for split, count in (("train", 512), ("t10k", 64)):
            labels = torch.randint(10, [count])
            images = torch.randint(128, [count, 28, 28]) + torch.arange(28).eq(labels.view(-1, 1, 1) * 2) * 127
            for kind, values in (("images-idx3", images), ("labels-idx1", labels)):
                header = struct.pack(f">{values.ndim + 1}I", 0x800 + values.ndim, *values.shape)
                pathlib.Path(folder, f"{split}-{kind}-ubyte").write_bytes(header + bytes(values.flatten().tolist()))
        printed = subprocess.check_output([sys.executable, ROOT / "examples/train/train.py", folder], text=True)
    yield torch.tensor([float(number) for number in re.findall(r"\d+\.\d+", printed)[:-1]]).half()


if __name__ == "__main__":
    save_scenarios("training")
