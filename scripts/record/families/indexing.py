"""Gathers, scatters, masks and embeddings."""

import torch
from listing import bools, call, floats, ints, op, program

tensor = torch.tensor
spread = tensor([[0, 2], [1, 0]])
repeats = tensor([[0, 0, 2], [1, 1, 1]])
mask = tensor([[True, False, True], [False, True, True]])

op("gather", floats(2, 3), 1, repeats)
op("gather", floats(3, 3), 0, spread.int()).only("plain", "strided")
op("gather", floats(), 0, tensor(0)).only("plain", "grad")
op("scatter", floats(2, 3), 1, spread, floats(2, 2))
op("scatter", floats(2, 3), 1, spread, 1.5)
op("scatter", floats(2, 3), 1, repeats, floats(2, 4), reduce="multiply").only("plain", "forms")
op("scatter", floats(2, 3), 1, repeats, 2, reduce="add").only("plain", "forms")
op("scatter_add", floats(2, 3), -1, repeats, floats(2, 3))
op("index_select", floats(3, 2), 0, tensor([2, 0, 2]))
op("index_select", floats(2, 3), 1, tensor(1)).only("plain", "grad")
op("index_add", floats(2, 3), 1, tensor([2, 0, 2]), floats(2, 3), alpha=2)
op("index_copy", floats(3, 2), 0, tensor([2, 0]), floats(2, 2))
op("index_fill", floats(2, 3), 1, tensor([-1, 0]), 4)
op("index_fill", floats(2, 3), 1, tensor([-1, 2]), floats()).only("plain", "forms", "mistakes")
op("index_fill", floats(2, 3), 1, tensor([2, 2]), floats()).only("grad")

for reduce in ("sum", "prod", "mean", "amax", "amin"):
    for include_self in (True, False):
        kinds = ("plain", "grad") if include_self else ("plain", "forms", "grad", "special", "dtypes")
        options = {"include_self": include_self}
        op("scatter_reduce", floats(2, 3), 1, repeats, floats(2, 3), reduce, **options).only(*kinds)
        # Zeros and ties take other paths through the gradients.
        levels = tensor([[0.0, 2, 0], [1, 0, 0]])
        op("scatter_reduce", levels + 1, 1, repeats, levels, reduce, **options).only("grad")
        if reduce != "sum":
            op("index_reduce", floats(2, 2), 0, tensor([1, 1, 1]), floats(3, 2), reduce, **options).only(*kinds)
op("index_reduce", floats(2, 2), 0, tensor([1, 0, 1]), floats(3, 2), "mean").only("strided", "empty", "mistakes")

for outside in (3, -1, -4):
    index = tensor([0, outside])
    call("gather", floats(3), 0, index)
    call("scatter", floats(3), 0, index, 1)
    call("take", floats(3), index)
    call("put", floats(3), index, floats(2))
    call("index_fill", floats(3), 0, index, 1)
    call("index_copy", floats(3), 0, index, floats(2))
    call("nn.functional.embedding", index, floats(3, 2))
    call("nn.functional.embedding_bag", index[None], floats(3, 2))
    call("nn.functional.embedding_bag", index[None], floats(3, 2), mode="max")
    call("nn.functional.one_hot", index, 3)
    for dim in (0, 1, 2):
        call("index_select", floats(3, 3, 3), dim, index)
        call("index_add", floats(3, 3, 3), dim, index, floats(3, 3, 3).narrow(dim, 0, 2))

op("masked_fill", floats(2, 3), mask[0], -1.5)
op("masked_fill", floats(3), mask, floats())
op("masked_select", floats(3), mask)
op("masked_scatter", floats(2, 3), mask, floats(5))
op("take", floats(2, 3), tensor([[5, -2], [0, 5]]))
op("put", floats(2, 3), tensor([5, -2, 0]), floats(3))
op("put", floats(2, 3), tensor([5, 5, 0]), floats(3), True).only("plain", "grad")
op("take_along_dim", floats(2, 3), tensor([[2, -1]]), 1)
op("take_along_dim", floats(2, 3), spread).only("plain", "grad")

op("nonzero", floats(2, 3) * mask)
op("nonzero", floats(2, 2, 2) * bools(2, 2, 2), as_tuple=True).only("plain", "strided")
call("nonzero", tensor(1.0))
call("nonzero", tensor(1.0), as_tuple=True)
call("nonzero", mask, as_tuple=False, out=ints(0))
op("argwhere", mask).only("plain", "forms")
op("nonzero_static", mask, size=6, fill_value=-5).only("plain", "mistakes")
call("nonzero_static", mask, size=2)
op("unravel_index", tensor([[7, 23], [0, 30]]), [2, 3, 4])
call("unravel_index", tensor(2**62 + 1), [2, 2**62])

op("nn.functional.one_hot", spread)
op("nn.functional.embedding", repeats, floats(4, 2))
op("nn.functional.embedding", repeats, floats(4, 2), padding_idx=-4, scale_grad_by_freq=True).only("grad", "mistakes")
words, starts = tensor([1, 2, 1, 3, 0]), tensor([0, 2, 2])
for mode in ("sum", "mean", "max"):
    op("nn.functional.embedding_bag", words, floats(4, 2), starts, mode=mode).without("forms", "mistakes")
    op("nn.functional.embedding_bag", repeats, floats(4, 2), mode=mode, padding_idx=1).only("plain", "grad")
    call("nn.functional.embedding_bag", words, floats(4, 2), tensor([0, 2, 5]), mode=mode, include_last_offset=True)
op("nn.functional.embedding_bag", words, floats(4, 2), starts, mode="sum", per_sample_weights=floats(5)).only("grad")
op("nn.functional.embedding_bag", words, floats(4, 2), starts, scale_grad_by_freq=True).only("grad")
call("nn.functional.embedding_bag", words, floats(4, 2), tensor([1, 2]))
call("nn.functional.embedding_bag", words, floats(4, 2), tensor([0, 6]))

with program("max_norm") as at:
    weight = at.value(floats(4, 3))
    at.nn.functional.embedding(spread, weight, max_norm=1.5, norm_type=1)
    at.value(weight)

with program("writes through a view") as at:
    x = at.value(floats(3, 4))
    x.t().put_(tensor([1, -1]), tensor([7.0, 8]))
    x.t().narrow(0, 1, 2).masked_scatter_(mask, floats(4))
    x.select(1, 0).index_add_(0, tensor([2, 2]), floats(2))
    at.value(x)

with program("fills of an expanded tensor") as at:
    x = at.value(floats(3))
    x.expand(2, 3).masked_fill_(tensor([[True, False, False], [False, False, False]]), 7)
    x.expand(2, 3).index_fill_(1, tensor([2]), 8)
    at.value(x)

with program("gradient of a source larger than the index") as at:
    source = at.value(floats(2, 3)).requires_grad_()
    at.autograd.grad(at.zeros(2, 3).scatter_add(0, tensor([[1]]), source).sum(), source)
