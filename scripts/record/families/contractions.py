"""einsum and its kin, and covariance."""

import torch
from listing import call, floats, ints, op

op("einsum", "bij,bjk->bik", floats(2, 2, 3), floats(2, 3, 2))
op("einsum", "iji", floats(3, 2, 3))
op("einsum", "i,j", floats(2), floats(3))
for equation, *shapes in (
    ("ij->ji", (2, 3)),
    ("ii->i", (3, 3)),
    ("iii", (2, 2, 2)),
    ("ba,aC", (2, 3), (3, 2)),
    ("ij,jk->ki", (2, 3), (3, 4)),
    ("ij,kl->ik", (2, 3), (2, 2)),
    ("ij, ij -> i", (2, 1), (1, 3)),
    ("...ij,...jk", (2, 1, 2, 3), (3, 3, 2)),
    ("i...,i...->", (2, 3), (2, 2, 1)),
    ("i...j->...i", (2, 3, 2, 2)),
    (",i->i", (), (3,)),
    ("ij,kl,jk,l->i", (2, 3), (4, 2), (3, 4), (2,)),
    ("bn,anm,bm->ba", (2, 3), (2, 3, 2), (2, 2)),
    ("i,i,i", (3,), (3,), (1,)),
):
    op("einsum", equation, *[floats(*shape) for shape in shapes]).only("grad", "empty", "mistakes")
for equation in ("i", "i,j,k", "i$,j", "i..,j", "...i...,j", "i,j->k", "i,j->ii", "i,j->.", "i,j->......", "i,j->1"):
    call("einsum", equation, floats(2), floats(3))
call("einsum", "...,...", floats(2), floats(3))
call("einsum", "ij,j", [floats(2, 3), floats(3)])
call("einsum", floats(2, 2, 3), [..., 0, 30], floats(3, 2), [30, 1], [..., 1, 0])
call("einsum", floats(2, 3), [1, 0])
call("einsum", floats(2), [52])
call("ops.aten.einsum", "ij,jk,k", [floats(2, 3), floats(3, 2), floats(2)], path=[1, 2, 0, 1])

op("tensordot", floats(2, 3, 2), floats(3, 2, 4))
op("tensordot", floats(2, 3, 1), floats(4, 2), dims=[[0, 2], [1, 0]])
call("tensordot", floats(2), floats(3), dims=0)
call("tensordot", floats(2, 3), floats(3, 2), dims=torch.tensor([[0], [1]]))
call("tensordot", floats(2, 3), floats(3, 2), dims=torch.tensor(1))
op("kron", floats(2, 2), floats(2, 1, 3)).without("strided")
op("cross", floats(3, 2), floats(3, 2))
op("linalg.cross", floats(2, 3), floats(1, 3))
op("linalg.vecdot", floats(2, 3), floats(3))
op("linalg.multi_dot", [floats(3), floats(3, 2), floats(2, 4), floats(4, 2)])
op("linalg.vander", floats(2, 3), N=4)
op("vander", floats(3)).without("grad", "complex_grad")
call("vander", floats(3), 2, True)

op("cov", floats(3, 5))
op("cov", floats(2, 4), correction=2, fweights=ints(4, low=1), aweights=floats(4, low=0.5))
call("cov", floats(2, 1), aweights=floats(1, low=0.5))
call("cov", floats(2, 2), fweights=torch.zeros(2, dtype=torch.int64))
op("corrcoef", floats(3, 5))
call("corrcoef", floats(5))
