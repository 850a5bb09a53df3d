"""Norms of vectors and matrices, and distances."""

from math import inf

import torch
from listing import call, floats, op

for order in (2, 1, 0, inf, -inf, 3, 0.5, -1):
    op("linalg.vector_norm", floats(2, 3, 2), order, dim=[0, 2], keepdim=order == 1)
    op("linalg.vector_norm", torch.tensor([[0.0, 2.0, -2.0], [0.0, 0.0, 0.0]]), order, dim=1).only("grad")
    call("cdist", floats(3, 2), floats(4, 2), p=order)
for order in (2, 1, 0, inf, 3, 1.5, 0.5):
    op("cdist", floats(2, 3, 2), floats(4, 2), p=order).only("grad", "empty")
    op("nn.functional.pdist", floats(4, 3), p=order).only("grad")
op("linalg.vector_norm", floats(3), dtype=torch.float64)
call("linalg.matrix_norm", floats(2, 2), 3)
call("linalg.cond", floats(2, 2), 3)
for order in ("fro", "nuc", 1, -1, 2, -2, inf, -inf):
    op("linalg.matrix_norm", floats(3, 2, 2), order, dim=[2, 0], keepdim=order in (2, 1)).without("special", "dtypes")
    op("linalg.cond", floats(2, 3, 3) + 4 * torch.eye(3), order).only("grad", "mistakes", "empty")
    call("linalg.cond", torch.tensor([[1.0, 0.0], [0.0, 0.0]]), order)
op("linalg.matrix_norm", floats(2, 3))
op("linalg.norm", floats(2, 3, 2))
op("linalg.norm", floats(2, 3), 1)
op("linalg.norm", floats(2, 3), 3, dim=1)
op("norm", floats(2, 3))
op("norm", floats(2, 3), 1, -1, True)
op("norm", floats(2, 3), "nuc").without("special")
call("ops.aten.norm.ScalarOpt_dim", floats(2, 3), 3, [1])
op("renorm", floats(3, 2, 2), 2, 0, 2)
op("nn.functional.normalize", floats(2, 3))
op("nn.functional.normalize", torch.zeros(2, 3), p=1, dim=0).only("grad")
for dim in (0, 1, -1):
    op("norm_except_dim", floats(2, 3, 2), 2, dim).only("grad")
op("_weight_norm", floats(2, 3), floats(2, 1)).only("grad")

op("dist", floats(2, 3), floats(3), 3)
op("nn.functional.pairwise_distance", floats(2, 3), floats(3), keepdim=True)
op("nn.functional.cosine_similarity", floats(2, 3), floats(1, 3))
op("cosine_similarity", floats(2, 3), floats(2, 3) / 10, dim=-1, eps=1).only("grad")
op("cdist", floats(3, 2), floats(4, 2))
op("cdist", floats(2, 3, 2), floats(4, 2), compute_mode="use_mm_for_euclid_dist").only("grad", "mistakes")
call("cdist", floats(3, 2), floats(4, 2), compute_mode="fast")
op("pdist", floats(4, 3))
