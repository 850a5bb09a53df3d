import math

import torch
from listing import bools, call, floats, ints, op

EDGES = torch.tensor([math.nan, math.inf, -math.inf, 0.0, -0.0, 1, -1, 0.5, -0.5, 2.5, -3])
TIES = torch.tensor([0.0, 1, 2, 1, math.nan])

for name in """abs neg positive sign sgn signbit angle conj_physical ceil floor round trunc frac square exp exp2 expm1
    sin cos tan atan sinh cosh asinh sinc deg2rad rad2deg logical_not isnan isinf isfinite isreal isposinf isneginf
    nan_to_num frexp""".split():
    op(name, floats(2, 3))
    call(name, EDGES)
for name in "reciprocal sqrt rsqrt log log2 log10 log1p asin acos atanh".split():
    op(name, floats(2, 3, low=0.1, high=0.9))
    call(name, EDGES)
op("acosh", floats(2, 3, low=1.1))
op("bitwise_not", ints(2, 3, low=-9))
op("round", floats(2, 3), decimals=1)
call("round", floats(4, high=900), decimals=-2)
call("nan_to_num", EDGES, 1, 2, -3)
call("log2", 2.0 ** torch.arange(-20, 21, 4))
call("frexp", torch.tensor([5e-324, 1.7e308, 1 - 2**-53, 2**40 - 2**-13], dtype=torch.float64))

for (
    name
) in """add sub mul div true_divide floor_divide remainder fmod rsub atan2 hypot copysign nextafter ldexp logaddexp
    logaddexp2 heaviside maximum minimum fmax fmin clamp_min clamp_max eq ne lt le gt ge logical_and logical_or
    logical_xor isclose allclose equal complex polar""".split():
    op(name, floats(2, 3), floats(3, low=0.5, high=3))
for name in "pow", "float_power", "xlogy":
    op(name, floats(2, 3, low=0.2), floats(3, low=0.5))
    op(name, 2.5, floats(3, low=0.5)).only("grad", "dtypes")
for name in "bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift gcd lcm".split():
    op(name, ints(2, 3, low=-40, high=40), ints(3, high=7))
    call(name, torch.tensor([2**60 + 6, -(2**55)]), torch.tensor([3, 2]))
for name in "div floor_divide remainder fmod rsub copysign xlogy float_power eq lt bitwise_and clamp_min".split():
    for x in ints(3, low=1), floats(3, low=0.1):
        call(name, x, 2)
        call(name, 2, x)
    call(name, 2, 3)
for name in "maximum minimum fmax fmin clamp_min clamp_max".split():
    op(name, TIES, torch.ones(5)).only("grad")
for name in "floor_divide", "remainder", "fmod":
    call(name, ints(3), torch.tensor([1, 0, 1]))
for mode in None, "trunc", "floor", "ceil":
    op("div", floats(2, 3, high=9), floats(3, low=0.5), rounding_mode=mode).only("grad", "forms", "dtypes")
for exponent in 0, 1, 2, 3, -1, -2, 0.5, -0.5, 1.7:
    op("pow", floats(3, low=0.2), exponent).only("grad", "dtypes", "special")
for alpha in 2, 0.5, True:
    op("sub", floats(3), floats(3), alpha=alpha).only("grad", "dtypes")
call("ldexp", torch.tensor([1e-40, 3e38, 1.5]), torch.tensor([200, -270, 3]))
call("isclose", EDGES, EDGES * 1.001, rtol=0.01, equal_nan=True)
call("isclose", EDGES, EDGES, atol=-1e-7)
call("equal", floats(2), floats(3))

op("clamp", floats(2, 3), -0.5, 1)
op("clamp", floats(2, 3), floats(3, high=0), floats(2, 1, low=0))
for low, high in (1, 2), (1, 1), (2, 1), (1, None), (None, 1):
    op("clamp", TIES, low, high).only("grad")
    op("clamp", TIES, *(None if bound is None else torch.full([5], float(bound)) for bound in (low, high))).only("grad")
call("clamp", floats(2))
call(".clamp_", ints(2), 0.5)
op("where", bools(2, 3), floats(3), floats(2, 1))
op("where", bools(3), floats(3), 2).only("forms", "grad", "dtypes")
call("where", bools(3), floats(3).half(), -1e9)
call("where", bools(3), 1, 0.5)
call("where", bools(2, 3))
op("lerp", floats(2, 3), floats(3), 0.7)
op("lerp", floats(2, 3), floats(3), floats(2, 1))
op("addcmul", floats(2, 3), floats(3), floats(2, 1), value=2)
op("addcdiv", floats(2, 3), floats(3), floats(2, 1, low=0.5), value=2)

for name in "absolute negative fix arcsin arccos arctan arcsinh arccosh arctanh".split():
    op(name, floats(3)).only("forms")
for name in "subtract multiply divide arctan2 not_equal less less_equal greater greater_equal clip".split():
    op(name, floats(3), floats(3)).only("forms")
for name in "and", "or", "xor", "lshift", "rshift":
    call(f".__{name}__", ints(4, high=50), 2)
    call(f".__i{name}__", ints(4, high=50), ints(4))
