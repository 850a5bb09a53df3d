"""Sums, extremes, variances, running totals, ranks and differences."""

import torch
from listing import bools, call, floats, ints, op, program

nan, inf = float("nan"), float("inf")
ties = torch.tensor([[1.0, 3, 3, 0], [2, 2, 0, 0], [5, 1, 5, 5]])
gaps = torch.tensor([[nan, 1, 4, 2], [nan, nan, nan, nan], [3, nan, -1, nan]])

for name in ("sum", "nansum", "mean", "nanmean", "amax", "amin", "count_nonzero", "all", "any"):
    op(name, floats(2, 3)).only("plain", "grad", "empty")
    op(name, floats(2, 3, 2), [0, -1])
    op(name, floats(), 0).only("plain", "grad")
for name in ("prod", "max", "min", "argmax", "argmin"):
    op(name, floats(2, 3))
    op(name, floats(2, 3), -1, keepdim=True)
    op(name, floats(), 0).only("plain", "grad")
for name in ("max", "min", "amax", "amin", "prod", "argmax", "argmin", "aminmax", "median"):
    op(name, ties).only("plain", "grad")
for name in ("max", "min", "amax", "amin", "prod", "cumprod", "cummax", "cummin", "argmax", "mode"):
    op(name, ties, 1).only("plain", "grad")
op("max", floats(2, 3), floats(3))
op("min", floats(2, 3), torch.tensor([1])).only("plain", "grad")
op("aminmax", floats(2, 3))
op("aminmax", floats(2, 3), dim=1, keepdim=True)
op("sum", ints(2, 3, dtype=torch.uint8), 0, dtype=torch.float64).only("plain", "forms")
call("sum", floats(2, 3), 0, out=torch.zeros(3, dtype=torch.float64))
call("mean", ints(3), dtype=torch.float32)
call("all", bools(2, 3), [])
call("any", ints(2, 3, high=2, dtype=torch.uint8), 1, True)
call("argmax", floats(2, 3), keepdim=True)
op("trace", floats(3, 4))

for name in ("var", "std"):
    op(name, floats(2, 3), 1)
for name in ("var_mean", "std_mean"):
    op(name, floats(2, 3), 1).without("special")
for name in ("var", "std", "var_mean", "std_mean"):
    op(name, floats(2, 3), False).only("plain", "grad")
    op(name, floats(2, 3, 2), [0, 2], correction=0.5, keepdim=True).only("plain", "grad")
    op(name, torch.full((7,), 0.1)).only("plain", "grad")
    call(name, floats(1))
    call(name, floats(9, 2) + 1e6, 0)

op("logsumexp", floats(2, 3), 1)
op("special.logsumexp", floats(2, 3) * 500, [0, 1], True).only("plain", "grad")
call("logsumexp", torch.tensor([[-inf, -inf], [inf, 1]]), 1)
call("logsumexp", floats(2, 3), [])
for name in ("cumsum", "cumprod", "cummax", "cummin", "logcumsumexp"):
    op(name, floats(2, 5), 1)
    op(name, floats(), 0).only("plain", "grad", "mistakes")
call(".cumsum_", floats(3), 0, dtype=torch.float64)

for name in ("median", "nanmedian"):
    op(name, floats(2, 3))
    op(name, floats(3, 4), 1).without("dtypes")
    call(name, gaps)
    call(name, gaps[::2], 1)
op("mode", torch.tensor([[1.0, 2, 2, 7], [4, 3, 3, 4]])).without("special")
op("kthvalue", floats(2, 4), 2).without("dtypes")
call("kthvalue", torch.tensor([5, 1, 3]), 2)
for name in ("quantile", "nanquantile"):
    op(name, floats(3, 4), 0.3, 1)
    op(name, floats(3, 4), torch.tensor([0.25, 0.6]), keepdim=True)
    call(name, gaps, 0.5, 1)
    for interpolation in ("lower", "higher", "midpoint", "nearest", "cubic"):
        call(name, torch.arange(11.0), torch.tensor([0.1, 0.25, 0.3, 0.7, 0.9, 1]), interpolation=interpolation)
    call(name, torch.arange(11.0), 0.3, interpolation="higher")
    call(name, torch.arange(11.0), 0.7, interpolation="lower")
call("quantile", floats(3), 1.5)
call("quantile", floats(3), torch.tensor(-0.5))

op("diff", floats(2, 4), 2, 1, floats(2, 1), floats(2, 2))
call("diff", floats(2), 5)
for order in (1, 2):
    op("gradient", floats(3, 4), spacing=0.5, edge_order=order)
    op("gradient", floats(2, 4), spacing=[torch.tensor([0, 1, 1.5, 4])], dim=[1], edge_order=order)
call("gradient", floats(3, 4), spacing=[2, 0.5])
for name in ("trapezoid", "cumulative_trapezoid"):
    op(name, floats(2, 4), floats(4))
    op(name, floats(3, 2), dx=0.5, dim=0)
op("trapz", floats(2, 2, 3), floats(2, 3)).only("plain", "grad")

with program("values changed in place") as at:
    x = at.value(floats(2, 3)).requires_grad_()
    values = x.max(1)[0]
    values.mul_(2)
    at.autograd.grad(values.sum(), x)
