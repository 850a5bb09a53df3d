"""Inputs for which some tfjs backend's own kernel differs from PyTorch. They are replayed on every backend."""

from math import inf, nan

import torch
from listing import bools, call, floats, program

F = "nn.functional."


def f(*values: object) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.float32)


def i(*values: object) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.int32)


def index(*values: object) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.int64)


# Products: broadcast batches, no terms, integers, vectors, and weights that wasm caches.
call("matmul", floats(2, 2, 1, 1), floats(2, 1, 1, 1))
call("matmul", floats(2, 1, 1, 1), floats(1, 2, 1, 1))
call("mm", floats(2, 0), floats(0, 2))
call("mm", i([4097]), i([4097]))
call("matmul", floats(3), floats(3))
call("einsum", "...ii->...", floats(2, 3, 3))
with program("mm") as at:
    weight = at.value(floats(2, 3))
    at.mm(floats(1, 2), weight)
    at.mm(floats(1, 3), weight.view(3, 2))
    weight.fill_(5)
    at.mm(floats(1, 2), weight)

# On webgl, an elementwise result of odd size has junk beside its elements, which other kernels then add in.
with program("addmm") as at:
    rows = at.sub(floats(3, 3), 5)
    at.mm(rows, rows)
    at.mm(rows, rows.mT)
    at.bmm(rows.view(3, 1, 3).add(1), rows.view(3, 3, 1).add(1))
    at.zeros(2, 3).index_add(0, index(1, 1, 0), rows)
    pixels = at.sub(floats(1, 3, 3, 3), 5).permute(0, 3, 1, 2)
    at.conv2d(pixels, at.sub(floats(1, 1, 3, 3), 5).permute(3, 2, 0, 1))
    at.conv2d(pixels, at.sub(floats(3, 3, 3, 1), 5).permute(2, 3, 0, 1), groups=3)

# Movement: bools, integers, high ranks and empty tensors.
with program("flip") as at:
    flags, neighbour = at.gt(floats(64), 0), at.mul(floats(64), 2)
    flags.flip(0)
    at.value(neighbour)
    flags[::2].clone()
    at.where(flags, flags, flags.logical_not())
    at.nn.functional.pad(flags, [1, 2])
call(F + "pad", f(0, 1, 2), [-1, 0])
call("clone", i(1, 2, 3)[::2])
for shape in ([2] * 5, [2] * 7):
    call("add", floats(*shape), floats(*shape).permute(*reversed(range(len(shape)))))
    call("exp", floats(*shape))
    call("sum", floats(*shape), [1, 3])
    call("where", bools(*shape), floats(*shape), floats(2, 1, 2))
    call("cumsum", floats(*shape), 2)
    call("flip", floats(*shape), [0, 3])
    call(F + "pad", floats(*shape), [1, 0, 0, 1])
    call("clone", floats(*shape, 3)[..., ::2])
call("broadcast_to", f(1), [0])
for name in ("sum", "prod", "all", "mean", "max", "argmax"):
    call(name, f())

# NaN, infinities and ties.
for name in ("argmax", "argmin"):
    call(name, f(1, nan, 3))
call("argmax", f(0, *[1] * 64))
call("topk", f(1, nan, 3, 2), 4)
call("amax", f(-1e30, -2e30))
call("amin", f(1e30, inf))
call("softmax", f(-1e30, -1e30), 0)
call("softmax", floats(3, 2), 0)
call("logsumexp", f(-inf, -inf), 0)
call("clamp", f(nan, 5), 0, 1)
call("clamp", i(1, 5), 2, 3)
call("clamp", f(0, 3), 2, 1)
for name in ("maximum", "minimum"):
    call(name, f(1, nan, 2), f(nan, 1, 3))
for name in ("relu", "exp", "sigmoid", "log", "log1p", "tanh", "erf", "sign", F + "relu6", F + "elu", F + "softplus"):
    call(name, f(nan, inf, -inf, 0, -1))
