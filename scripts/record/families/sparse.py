"""Sparse COO, CSR and CSC tensors. A sparse result is checked by its text, its dense form and its gradient."""

from collections.abc import Callable
from typing import Any

import torch
from listing import floats, ints, program

INDICES = torch.tensor([[2, 0, 1, 2, 0, 2], [3, 1, 0, 3, 0, 1]])
VALUES = floats(6, low=0.1, high=0.45) * torch.tensor([1, -1, 1, 1, 1, -1])
DENSE, RIGHT, WEIGHTS = floats(3, 4), floats(4, 2), floats(64)
Step = Callable[[Any, Any], Any]


def made(at: Any, kind: str) -> Any:
    if kind == "hybrid":
        return at.sparse_coo_tensor(torch.tensor([[2, 0, 2]]), DENSE, (3, 4))
    loose = at.sparse_coo_tensor(INDICES, VALUES.clone(), (3, 4))
    return loose if kind == "loose" else loose.coalesce() if kind == "coo" else getattr(loose, f"to_sparse_{kind}")()


def show(at: Any, result: Any) -> None:
    if isinstance(result.value, torch.Tensor) and result.value.layout != torch.strided:
        at.repr(result)
        result.to_dense()


def cases(name: str, kinds: str, *steps: Step) -> None:
    for kind in kinds.split():
        for step in steps:
            with program(name) as at:
                show(at, step(at, made(at, kind)))


def gradients(name: str, kinds: str, *steps: Callable[[Any, Any, Any], Any]) -> None:
    """Each step also gets a dense matrix that requires a gradient."""
    for kind in kinds.split():
        for step in steps:
            with program(f"{name} gradient") as at:
                leaves = made(at, kind).requires_grad_(), at.clone(DENSE).requires_grad_()
                result = step(at, *leaves)
                result.grad_fn.name()
                dense = result.to_dense()
                dense.mul(WEIGHTS[: dense.value.numel()].view(dense.value.shape)).sum().backward()
                for grad in (leaf.grad for leaf in leaves):
                    if grad.value is not None:
                        at.repr(grad.layout)
                        grad.to_dense()


def method(name: str, *args: Any, **kwargs: Any) -> Step:
    return lambda _, x: getattr(x, name)(*args, **kwargs)


def other(at: Any, x: Any) -> Any:
    return at.mul(DENSE, DENSE > 0).to_sparse(layout=x.layout)


COO, ALL = "loose coo hybrid", "loose coo hybrid csr csc"
MATRICES = "loose coo csr csc"

for indices, values, *size in [
    ([[0, 1], [2, 0]], [1.5, 2], (2, 3)),
    ([[0, 1], [2, 0]], [1, 2]),
    ([[0, 1]], [True, False]),
    ([[0, 1]], [[1.5, 2], [3, 4]], (3, 2)),
    ([[0]], 3.5),
    ([[], []], [], (2, 2)),
    (ints(2, 600, high=50), floats(600)),
    (ints(1, 4), floats(4, 300, dtype=torch.float64)),
    (torch.tensor([[0, 1]], dtype=torch.int32), floats(2, dtype=torch.complex64)),
    ([0, 1], [1, 2], (2,)),
    ([[0, 1]], [1, 2, 3], (2,)),
    ([[0, 5]], [1, 2], (2,)),
    ([[0, -1]], [1, 2]),
    ([[0, 1]], [1, 2], (2, 2)),
    ([[0, 1]], [[1, 2], [3, 4]], (2, 3)),
]:
    with program("sparse_coo_tensor") as at:
        show(at, at.sparse_coo_tensor(indices, values, *size, check_invariants=True))

with program("sparse_coo_tensor") as at:
    show(at, at.sparse_coo_tensor(size=(2, 3)))
    show(at, at.sparse_coo_tensor((2, 3), dtype=torch.int32))
    show(at, at.sparse_coo_tensor([[0, 1]], [1, 2], dtype=torch.float64, requires_grad=True))
    at.sparse_coo_tensor([[0, 1]], [1, 2], is_coalesced=True).indices()
    at.sparse_coo_tensor([[1, 0]], [1, 2], is_coalesced=True, check_invariants=True)
    show(at, at.sparse.FloatTensor(INDICES, VALUES, torch.Size([3, 4])))
    show(at, at.sparse.FloatTensor(2, 3))
    values = at.clone(VALUES)
    sharing = at.sparse_coo_tensor(INDICES, values)
    values.mul_(2)
    show(at, sharing)
    sharing.mul_(2)
    sharing._values().add_(1)
    show(at, sharing)

