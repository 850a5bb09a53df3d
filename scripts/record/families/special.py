import torch
from listing import call, floats, op

# Points on both sides of each change of method.
WIDE = torch.tensor([1e-12, 1e-3, 0.4, 0.6, 1, 1.4, 2, 2.6, 4.9, 9.9, 10.1, 19.5, 20.5, 87.3], dtype=torch.float64)
SIGNED = torch.cat([WIDE, -WIDE - 0.05])
CHANCES = torch.tensor([0, 1e-300, 1e-9, 0.01, 0.24, 0.26, 0.5, 0.51, 0.9, 1 - 1e-12, 1, 1.1], dtype=torch.float64)

for name in "erf erfc lgamma digamma i0".split():
    op(name, floats(2, 3, low=0.2, high=4))
    call(name, SIGNED)
for name in """erfcx ndtr log_ndtr entr i0e i1 i1e airy_ai spherical_bessel_j0 bessel_j0 bessel_j1 bessel_y0 bessel_y1
    modified_bessel_i0 modified_bessel_i1 modified_bessel_k0 modified_bessel_k1 scaled_modified_bessel_k0
    scaled_modified_bessel_k1""".split():
    op("special." + name, floats(2, 3, low=0.2, high=4))
    # PyTorch's own Ai is off in the fifth digit just below -2.09.
    call("special." + name, SIGNED[(SIGNED > -2.09) | (SIGNED < -4)] if name == "airy_ai" else SIGNED)
for name in "erfinv", "logit", "special.ndtri":
    op(name, floats(2, 3, low=0.1, high=0.9))
    call(name, CHANCES)
op("logit", floats(2, 3, low=-0.2, high=1.2), 0.2)
for n in 0, 1, 2, 5:
    op("polygamma", n, floats(2, 3, low=0.5, high=4))
    call("polygamma", n, SIGNED)
op("mvlgamma", floats(2, 3, low=2, high=5), 3)
for name in "igamma", "igammac", "special.zeta", "special.xlog1py":
    op(name, floats(2, 3, low=1.2, high=5), floats(3, low=0.2, high=5))
    call(name, WIDE[:, None], WIDE)
for shape in 300, 9e5, 2e6, 1e12:
    call("igammac", torch.tensor(shape, dtype=torch.float64), shape + shape**0.5 * torch.arange(-4.0, 5).double())
call("special.zeta", 3, SIGNED)

for name in [
    *(f"{shifted}chebyshev_polynomial_{kind}" for shifted in ("", "shifted_") for kind in "tuvw"),
    *"hermite_polynomial_h hermite_polynomial_he laguerre_polynomial_l legendre_polynomial_p".split(),
]:
    op("special." + name, floats(2, 3), floats(3, low=0, high=6))
    call("special." + name, torch.tensor([[-1.2], [-1], [0], [0.3], [1]]).double(), torch.tensor([-1, 0, 1, 8, 9, 30]))

for name in "erf erfc erfinv logit expit exp2 expm1 log1p sinc round i0 gammaln digamma psi".split():
    op("special." + name, floats(3, low=0.1, high=0.9)).only("forms")
for name in "xlogy", "gammainc", "gammaincc":
    call("special." + name, floats(3, low=0.1), floats(3, low=0.1))
call("special.polygamma", 1, floats(3, low=0.1))
call("special.multigammaln", floats(3, low=1), 2)
