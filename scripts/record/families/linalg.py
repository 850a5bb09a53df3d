"""Factorisations, solvers and functions of matrices."""

import listing
import torch
from expansion import Call
from listing import call, floats, program


def op(f: str, /, *args: object, **kwargs: object) -> Call:
    """How NaN and infinity spread through a factorisation depends on the LAPACK in use."""
    return listing.op(f, *args, **kwargs).without("special")


def regular(*batch: int, n: int = 3, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """Far from singular, even when truncated to integers, and in need of pivoting."""
    return floats(*batch, n, n, low=-1, high=1, dtype=dtype) + 4 * torch.eye(n).roll(1, 0)


def definite(*batch: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    root = floats(*batch, 3, 3, dtype=dtype)
    return root @ root.mH + torch.eye(3)


singular = torch.tensor([[1.0, 2.0], [2.0, 4.0]])
C64 = torch.complex64

for name in ("linalg.inv", "linalg.inv_ex", "inverse", "linalg.det", "det", "linalg.slogdet", "slogdet", "logdet"):
    op(name, regular(2))
    call(name, singular)
call("linalg.inv", torch.stack([torch.eye(2), singular]))
call("linalg.inv_ex", singular, check_errors=True)
call("logdet", -regular())
with program("det") as at:
    x = at.value(singular.clone().requires_grad_())
    at.autograd.grad(at.det(x), x)
    at.autograd.grad(at.det(x), x, create_graph=True)

op("linalg.solve", regular(2), floats(3, 2))
op("linalg.solve", regular(2), floats(2, 3))
op("linalg.solve", regular(), floats(2, 2, 3), left=False)
op("linalg.solve_ex", regular(), floats(3))
call("linalg.solve", singular, floats(2))
call("linalg.solve", regular(n=1), floats(1), left=False)
op("linalg.tensorinv", regular(n=4).view(4, 2, 2), ind=1)
op("linalg.tensorsolve", regular(n=4).view(2, 2, 4).movedim(2, 0), floats(2, 2), dims=[0])

dominant = floats(2, 3, 3) + 4 * torch.eye(3)
op("linalg.solve_triangular", dominant, floats(3, 2), upper=True)
op("linalg.solve_triangular", dominant, floats(2, 3), upper=False, left=False, unitriangular=True)
op("triangular_solve", floats(3, 2), dominant, upper=False, transpose=True)
for upper in (False, True):
    op("linalg.cholesky", definite(2), upper=upper).without("complex_grad")
    op("linalg.cholesky", definite(dtype=C64), upper=upper).only("grad")
    op("cholesky_solve", floats(3, 2), dominant, upper)
    op("cholesky_inverse", dominant, upper).without("dtypes", "complex_grad")
    op("cholesky_inverse", torch.linalg.cholesky(definite(dtype=C64), upper=upper), upper).only("grad")
op("linalg.cholesky_ex", definite())
call("linalg.cholesky", singular)
call("linalg.cholesky_ex", -definite(2))
call("cholesky_inverse", torch.zeros(2, 2))

for matrix in (regular(2), regular(n=4)[:, :3], regular(n=4)[:3]):
    op("linalg.lu", matrix)
    op("linalg.lu_factor", matrix).only("grad", "complex_grad")
    op("lu_unpack", *torch.linalg.lu_factor(matrix)).only("grad", "mistakes")
op("linalg.lu_factor_ex", regular())
op("lu", regular(), get_infos=True).without("forms")
call("linalg.lu_factor", singular)
call("linalg.lu_factor_ex", singular)
call("linalg.lu", regular(), pivot=False)
for n in range(2, 8):
    # Whether a repeated column leaves an exact zero hangs on rounding.
    repeated = floats(4, n, n - 1)
    call("linalg.lu_factor_ex", torch.cat([repeated, repeated[..., :1]], -1))
factors, pivots = torch.linalg.lu_factor(regular(2))
for left in (False, True):
    for adjoint in (False, True):
        op("linalg.lu_solve", factors, pivots, floats(3, 3), left=left, adjoint=adjoint).only("complex_grad")
op("lu_solve", floats(3, 2), factors, pivots)
call("linalg.lu_solve", factors, pivots * 0, floats(3, 1))
call("linalg.lu_solve", factors, pivots + 3, floats(3, 1))

for dtype, hermitian in ((torch.float32, False), (C64, False), (C64, True)):
    half = floats(4, 6, 6, dtype=dtype).tril(-1) + floats(6, low=-0.3, high=0.3).diag()
    indefinite = half + (half.mH if hermitian else half.mT)
    call("linalg.ldl_factor", indefinite, hermitian=hermitian)
    packed = torch.linalg.ldl_factor(indefinite.to(torch.promote_types(dtype, torch.float64)), hermitian=hermitian)
    call("linalg.ldl_solve", *packed, floats(6, 2, dtype=packed[0].dtype), hermitian=hermitian)
op("linalg.ldl_factor_ex", definite()).without("grad", "complex_grad")
op("linalg.ldl_solve", *torch.linalg.ldl_factor(definite()), floats(3, 2)).without("grad", "complex_grad")

for shape in ((2, 4, 3), (2, 3), (3, 3)):
    op("linalg.qr", floats(*shape))
    op("geqrf", floats(*shape)).without("grad", "complex_grad")
    op("linalg.svdvals", floats(*shape))
    op("linalg.pinv", floats(*shape))
    op("linalg.svd", floats(*shape)).shape_only(0, 2)
call("linalg.qr", floats(4, 2), "full")
for mode in ("complete", "r"):
    op("linalg.qr", floats(4, 2), mode).only("grad")
reflectors, tau = torch.geqrf(floats(2, 4, 3))
op("linalg.householder_product", reflectors, tau[:, :2])
op("orgqr", reflectors, tau)
op("ormqr", reflectors, tau, floats(2, 4, 2))
op("ormqr", reflectors, tau, floats(2, 2, 4), left=False, transpose=True)

op("svd", floats(3, 2)).shape_only(0, 2)
call("svd", floats(3, 2), compute_uv=False)
call("linalg.svd", torch.full((2, 2), torch.nan))
call("linalg.svdvals", torch.eye(3) / torch.ones(3, 3).fill_diagonal_(0))
for uplo in "LU":
    op("linalg.eigh", floats(2, 3, 3), uplo).shape_only(1)
    op("linalg.eigvalsh", floats(2, 3, 3), uplo)
call("linalg.eigh", floats(2, 2), "X")
op("linalg.eig", floats(2, 3, 3)).shape_only()
op("linalg.eigvals", floats(3, 3)).shape_only()
call("linalg.eigvals", floats(3, 3).triu())
call("linalg.eig", torch.full((2, 2), torch.inf))

# Vectors have no set sign or order, so their derivatives are checked through losses that ignore both.
LOSSES = {
    "linalg.svd": lambda at, a: (svd := at.linalg.svd(a, False))[0].mul(svd[1].sqrt().unsqueeze(-2)).matmul(svd[2]),
    "linalg.eigh": lambda at, a: at.linalg.eigh(a.add(a.mH))[1].abs(),
    "linalg.eig": lambda at, a: (eig := at.linalg.eig(a))[1].abs().mul(eig[0].real).sum(-1),
    "linalg.eigvals": lambda at, a: at.linalg.eigvals(a).exp().sum(),
}
for name, loss in LOSSES.items():
    for shape in ((4, 4), (4, 2), (2, 2, 3)) if name == "linalg.svd" else ((4, 4),):
        for dtype in (torch.float64, torch.complex128):
            with program(name) as at:
                a = at.value(floats(*shape, dtype=dtype).requires_grad_())
                gradient = at.autograd.grad(loss(at, a).abs().pow(3).sum(), a, create_graph=True)[0]
                at.autograd.grad(gradient.abs().square().sum(), a)
            for step in listing.listed[-1]["steps"]:
                if step["f"] != "autograd.grad":
                    step.pop("want", None)

graded = torch.diag(torch.tensor([2.0, -0.5, 0.01]))
for name in ("linalg.pinv", "linalg.matrix_rank"):
    call(name, singular)
    call(name, graded, atol=0.1)
    call(name, graded[0], atol=0.1)
    call(name, graded, rtol=0.3, hermitian=True)
    call(name, graded.expand(2, 3, 3), atol=torch.tensor([0.1, 1.0]))
    call(name, graded, 0.3)
    call(name, graded, torch.tensor(0.3))
op("linalg.matrix_rank", floats(2, 3, 4))
op("pinverse", regular())
for driver in ("gels", "gelsy", "gelsd", "gelss"):
    op("linalg.lstsq", regular(2, n=4)[..., :2], floats(2, 4, 2), driver=driver).only("grad", "mistakes")
    op("linalg.lstsq", floats(2, 3), floats(2), driver=driver).only("grad", "complex_grad")
call("linalg.lstsq", singular, floats(2))
call("linalg.lstsq", torch.tensor([[1.0, 0.0], [0.0, 0.0]]), floats(2), driver="gels")

for n in (-2, 0, 1, 5):
    op("linalg.matrix_power", regular(2), n)
op("matrix_power", regular(), 2)
op("linalg.matrix_exp", floats(2, 3, 3) * torch.tensor([0.1, 2.0]).view(2, 1, 1))
op("matrix_exp", floats(2, 2))
call("matrix_exp", torch.tensor([[1.0, torch.nan], [0.0, 1.0]]))
op("linalg.matrix_sqrth", definite(2)).without("complex_grad")
op("linalg.polar", floats(2, 4, 3))
op("linalg.diagonal", floats(2, 3, 4), offset=1)
