import torch
from listing import call, floats, ints, op, program

x, cube, row = floats(2, 3), floats(2, 3, 2), floats(3)

op("cat", [x, floats(2, 1)], 1)
op("cat", [x, floats(0), ints(1, 3)]).only("plain", "grad")
op("stack", [x, floats(2, 3)], 1)
op("stack", [x, floats(2, 3)], -1).only("plain", "grad")
for name in "concat", "concatenate", "hstack", "vstack", "row_stack", "dstack", "column_stack":
    op(name, [row, floats(3)]).only("plain", "forms", "grad", "mistakes")
    call(name, [])
op(".repeat", x, [2, 1, 2])
op("tile", x, [2])
op("repeat_interleave", x, 2, 1)
op("repeat_interleave", x, torch.tensor([1, 0, 2]), 1, output_size=3)
op("repeat_interleave", torch.tensor([1, 0, 2])).only("plain", "mistakes")
op("flip", cube, [0, -1])
op("fliplr", x).only("plain", "grad", "mistakes")
op("flipud", row).only("plain", "grad", "mistakes")
op("roll", x, [1, -4], [0, 1])
op("roll", x, 2).only("plain", "grad", "strided")
op("rot90", cube, 1, [1, 2])
for turns in 0, 2, -1:
    op("rot90", x, turns).only("plain", "grad")
op("tril", cube, -1)
op("triu", x, 1)
op("tril_indices", 3, 4, 1).only("plain", "mistakes")
op("triu_indices", 4, 3, -1, dtype=torch.int32).only("plain", "mistakes")
op("diag", row, 1)
op("diag", x, -1).only("plain", "grad")
op("diagflat", floats(2, 2), -1).only("plain", "grad")
op("diag_embed", x, 1, 0, 2)
op("block_diag", x, row, floats())
op("meshgrid", row, floats(2), indexing="xy")
op("meshgrid", [row, floats(), floats(2)], indexing="ij").only("plain", "grad")
for matrix in ints(2, 3), ints(2, 40, high=900), x * 1e-3, x * 1e7, x * 100, x.pow(40), floats(2, 20):
    call("meshgrid", matrix, indexing="ij")
op("cartesian_prod", row, floats(2))
op("combinations", floats(4), 3)
op("combinations", row, 2, True).only("plain", "grad")
op("slice_scatter", x, floats(2, 2), 1, 0, 3, 2)
op("select_scatter", x, row, 0, 1)
op("diagonal_scatter", x, floats(2), 1)
op("as_strided_scatter", x, floats(2, 2), [2, 2], [1, 2], 1).only("plain", "grad")

with program("fill_diagonal_") as at:
    for shape in [3, 3], [2, 4], [7, 2], [9, 3], [2, 2, 2], [2, 2, 3], [3], [0, 2]:
        for wrap in False, True:
            at.zeros(shape).fill_diagonal_(2, wrap)
    at.zeros(3, 4)[1:, 1:].t().fill_diagonal_(1)

with program("memory format") as at:
    images = at.value(floats(2, 3, 2, 2)).contiguous(memory_format=torch.channels_last)
    for result in at.cat([images, images], 1), at.cat([images, images.contiguous()]), images.flip(1), images.roll(1, 2):
        result.stride()
    for result in images.tril(), images.repeat(1, 1, 1, 2), at.stack([images, images]), at.zeros_like(images[:, :2]):
        result.stride()
