"""Matrix products, and the broadcasting that they rest on."""

import torch
from listing import call, floats, ints, op, program

F = "nn.functional."

op("mm", floats(2, 3), floats(3, 4))
op("bmm", floats(2, 2, 3), floats(2, 3, 2))
op("addmm", floats(4), floats(2, 3), floats(3, 4), beta=2, alpha=-3)
op("baddbmm", floats(2, 2, 2), floats(2, 2, 3), floats(2, 3, 2), beta=2, alpha=-3)
op("baddbmm", floats(2), floats(2, 2, 3), floats(2, 3, 2), beta=0.5).only("forms", "grad", "mistakes")
op("addbmm", floats(2, 2), floats(3, 2, 3), floats(3, 3, 2), beta=2, alpha=-1)
op("mv", floats(2, 3), floats(3))
op("addmv", floats(2), floats(2, 3), floats(3), beta=2, alpha=3)
op("addr", floats(2, 3), floats(2), floats(3), beta=2, alpha=3)
for name in ("dot", "vdot", "outer", "ger"):
    op(name, floats(3), floats(3))
op("inner", floats(2, 3), floats(2, 1, 3))
op("matmul", floats(2, 1, 2, 3), floats(2, 3, 2))
op("linalg.matmul", floats(2, 3), floats(3)).only("grad")
for a, b in [
    ((3,), (3,)),
    ((3,), (3, 2)),
    ((3,), (2, 3, 2)),
    ((2, 2, 3), (3,)),
    ((2, 3), (2, 3, 2)),
    ((2, 2, 3), (3, 2)),
]:
    op("matmul", floats(*a), floats(*b)).only("grad", "strided", "mistakes")
call("matmul", floats(3), floats(1, 2, 2))
op(F + "linear", floats(2, 2, 3), floats(4, 3), floats(4))
op(F + "linear", floats(3), floats(4, 3)).only("grad", "mistakes")
op(F + "bilinear", floats(2, 3), floats(2, 2), floats(2, 3, 2), floats(2))

unread = torch.full((2, 2), torch.nan)
call("baddbmm", unread, floats(1, 2, 3), floats(1, 3, 2), beta=0)
call("addmm", unread, floats(2, 3), floats(3, 2), beta=0)
call(".baddbmm_", floats(2), floats(1, 2, 3), floats(1, 3, 2))
call("bmm", torch.tensor([[[2**40 + 1]]]), torch.tensor([[[4097]]]))

op(".expand", floats(2, 1), [3, -1, 2])
op(".expand_as", floats(3), floats(2, 3))
op(".sum_to_size", floats(2, 2, 3), [2, 1])
for sizes in ([3, 4], [-1, 3], [], [0, 3]):
    call(".expand", floats(3), sizes)
call(".expand", ints(1), [2, 2], implicit=True)
call(".expand", ints(2).bool(), [])

with program("expand") as at:
    x = at.value(floats(1, 3))
    wide = x.expand([2, 3])
    wide.stride()
    wide.add_(1)
    wide.fill_(2)
    at.value(x)
for depth, rows in ((0, 2), (2, 0)):
    call("baddbmm", floats(), floats(2, rows, depth), torch.ones(2, depth, 2, dtype=torch.bool))
