"""Sorts, searches, distinct values and histograms."""

import torch
from listing import call, floats, ints, op, program

tensor = torch.tensor
nan, inf = float("nan"), float("inf")
levels = tensor([[2.0, 1, 2], [0, 0, 5], [2, 1, 2], [2, 1, 2]])

op("sort", floats(2, 4))
op("sort", levels, dim=0, descending=True, stable=True)
op("sort", floats()).only("plain", "grad")
op("argsort", floats(3, 2), 0)
op("msort", floats(3, 2))
op("topk", floats(2, 5), 2).without("dtypes")
op("topk", floats(4, 2), 3, 0, False).only("plain", "grad")
call("topk", tensor([2**62, 2**62 + 1, -1]), 2)
call("topk", tensor([True]), 1)

for name in ("unique", "unique_consecutive"):
    op(name, levels, return_inverse=True, return_counts=True).without("special")
    op(name, levels, return_inverse=True, return_counts=True, dim=0).without("special")
    call(name, levels, dim=-1)
    call(name, levels, return_counts=True)
    call(name, tensor([1, nan, nan, 1]))
    call(name, tensor(3), return_inverse=True)
call("unique", tensor([[2**62 + 1, 0], [2**62, 0]]), dim=0)
call("ops.aten._unique2.default", levels, True, False, True)
call("ops.aten.unique_consecutive.default", levels, True)

op("isin", levels, tensor([5.0, 1, 7]))
call("isin", tensor([1, inf, nan, 3]), tensor([nan, 3, nan, nan]), invert=True)
call("isin", levels, 2)
call("isin", 5, levels)
rising = tensor([[1.0, 2, 2, 6], [-3, 0, 0, 1]])
op("searchsorted", rising, tensor([[2.0, 7], [0, -4]]))
call("searchsorted", rising[0], 2, side="right", out_int32=True)
call("searchsorted", rising[0], 2, side="left", right=True)
for sorter in ([1, 2, 0], [1, 3, 0]):
    call("searchsorted", tensor([5, 1, 3]), tensor([2.5, 5]), sorter=tensor(sorter))
op("bucketize", levels, rising[0], right=True)
call("bucketize", 2, rising[0])

op("bincount", ints(6), minlength=7)
op("bincount", ints(6), floats(6))
op("histc", floats(12), 4, -1, 2)
call("histc", levels, 5)
call("histc", torch.arange(11) / 10, 10, 0, 1)
op("histogram", floats(12), 3, weight=floats(12, low=0), density=True)
op("histogram", levels, tensor([0.5, 1, 2, 5]))
call("histogram", tensor([1, nan, 2]), 2, range=[0, 2])
call("histogram", floats(3), 2, range=[2, 0.5])
op("histogramdd", floats(8, 2), [2, 3], density=True)
call("histogramdd", floats(8, 2), 2, range=[-1, 1, -2, 2])
call("histogramdd", levels[:, :2], [tensor([0.0, 1, 2]), tensor([0.0, 3])], weight=floats(4))

with program("top values changed in place") as at:
    x = at.value(floats(2, 4)).requires_grad_()
    values = x.topk(2)[0]
    values.div_(values.sum(-1, True))
    at.autograd.grad(values.select(1, 0).sum(), x)