for name in "sparse_csr_tensor", "sparse_csc_tensor":
    for starts, places, *size in [
        ([0, 1, 2], [0, 3]),
        ([0, 0, 2], [0, 1], (2, 2)),
        (torch.tensor([0, 1, 2]).int(), torch.tensor([1, 0]).int()),
        (torch.tensor([0, 1, 2]).int(), torch.tensor([1, 0])),
        ([0, 1], [0, 1], (2, 2)),
        ([1, 1, 2], [0, 1], (2, 2)),
        ([0, 1, 3], [0, 1], (2, 2)),
        ([0, 3, 2], [0, 1], (2, 2)),
        ([0, 1, 2], [0, 2], (2, 2)),
        ([0, 2, 2], [1, 0], (2, 2)),
        ([0, 1, 2], [0, 1, 1], (2, 2)),
    ]:
        with program(name) as at:
            show(at, getattr(at, name)(starts, places, [1.5, 2], *size, check_invariants=True))

for dense in DENSE * (DENSE > 0), ints(2, 2, 3, high=2), torch.tensor(2.5), torch.zeros(2, 2), torch.eye(2).bool():
    with program("to_sparse") as at:
        x = at.value(dense)
        for result in x.to_sparse(), x.to_sparse(1), x.to_sparse(0), x.to_sparse(4), x.to_sparse_coo():
            show(at, result)
        x.sparse_dim(), x.dense_dim(), x.is_sparse_csr, x.values(), x.indices(), x.coalesce(), x.crow_indices()
        if dense.ndim == 2:
            show(at, x.to_sparse_csr())
            show(at, x.to_sparse_csc())

for kind in ALL.split():
    with program("parts") as at:
        x = made(at, kind)
        x.is_sparse, x.is_sparse_csr, x.shape, x.numel(), x.is_floating_point(), x.tolist()
        for name in "indices values _indices _values _nnz is_coalesced sparse_dim dense_dim".split():
            getattr(x, name)()
        x.crow_indices(), x.col_indices(), x.ccol_indices(), x.row_indices()
        x[0] = 1
        at.repr(at.nn.Parameter(x))

cases("coalesce", ALL, method("coalesce"))
cases("conversions", MATRICES, *map(method, ["to_sparse", "to_sparse_csr", "to_sparse_csc"]))
cases("copies", ALL, *map(method, ["clone", "detach", "double", "cpu", "zero_"]), lambda at, x: at.zeros_like(x))
cases("copies", "coo csr", lambda at, x: x.copy_(x.mul(2)), lambda at, x: x.to(torch.int32))
cases("copies", "coo", lambda at, x: at.zeros(3, 4).copy_(x), lambda at, x: x.copy_(other(at, x)))

UNARY = "abs asin asinh atan atanh ceil deg2rad erf erfinv expm1 floor frac isnan log1p neg relu round sign sin tanh"
cases("unary", "loose csr", *map(method, UNARY.split()))
cases("unary", "coo hybrid csc", *map(method, ["abs", "sqrt", "neg_", "tanh"]))
cases("pow", COO, method("pow", 2), method("pow", 0), method("square"))
cases("mul", ALL, method("mul", 2.5), method("mul_", 2), method("mul", torch.tensor(2.0)))
cases("mul", "loose coo hybrid csr", method("mul", DENSE), lambda at, x: at.mul(DENSE, x))
cases(
    "mul", "coo", method("mul", DENSE[0]), method("mul", DENSE[:, :1]), method("mul", RIGHT), lambda at, x: x.mul(x.t())
)
cases("mul", "coo csr", lambda at, x: x.mul(other(at, x)))
cases("mul", "loose coo", lambda at, x: x.mul(x).to_dense(), lambda at, x: at.clone(DENSE).mul_(x))
cases("div", COO, method("div", 4), method("div_", 4), method("div", DENSE), method("div", 0.1, rounding_mode="floor"))
cases("div", "coo", lambda at, x: x.long().div_(2))
cases("add", "loose coo hybrid csr", lambda at, x: x.add(x), method("add", DENSE), lambda at, x: at.add(DENSE, x))
cases("add", "loose coo csr", lambda at, x: x.add(other(at, x), alpha=2), lambda at, x: x.add_(other(at, x)))
cases("add", COO, lambda at, x: x.sub(x.mul(2)), lambda at, x: at.clone(DENSE).sub_(x, alpha=0.5), method("add", 1))
cases(
    "add", "coo", lambda at, x: x.add(x.t()), lambda at, x: at.add(DENSE[0], x), lambda at, x: x.add(made(at, "hybrid"))
)
cases("add", "coo", lambda at, x: at.ones(3, 4).long().add_(x), lambda at, x: x.add(x.double()))

