"""float8 and the wide unsigned dtypes: casts, text, the ops that they have, and the errors of the rest."""

import math
from typing import Any

import torch
from listing import bools, floats, ints, program
from program import STORAGE_DTYPES

ORDINARY = [torch.bool, torch.uint8, torch.int16, torch.int64, torch.bfloat16, torch.float64, torch.complex64]
MASK, INDEX, ONES = torch.eye(2, dtype=torch.bool), torch.tensor([1, 0]), torch.ones(2, 2)


def of_any(at: Any, x: Any) -> list[Any]:
    dtype = x.value.dtype
    moved = [x.t().contiguous(), x.flip(0), x.roll(1), x.repeat(2, 1), x.diag(), x[INDEX], x[MASK], x[0, 1]]
    joined = [
        at.cat([x, x]),
        at.stack([x, x], 1),
        at.cat([x, ONES]),
        at.where(MASK, x, x.t()),
        x.index_select(0, INDEX),
    ]
    filled = [x.clone().fill_(value) for value in (3, -1, 1e6)] + [at.nn.functional.pad(x, [1, 1], value=2)]
    made = [
        at.ones(2, dtype=dtype),
        at.tensor([1, 200], dtype=dtype),
        at.rand(2, dtype=dtype),
        at.arange(2, dtype=dtype),
    ]
    binary = [getattr(x, name)(other) for name in ("add", "mul", "eq", "lt") for other in (x, ONES, INDEX, MASK)]
    unary = [getattr(x, name)() for name in "neg abs sign exp floor isnan sum any all bitwise_not".split()]
    others = [x.ne(1), x.sub(x), x.matmul(x), x.bitwise_xor(x.t()), at.nn.functional.embedding(INDEX, x)]
    return moved + joined + filled + made + binary + unary + others


def of_unsigned(at: Any, x: Any) -> list[Any]:
    ordered = [x.sort()[0], x.sort(descending=True)[1], x.unique()]
    return [*ordered, x.mul(2), x.mul(2.5), x.div(x), x.cumsum(0), x.gather(0, INDEX[None]), x.equal(x)]


for name in STORAGE_DTYPES:
    dtype = getattr(torch, name)
    with program("casts to " + name) as at:
        if dtype.is_floating_point:
            every = at.arange(256).to(torch.uint8).view(dtype).float()
            between = every[:126].add(every[1:127]).div(2).nan_to_num()
            edges = torch.tensor([math.inf, -math.inf, math.nan, -0.0, 1e30, 465, 61440])
            sources = [every[:124], between, between.mul(1.0001).neg(), between.mul(0.9999), at.value(edges)]
        else:
            half = 2.0 ** (8 * dtype.itemsize - 1)
            sources = [
                at.value(x) for x in (torch.tensor([-1, 70000, 2**40 + 5]), torch.tensor([2.7, half * 1.5]).double())
            ]
        for source in [
            *sources,
            at.value(bools(3)),
            at.value(ints(3, dtype=torch.int8)),
            at.value(floats(2, low=0).half()),
        ]:
            at.repr(stored := source.to(dtype))
            stored.view(torch.uint8)
    with program("casts from " + name) as at:
        stored = at.value(
            torch.tensor([[0, 1.5], [-3, 100]]) if dtype.is_floating_point else torch.tensor([[0, -1], [3, 300]])
        )
        stored = stored.to(dtype).t()
        stored.tolist()
        stored[1, 0].item()
        for other in ORDINARY:
            stored.to(other)
        for other in STORAGE_DTYPES:
            at.repr(stored[1, 1].to(getattr(torch, other)))
        limits = at.finfo(dtype) if dtype.is_floating_point else at.iinfo(dtype)
        for field in ["bits", "min", "max", *(["eps", "tiny"] if dtype.is_floating_point else [])]:
            getattr(limits, field)
    with program("ops on " + name) as at:
        x = at.value(torch.tensor([[1, 0], [-3, 4]])).to(dtype)
        for result in of_any(at, x) + ([] if dtype.is_floating_point else of_unsigned(at, x)):
            if torch.is_tensor(result.value) and result.value.dtype == dtype:
                at.repr(result)
        if dtype.is_floating_point:
            leaf = at.value(floats(3).requires_grad_())
            at.autograd.grad(leaf.to(dtype).float().mul(floats(3)).sum(), [leaf])