call("div", f(0, inf, 3), f(0, inf, 3))
call("pow", f(0, 1, -1), f(-1, nan, inf))
call("pow", f(0, 2), -1)
call("floor_divide", f(5.5, 1), f(0.5, 0.1))
call("remainder", f(1e10, 1), f(3, inf))

# Integers and bools.
call("pow", i(5, 2), i(3, -1))
call("div", i(7, 1), i(2, 1))
call("floor_divide", i(1), i(0))
call("add", i(1, 2), 1)
for name in ("sqrt", "sin", "log", "tanh", "sigmoid", "floor", "reciprocal"):
    call(name, i(1, 2))
for name in ("abs", "neg", "sum", "max", "square"):
    call(name, i(16777217, 4097))
call("mul", i(123456789, 1), i(987654321, 1))
call("sum", i(2147483647, 1))
with program("where") as at:
    large, flags = at.value(i(16777217, 16777216)), at.gt(f(1, -1), 0)
    at.where(flags, large, 0)
    at.gather(large, 0, at.argmax(f([1, 0], [0, 1]), 1))
    at.eq(large, flags.int().add(16777216))
    large.float().sub(16777216)
    at.add(flags, flags)
    at.maximum(flags, flags)
call(".int", f(3e9, nan))
call(".bool", f(0.5, nan, 256, 0))
call(".bool", i(-1, 256))

# Precision. A result near zero is magnified, so that the absolute tolerance cannot hide it.
for name in ("expm1", "log1p", "tanh", "sinh", "asinh", "erf", "sin"):
    with program(name) as at:
        small = at.value(f(1e-8, -1e-5, 1e-3, 0.04, -0.09, 0.2))
        getattr(at, name)(small).div(small)
with program(F + "softplus") as at:
    at.nn.functional.softplus(f(-13, -20)).div(f(2e-6, 2e-9))
call("asinh", f(-1e4, 1))
call("sin", f(1, 1e6))
call("arange", 5, 0, 1)
call("linspace", 0, 1, 1)
call("fft.fft", floats(1024))
call("fft.irfft", floats(3, dtype=torch.complex64))
call("div", floats(3, dtype=torch.complex64), floats(3, dtype=torch.complex64))

# Indexing.
call("gather", f([1, 2], [3, 4]), 1, index([1], [0]))
call("gather", f(10, 20, 30), 0, index(3))
call("scatter", f(1, 1, 1), 0, index(3), f(2))
call("scatter", f(1, 1), 0, index(), f())
call("index_put", f(0, 1, 2), [index(-1)], f(5))
call("index_put", f(nan, inf, 2), [index(0, 1, 0)], f(2, 4, 3))
call("index_add", f(0, 0, 0), 0, index(0, 1, 1), f(inf, 1, 2))
with program("getitem") as at:
    at.value(f([0, 1], [2, 3]))[index(0), index(2)]
call(F + "one_hot", index(3), 3)
call("unique", f(3, 1, 3))

# Windows.
image = floats(1, 2, 5, 5)
call("conv2d", image, floats(2, 2, 1, 3))
call("conv2d", floats(1, 4, 4, 4), floats(2, 2, 3, 3), groups=2)
call("conv2d", image, floats(2, 2, 2, 2), stride=2, dilation=2)
call("conv2d", floats(1, 2, 4, 4), floats(2, 2, 3, 3), stride=2, padding=1)
call("conv_transpose2d", floats(1, 2, 2, 2), floats(2, 2, 3, 3), stride=2, padding=1, output_padding=1)
call(F + "max_pool2d", image, [1, 3], 1)
call(F + "max_pool2d", floats(1, 1, 3, 3), 2, 2, ceil_mode=True)
call(F + "max_pool2d", image, 2, 2, 1, ceil_mode=True)
call(F + "max_pool2d", f([[1, nan], [3, 2]], [[1, 1], [1, 1]]), 2, return_indices=True)
call(F + "avg_pool2d", torch.ones(1, 2, 2), 3, 1, 1)
call(F + "interpolate", f([[[0, 1]]]), [1, 4], mode="bilinear")