cases("transpose", ALL, method("t"))
cases("transpose", MATRICES, method("transpose", 0, 1), method("transpose", 1, 1), lambda at, x: x.mT)
cases("transpose", "loose coo", method("permute", (1, 0)), lambda at, x: x.T, lambda at, x: x.t().values())
cases("select", "loose coo hybrid csr", lambda at, x: x[2], lambda at, x: x[-1, 3], method("select", 1, 1))
cases("select", "coo", method("select", 0, 3), method("index_select", 0, torch.tensor([3])))
cases("select", COO, *(method("index_select", dim, torch.tensor([2, 0, -1])) for dim in (0,)))
cases("select", COO, lambda at, x: x.index_select(1, torch.tensor([3, 1, 3])).to_dense())
cases("join", COO, *(method("unsqueeze", dim) for dim in (0, 1, 2)))
cases("join", COO, *(lambda at, x, dim=dim: at.cat([x, x.neg()], dim) for dim in (0, 1)))
cases("join", COO, *(lambda at, x, dim=dim: at.stack([x, x.neg()], dim) for dim in (0, 2)))
cases("join", "coo", lambda at, x: at.cat([x, DENSE]), lambda at, x: at.cat([x, x.t()]))

cases(
    "products",
    MATRICES,
    method("mm", RIGHT),
    method("matmul", RIGHT[:, 0]),
    lambda at, x: at.matmul(DENSE.t(), x),
    lambda at, x: at.spmm(x, RIGHT),
    lambda at, x: at.sparse.mm(x, RIGHT),
    lambda at, x: at.addmm(RIGHT[0], x, RIGHT, beta=0.5, alpha=2),
    lambda at, x: at.sparse.addmm(RIGHT[:3], x, RIGHT, beta=0.5, alpha=2),
    lambda at, x: at.nn.functional.linear(x, RIGHT.t(), RIGHT[0]),
    lambda at, x: at.nn.functional.linear(DENSE, x),
)
cases("products", "loose coo", lambda at, x: at.sparse.mm(x, x.t()), lambda at, x: x.t().mm(x), lambda at, x: x.mm(x))
cases("products", "csr", lambda at, x: x.mm(x.t().to_sparse_csr()).to_dense())
cases(
    "products", "coo", method("mm", DENSE), method("mm", RIGHT.double()), method("mm", DENSE[0]), method("mv", RIGHT[0])
)
cases(
    "products", "coo", lambda at, x: x.mul(10).long().mm(RIGHT.mul(10).long()), lambda at, x: at.zeros_like(x).mm(RIGHT)
)
cases(
    "products", "coo", *(lambda at, x, n=n: at.stack([x, x.neg()]).bmm(WEIGHTS[: 4 * n].view(2, n, 2)) for n in (4, 3))
)

cases("sum", ALL, method("sum"))
cases("sum", COO, method("sum", 0), method("sum", 1), method("sum", (0, 1)), method("sum", dtype=torch.float64))
cases("sum", "loose coo csr", method("sum", 1, keepdim=True), method("sum", 0, keepdim=True))
cases("sum", COO, *(lambda at, x, dim=dim: at.sparse.sum(x, dim) for dim in (None, 0, -1, (0, 1), 2)))
cases("sum", "coo", lambda at, x: at.sparse.sum(x.mul(10).int(), 0), lambda at, x: x.mul(10).int().sum(0))
cases("softmax", COO, *(lambda at, x, dim=dim: at.sparse.softmax(x, dim) for dim in (0, 1)))
cases("softmax", COO, lambda at, x: at.sparse.log_softmax(x.mul(1000), 1), lambda at, x: at.sparse.softmax(x.long(), 0))
cases("sparse_mask", "loose coo hybrid csr", lambda at, x: at.clone(DENSE).sparse_mask(x))
cases("sparse_mask", "coo", lambda at, x: at.clone(RIGHT).sparse_mask(x))
cases(
    "others", "coo", *map(method, ["exp", "mean", "sigmoid", "max", "exp_"]), method("view", -1), method("softmax", 1)
)
cases(
    "others", "coo", lambda at, x: x[:1], lambda at, x: x.eq(x), lambda at, x: at.sparse.softmax(x.to_sparse_csr(), 0)
)

