"""Subscripts, read and assigned, and how tensors print."""

import torch
from listing import call, floats, ints, op, program

rows, mask = torch.tensor([1, -2]), torch.tensor([True, False, True])
SUBSCRIPTS = [
    (1,), (-1, slice(None, None, 2)), (..., None, 0), (slice(1, None), ..., slice(-9, 2)), (None, True), (False,),
    (rows,), (slice(None), mask), (rows, slice(None), rows), (0, slice(None), rows), (rows[:, None], rows),
    ([0, 1], [2, 0]), (torch.tensor(1), torch.tensor(True)), (floats(2, 3) > 0,), (slice(None), rows.int()),
    (2,), (0, 0, 0, 0), (mask,), (torch.tensor([5]),), (rows.float(),),
    (slice(None, None, -1),), (slice(None, None, 0),), (0.5,), (slice(None), torch.tensor([3, 4])),
]  # fmt: skip
for subscript in SUBSCRIPTS:
    for value in (7, floats(1, 1), floats(5)):
        with program("subscripts") as at:
            x = at.value(floats(2, 3, 4))
            y = x[subscript]
            x[subscript] = value
            at.value([x, y])

op("index_put", floats(3, 2), [torch.tensor([2, 0])], floats(2))
op("index_put", floats(3, 2), [torch.tensor([1, 1]), torch.tensor([0, 0])], floats(2), accumulate=True)
op("ops.aten.index.Tensor", floats(2, 3), [None, torch.tensor([2, 2, 0])]).without("mistakes")

for tensor in [
    floats(), floats(2, 2, 2), floats(30), floats(40, 30), floats(3) * 1e-6, floats(3) * 1e9, floats(4).round(),
    torch.tensor([0.03125, 0.09375, -0.0, 2.5]), torch.tensor([torch.nan, -torch.inf, 1.0]), torch.tensor([1e30]).double(),
    floats(0), floats(2, 0), ints(0), ints(2, 3), ints(3).int(), ints(3) > 1, torch.tensor([2**62, -1]), floats(3).half(),
    floats(3).bfloat16(), torch.complex(floats(2, 5), floats(2, 5)), floats(2).cdouble(), floats(12).requires_grad_(),
]:  # fmt: skip
    call("repr", tensor)

with program("grad_fn") as at:
    w, labels = at.value(floats(2, 2).requires_grad_()), ints(2, high=2)
    F = at.nn.functional
    for made in (w.add(1), w.mul(w), w.mm(w), w.sum(), w.sum(0), w.t(), w[0], w[:, 1:], w.view([4]), w.softmax(0)):
        at.repr(made)
    for loss in (F.cross_entropy(w, labels), F.mse_loss(w, floats(2, 2)), F.linear(w, w, w[0]), F.layer_norm(w, [2])):
        at.repr(loss)
