"""Exports small modules, one for each feature of the format, to test/export/programs.jsonl.gz."""

import collections
import dataclasses
import math
import pathlib
from collections.abc import Callable, Iterator
from typing import Any

import torch
from exporting import call, record
from output import write_cases
from program import Json
from torch import Tensor, nn, randn
from torch._higher_order_ops import map as map_rows
from torch._higher_order_ops import scan
from torch.export import Dim

Pair = collections.namedtuple("Pair", ["low", "high"])
torch.utils._pytree._register_namedtuple(Pair, serialized_type_name="programs.Pair")


@dataclasses.dataclass
class Scores:
    logits: Tensor
    extra: Tensor | None = None


torch.export.register_dataclass(Scores, serialized_type_name="programs.Scores")


class Function(nn.Module):
    """A module whose `forward` is the given function, and whose members are the keywords."""

    def __init__(self, forward: Callable[..., Any], **members: Any) -> None:
        super().__init__()
        self.forward = forward.__get__(self)
        for name, member in members.items():
            setattr(self, name, member)


def classifier(self: Any, images: Tensor) -> Tensor:
    return self.head(self.body(images).mean((2, 3))) * self.scale + self.shift


def nested(self: Any, batch: dict[str, Any], pair: Pair, factor: int, *, mask: Tensor, mode: str, bias: None) -> Any:
    total = (batch["x"] + batch["rest"][0] - batch["rest"][1]) * factor
    kept = total.masked_fill(mask, -math.inf) if mode == "mask" else total
    return {"kept": kept, "parts": [total.sum(0), (pair.high - pair.low, None)], "count": 3, "size": total.size(0)}


def records(self: Any, x: Tensor) -> Any:
    return Pair(x.amin(), x.amax()), Scores(x.softmax(0))


def counter(self: Any, x: Tensor, cache: Tensor) -> Tensor:
    self.steps.add_(1)
    self.total[1:].add_(x[1:])
    cache.mul_(2)
    return self.total / self.steps + cache


def tied(self: Any, tokens: Tensor) -> Tensor:
    return self.head(self.embed(tokens).tanh())