gradients(
    "products",
    "loose coo csr",
    lambda at, x, d: at.sparse.mm(x, d.t()),
    lambda at, x, d: at.sparse.addmm(d[:, :3], x, d.t(), beta=2, alpha=3),
    lambda at, x, d: x.mm(d.t()),
    lambda at, x, d: x.mv(d[0]),
    lambda at, x, d: d.t().mm(x),
    lambda at, x, d: at.nn.functional.linear(x, d, d[:, 0]),
)
gradients(
    "pointwise",
    "loose coo csr",
    lambda at, x, d: x.to_dense(),
    lambda at, x, d: x.abs(),
    lambda at, x, d: x.relu(),
    lambda at, x, d: x.neg().double(),
    lambda at, x, d: x.mul(x),
    lambda at, x, d: d.add(x, alpha=2),
    lambda at, x, d: x.clone().mul_(3),
    lambda at, x, d: x.t(),
    lambda at, x, d: x.sum(),
    lambda at, x, d: x.to_sparse_csc(),
)
gradients(
    "coordinates",
    COO,
    lambda at, x, d: x.coalesce().values(),
    lambda at, x, d: x.pow(2),
    lambda at, x, d: x.mul(d),
    lambda at, x, d: d.sparse_mask(x.detach()),
    lambda at, x, d: x.div(2).add(x),
    lambda at, x, d: at.sparse.sum(x),
    lambda at, x, d: at.sparse.sum(x, 1),
    lambda at, x, d: at.sparse.softmax(x, 0),
    lambda at, x, d: at.sparse.log_softmax(x, 1),
    lambda at, x, d: d.add(x).add(x.to_dense()),
)
gradients(
    "construction",
    "coo",
    lambda at, x, d: at.sparse_coo_tensor(INDICES, d.view(-1)[:6]),
    lambda at, x, d: at.sparse.mm(at.sparse_coo_tensor(INDICES, d.view(-1)[:6]), RIGHT),
    lambda at, x, d: at.mm(at.sparse_coo_tensor(INDICES, d.view(-1)[:6]), RIGHT),
    lambda at, x, d: d.relu().add(1).mul(DENSE > 0).to_sparse().mm(RIGHT),
    lambda at, x, d: d.to_sparse(),
    lambda at, x, d: at.sparse.mm(d.t(), x),
    lambda at, x, d: x.matmul(d.t().expand(2, 4, 3)),
    lambda at, x, d: d.to_sparse_csr(),
    lambda at, x, d: at.sparse.mm(x, x.t()),
    lambda at, x, d: at.stack([x, x]).detach().bmm(at.stack([d.t(), d.t()])),
    lambda at, x, d: d.gather(1, torch.tensor([[1, 1], [3, 0]]), sparse_grad=True),
)

WORDS = torch.tensor([[1, 4, 1], [0, 4, 2]])
for options in {}, {"padding_idx": 4}, {"scale_grad_by_freq": True}:
    with program("embedding") as at:
        layer = at.nn.Embedding(6, 2, sparse=True, **options)
        for words in WORDS, WORDS[1]:
            layer(words).square().sum().backward()
            show(at, layer.weight.grad)
        if "scale_grad_by_freq" not in options:
            layer.zero_grad(set_to_none=False)
            show(at, layer.weight.grad)
            layer(WORDS).sum().add(layer.weight.sum()).backward()
            layer.weight.grad  # noqa: B018

for name, options in [
    ("SGD", {}),
    ("SGD", {"momentum": 0.9, "dampening": 0.1}),
    ("SGD", {"momentum": 0.9, "nesterov": True, "maximize": True}),
    ("SGD", {"weight_decay": 0.1}),
    ("Adagrad", {"lr_decay": 0.1}),
    ("Adagrad", {"weight_decay": 0.1}),
    ("SparseAdam", {}),
    ("SparseAdam", {"betas": (0.5, 0.7), "maximize": True}),
    ("Adam", {}),
    ("RMSprop", {}),
]:
    for kind in "Embedding", "EmbeddingBag":
        with program(name) as at:
            layer = getattr(at.nn, kind)(6, 2, sparse=True)
            optimizer = getattr(at.optim, name)([layer.weight], lr=0.1, **options)
            for words in WORDS, WORDS[1:], WORDS[:1]:
                optimizer.zero_grad()
                layer(words).square().sum().backward()
                optimizer.step()
                layer.weight.detach()
