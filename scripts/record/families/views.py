import torch
from listing import call, floats, ints, op, program

x, cube, row = floats(2, 3), floats(2, 1, 3), floats(5)
z = floats(2, 3, dtype=torch.complex64)

op(".view", x, [3, -1])
op("reshape", x, [-1])
op(".view_as", x, floats(6)).only("plain", "grad", "mistakes")
op(".reshape_as", x, floats(6)).only("plain", "strided", "grad")
op("flatten", cube, 0, 1)
op("unflatten", floats(2, 4), 1, [2, -1])
op("ravel", x).only("plain", "strided", "grad")
op(".contiguous", x.t()).only("plain", "grad")
op("unsqueeze", x, -1)
op("squeeze", cube, 1)
op("squeeze", cube).only("plain", "forms", "grad")
op("squeeze", cube, [0, 1]).only("plain", "grad", "mistakes")
op("transpose", cube, 0, 2)
op("permute", cube, [2, 0, 1])
op("t", x)
op("movedim", cube, [0, 1], [2, 0])
for name in "swapaxes", "swapdims", "moveaxis":
    op(name, cube, 0, -1).only("plain", "forms", "grad")
for name in "@T", "@H", "@mT", "@mH", "adjoint":
    op(name, z).only("plain", "grad", "mistakes")
op("broadcast_to", cube, [2, 2, 3]).only("plain", "grad", "mistakes")
op(".expand_as", cube, floats(2, 2, 3)).only("plain", "grad")
op("broadcast_tensors", cube, floats(2, 1)).only("plain", "grad", "mistakes")
for shapes in [(2, 1), (3,)], [], [2, (1, 1)], [(2, 3), (1, 3), (4, 3)], [(-1,), (2,)]:
    call("broadcast_shapes", *shapes)
op("select", x, 1, -1)
op("narrow", x, 1, -2, 2)
call("narrow", x, 1, torch.tensor(1), 2)
call("narrow", x, 1, torch.tensor(1.0), 2)
op("diagonal", floats(3, 2, 4), 1, 0, 2)
op(".unfold", floats(2, 6), 1, 3, 2)
op(".unfold", floats(6), 0, 1, 3).only("plain", "grad")
op("as_strided", row, [2, 2], [1, 1], 1).only("plain", "grad")
op("split", row, 2)
op("split_with_sizes", x, [1, 0, 2], 1)
op("chunk", row, 3)
op("unbind", x, 1)
op("tensor_split", row, 3)
op("tensor_split", row, [1, 4, 2]).only("plain", "grad")
op("tensor_split", row, torch.tensor([1, 3])).only("plain", "mistakes")
for name in "hsplit", "vsplit", "dsplit":
    op(name, floats(2, 2, 2), 2).only("plain", "grad", "mistakes")
    call(name, floats(2, 2, 2), [1])
for name in "atleast_1d", "atleast_2d", "atleast_3d":
    op(name, floats(), row, x).only("plain", "grad")
    call(name, row)
for name in "real", "imag", "conj", "view_as_real", "view_as_real_copy":
    op(name, z).only("plain", "grad", "mistakes")
op("view_as_complex", floats(3, 2)).only("plain", "grad", "mistakes")

COPIES = {
    "alias": [],
    "as_strided": [[2], [2]],
    "diagonal": [1],
    "expand": [[2, 2, 3]],
    "narrow": [1, 1, 2],
    "permute": [[1, 0]],
    "select": [0, 1],
    "slice": [1, 0, 3, 2],
    "split": [2, 1],
    "split_with_sizes": [[1, 2], 1],
    "squeeze": [],
    "t": [],
    "transpose": [0, 1],
    "unbind": [],
    "unfold": [1, 2, 1],
    "unsqueeze": [1],
    "view": [[6]],
}
for name, arguments in COPIES.items():
    op(name + "_copy", x, *arguments).only("plain", "forms", "grad")
op("narrow_copy", x, 1, 1, 2).only("mistakes")

with program("view.dtype") as at:
    words = at.value(ints(2, 4, high=2**30, dtype=torch.int32))
    for source in words, words.t(), words[0, 0], words[:, :3], words[0, 1:3], words.flatten()[:6].view(2, 3)[:, :2]:
        for dtype in torch.int32, torch.uint8, torch.int64:
            source.view(dtype)
    words.view(torch.int16).fill_(1)
    at.value(words)
    at.value(z).conj().view(torch.float32)

with program("resize_") as at:
    base = at.arange(6)
    at.value(base.t().resize_(2, 2))
    at.value(base.view(2, 3).t().resize_(3, 2))
    at.value(base[:].resize_as_(at.zeros(1, 5)))
    base[:].resize_(2, 8).stride()
    base[:].resize_(1, 2, 2, 2, memory_format=torch.channels_last).stride()
    at.ones(2, requires_grad=True).resize_(3)

with program("set_") as at:
    source, target = at.arange(6), at.arange(2)
    target.set_(source).is_set_to(source)
    target.set_(source[1:], 1, [2, 2]).fill_(7)
    at.value(source)
    target.set_(source, 0, [2, 2], [1, 2])
    target.set_(source, 0, [2, 2], [1])
    target.set_(source, -1, [2])
    target.set_(source.float())
    target.set_()

with program("grad_fn") as at:
    leaf = at.value(floats(2, 2)).requires_grad_()
    for result in leaf.t(), leaf.squeeze(0), leaf.flatten(), leaf.chunk(2)[0], leaf.split([1, 1])[0], leaf.unbind()[1]:
        at.repr(result)
    for result in at.cat([leaf]), at.stack([leaf]), leaf.repeat(1, 2), leaf.tril(), leaf.flip(0), leaf.roll(1):
        at.repr(result)
    for result in leaf.T, leaf.mT, leaf.diagonal(), leaf.narrow(0, 0, 1), leaf.unfold(0, 1, 1), leaf.double():
        at.repr(result)
    leaf.mul(2).unbind()[0].add_(1)