def sizes(self: Any, x: Tensor, y: Tensor, z: Tensor) -> Any:
    n = x.size(0)
    steps = torch.arange(n)
    scaled = steps * (n / 2) + steps * torch.sym_sqrt(n) + math.trunc(n * 0.7) + torch.sym_max(n, 4) ** 2
    return scaled, y.view(n, 2) + x[:, None], z[1:] * x, steps * (n // 3 - n % 3), steps * torch.sym_float(n)


def guarded(self: Any, x: Tensor, count: int) -> Tensor:
    return (x.view(-1, 4) if x.size(0) % 4 == 0 and x.size(0) > count else x) + count


def experts(self: Any, x: Tensor) -> Tensor:
    chosen = self.gate(x).argmax(-1)
    out = torch.zeros_like(x)
    for number, expert in enumerate(self.experts):
        (rows,) = torch.where(chosen == number)
        out.index_add_(0, rows, expert(x[rows]))
    return out


def prefix(self: Any, x: Tensor, length: Tensor, factor: Tensor) -> Any:
    n = length.item()
    torch._check(n >= 0)
    torch._check(n <= x.size(0))
    return x.narrow(0, 0, n), torch.arange(3) * factor.item(), x[x > 0]


def modes(self: Any, x: Tensor) -> Tensor:
    with torch.no_grad():
        fixed = self.first(x)
    with torch.autocast("cpu", enabled=False):
        return self.second(x) * fixed + self.first(x)


def mixed_precision(self: Any, x: Tensor) -> Any:
    with torch.autocast("cpu"):
        low = self.first(x).relu()
        with torch.autocast("cpu", enabled=False):
            full = self.first(x)
        return low, full, nn.functional.mse_loss(low, full)


def branch(self: Any, x: Tensor) -> Tensor:
    y = torch.cond(x.sum() > 0, lambda v: self.yes(v), lambda v: self.no(v).cos(), (x,))
    low, high = torch.cond(x.size(0) > 2, lambda v: (v - 1, v + 1), lambda v: (v * 2, v * 3), (y,))
    return low * high


def loop(self: Any, x: Tensor, limit: Tensor) -> Any:
    return torch.while_loop(lambda i, v: i < limit, lambda i, v: (i + 1, self.step(v).tanh()), (torch.tensor(0), x))


def rows(self: Any, xs: Tensor, y: Tensor) -> Any:
    carry, outputs = scan(lambda c, x: (c * 0.5 + x, (c * x * y).sin()), torch.zeros(3), xs)
    return map_rows(lambda x, other: x.cos() + other, xs, y), carry, outputs


def vectorized(self: Any, xs: Tensor, ys: Tensor) -> Any:
    inner = torch.vmap(lambda x, y: (x.dot(y), (x * 2).max(0)[0]), (None, 1))
    return torch.vmap(inner, (0, None))(xs, ys), torch.vmap(torch.sin)(xs[:0])


def rare(self: Any, x: Tensor, points: Tensor) -> Any:
    y = x.clone().pow_(2).transpose_(0, 1).ldexp_(torch.tensor(1.0)).float_power(2).float()
    rows, matrices = points.repeat(1, 2), torch.stack([x, -x]).repeat(1, 2, 2)
    groups = torch._grouped_mm(rows.bfloat16(), matrices.bfloat16(), torch.tensor([3, 8], dtype=torch.int32))
    total = torch.add(x, y, out=torch.empty(4, 4))
    functions = torch.special.xlogy(2, y), torch.special.airy_ai(x), nn.functional.rrelu(x), x.long() << 2
    return groups, total, functions, self.pair(x, y), torch.lu(x)[0], torch.histogramdd(points[:, :2], [2, 2])[0]


def solvers(self: Any, a: Tensor) -> Any:
    padded = nn.utils.rnn.pad_sequence([a, a[:1]])
    return torch.linalg.cholesky(a), a.inverse(), torch.linalg.solve(a, a[0]), a.det(), a.logdet(), padded


def scalars(self: Any, x: Tensor) -> Any:
    whole = x.long()
    return whole * 2.0, whole * 2, whole + (2**62 + 1), x * 1j, x.clamp(max=math.inf)[1:], torch.full((2,), math.nan)


def recurrent(self: Any, x: Tensor) -> Tensor:
    return self.up(self.gru(x)[0].transpose(1, 2))


def network() -> nn.Module:
    body = nn.Sequential(nn.Conv2d(1, 2, 3, padding=1), nn.BatchNorm2d(2), nn.ReLU(), nn.MaxPool2d(2))
    scale = nn.Buffer(torch.tensor(2.0), persistent=False)
    return Function(classifier, body=body, head=nn.Linear(2, 3), scale=scale, shift=randn(3))


def programs() -> Iterator[Json]:
    images = [call(randn(n, 1, side, 4)) for n, side in ((2, 4), (1, 4), (3, 4), (9, 4), (2, 6))]
    batch = [{0: Dim("batch", max=8)}]
    yield record("classifier", network(), images, dynamic_shapes=batch, train=True)
    yield record("classifier decomposed", network(), images, dynamic_shapes=batch, decompose=True)

    def arguments(n: int, factor: int = 2, mode: str = "mask") -> Any:
        data = {"x": randn(n, 2), "rest": [randn(2), randn(2)]}
        return call(data, Pair(randn(2), randn(2)), factor, mask=randn(2) > 0, mode=mode, bias=None)

    calls = [arguments(3), arguments(4), arguments(3, factor=5), arguments(3, mode="keep")]
    free = [{"x": {0: Dim.DYNAMIC}, "rest": [None, None]}, Pair(None, None), None, None, None, None]
    yield record("nested", Function(nested), calls, dynamic_shapes=free)
    yield record("records", Function(records), [call(randn(3))])

    for decompose in (False, True):
        suffix = " decomposed" * decompose
        state = Function(counter, steps=nn.Buffer(torch.tensor(0)), total=nn.Buffer(torch.zeros(3)))
        yield record(f"counter{suffix}", state, [call(randn(3), randn(3)) for _ in range(3)], decompose=decompose)
        mixture = Function(experts, gate=nn.Linear(2, 3), experts=nn.ModuleList(nn.Linear(2, 2) for _ in range(3)))
        calls = [call(randn(n, 2)) for n in (6, 2)]
        yield record(f"experts{suffix}", mixture, calls, dynamic_shapes=batch, train=True, decompose=decompose)
        calls = [call(randn(4), torch.tensor(n), torch.tensor(2.0)) for n in (2, 0, 5)]
        yield record(f"prefix{suffix}", Function(prefix), calls, decompose=decompose)
        mixed = Function(rare, pair=nn.Bilinear(4, 4, 2))
        yield record(f"rare ops{suffix}", mixed, [call(randn(4, 4), randn(8, 4))], decompose=decompose)
        calls = [call(torch.eye(2) + 1), call(torch.ones(2, 2))]
        yield record(f"solvers{suffix}", Function(solvers), calls, decompose=decompose)
        layers = {"gru": nn.GRU(2, 2, batch_first=True), "up": nn.ConvTranspose1d(2, 1, 3, stride=2)}
        calls = [call(randn(1, 2, 2))]
        yield record(f"recurrent{suffix}", Function(recurrent, **layers), calls, train=True, decompose=decompose)

    language = Function(tied, embed=nn.Embedding(5, 2), head=nn.Linear(2, 5, bias=False))
    language.head.weight = language.embed.weight
    yield record("tied", language, [call(torch.tensor([1, 4]))])

    n = Dim("n", min=3, max=20)
    lengths = ((5, 10, 6), (4, 8, 5), (2, 4, 3), (4, 9, 5), (4, 8, 4))
    calls = [call(*map(randn, three)) for three in lengths]
    yield record("sizes", Function(sizes), calls, dynamic_shapes=[{0: n}, {0: 2 * n}, {0: n + 1}])
    calls = [call(randn(length), count) for length, count in ((8, 3), (12, 5), (6, 3), (8, 9))]
    yield record("guarded", Function(guarded), calls, dynamic_shapes=[{0: Dim.AUTO}, Dim.DYNAMIC])

    pair = Function(modes, first=nn.Linear(2, 2), second=nn.Linear(2, 2))
    yield record("modes", pair, [call(randn(2))], train=True)
    calls = [call(randn(3, 2).abs()), call(-randn(2, 2).abs())]
    yield record("cond", Function(branch, yes=nn.Linear(2, 2), no=nn.Linear(2, 2)), calls, dynamic_shapes=batch)
    calls = [call(randn(2), torch.tensor(limit)) for limit in (3, 0, 6)]
    yield record("while_loop", Function(loop, step=nn.Linear(2, 2)), calls)
    yield record("map and scan", Function(rows), [call(randn(4, 3), randn(3))])
    yield record("vmap", Function(vectorized), [call(randn(2, 3), randn(3, 4))])
    yield record("scalars", Function(scalars), [call(randn(3) * 4)])
    yield record("autocast", Function(mixed_precision, first=nn.Linear(3, 3)), [call(randn(2, 3))])


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.serialization.add_safe_globals([Pair])
    write_cases(pathlib.Path(__file__).resolve().parents[2] / "test" / "export" / "programs.jsonl.gz", list(programs()))
