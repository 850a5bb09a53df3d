import torch
from listing import floats, ints, op, program

x = floats(2, 3)
DTYPES = torch.bool, torch.uint8, torch.int64, torch.float16, torch.bfloat16, torch.float64, torch.complex64
FACTORY = "plain", "forms", "mistakes"

for name in "empty", "zeros", "ones":
    op(name, [2, 3]).only(*FACTORY)
    op(name + "_like", x).only("plain", "dtypes", "empty")
    op(".new_" + name, x, [1, 2]).only("plain", "dtypes", "mistakes")
op("full", [2], 1.5).only(*FACTORY)
op("full_like", x, 2.5).only("plain", "dtypes")
op(".new_full", x, [2], 3).only("plain", "dtypes")
op("eye", 2, 3).only(*FACTORY)
op("empty_strided", [2, 3], [1, 2]).only(*FACTORY)
op(".new_empty_strided", x, [2], [3]).only(*FACTORY)
op("empty_permuted", [2, 3], [1, 0]).only(*FACTORY)

with program("full") as at:
    for value in True, 300, -1, 2.5, 1e10, 1e40, 1j, float("nan"):
        at.full([2], value)
        at.scalar_tensor(value)
        for dtype in DTYPES:
            at.full([2], value, dtype=dtype)
            at.full([1], value, dtype=dtype)

with program("arange") as at:
    for bounds in [5], [2, 2], [0.5, 3], [5, 0, -2], [0, 1, 0.3], [-3.5, 3, 1.5], [1, 0], [0, 1, 0], [0, float("inf")]:
        at.arange(*bounds)
        for dtype in DTYPES:
            at.arange(*bounds, dtype=dtype)
    at.arange(2**62, 2**62 + 3)
    at.range(1, 4)
    at.range(0, 1, 0.25, dtype=torch.float64)

for name in "linspace", "logspace":
    op(name, torch.tensor(0.5), 2, 4).only(*FACTORY)
    with program(name) as at:
        for arguments in [0, 2, 7], [2, -0.5, 4], [1, 2, 1], [1, 2, 0], [0.5, 1j, 3]:
            getattr(at, name)(*arguments)
            for dtype in DTYPES:
                getattr(at, name)(*arguments, dtype=dtype)

with program("tensor") as at:
    NESTED = [[1, 2], [3]], [[1], 2], [], [[], []], [x, x], [[1, 2, 3], x[0]], [x[0, 0], 1]
    for data in *NESTED, True, [True, 2], [1, 2.5], [1j], [300], [-1], [2**62], None, [1, None], "a", ["a"], [1, "a"]:
        at.tensor(data)
        for dtype in torch.uint8, torch.float32:
            at.tensor(data, dtype=dtype)
    at.tensor([2**63])

with program("as_tensor") as at:
    leaf = at.value(x).requires_grad_()
    at.same(at.as_tensor(leaf), leaf)
    at.repr(at.as_tensor(leaf, dtype=torch.float64))
    at.repr(at.asarray(leaf, copy=True))
    at.repr(at.asarray([1.5], requires_grad=True))
    at.asarray(leaf, dtype=torch.int64, copy=False)
    at.asarray([1], copy=False)
    at.repr(leaf.new_tensor([1, 2]))

with program("older constructors") as at:
    for name in "Tensor", "FloatTensor", "LongTensor", "BoolTensor":
        for arguments in [], [[1.5, 0]], [0, 3], [2.5]:
            getattr(at, name)(*arguments)
    at.value(ints(2)).new([[1.5]])
    for dtype in DTYPES:
        at.value(x).type(dtype).type()
    at.value(x).type("torch.IntTensor")
    at.value(x).type("torch.Nothing")

CONVERSIONS = "float", "double", "half", "bfloat16", "long", "int", "short", "char", "bool", "cfloat", "cdouble", "cpu"
for name in CONVERSIONS:
    op("." + name, x).only("plain", "grad")
op(".byte", x.abs()).only("plain")
op(".type_as", x, x.double()).only("plain", "grad")

with program("members") as at:
    for value in at.value(x).t(), at.value(ints(1, dtype=torch.uint8)), at.zeros(0, dtype=torch.complex64).conj():
        for name in "nbytes", "itemsize", "is_cuda", "is_sparse", "layout":
            getattr(value, name)
        for name in "element_size", "nelement", "ndimension", "dim_order", "get_device", "is_signed":
            getattr(value, name)()
        for name in "is_floating_point", "is_complex", "is_conj", "is_neg", "is_nonzero", "is_tensor", "numel":
            getattr(at, name)(value)

with program("promotion") as at:
    for first in DTYPES:
        for second in DTYPES:
            at.promote_types(first, second)
            at.can_cast(first, second)
        for number in True, 2, 2.5:
            at.result_type(at.zeros(1, dtype=first), number)

with program("assertions") as at:
    aten = at.ops.aten
    for name in "sym_size", "sym_stride":
        getattr(aten, name).int(x, -2)
    for name in "sym_numel", "sym_storage_offset", "_local_scalar_dense", "_assert_async", "lift_fresh_copy":
        getattr(aten, name).default(x)
    aten._assert_async.msg(torch.tensor(0), "no")
    aten._assert_scalar.default(False, "")
    for arguments in [[2, 3], [3, 1], torch.float32], [[2]], [None, [1]], [None, None, torch.int64]:
        aten._assert_tensor_metadata.default(x, *arguments)
    aten.sym_constrain_range.default(5, min=6)
    aten.sym_constrain_range_for_size.default(-1)

with program("testing.assert_close") as at:
    nan = torch.tensor([float("nan"), 1.0])
    PAIRS = [x, x + 1e-6], [x, x.round()], [x, x.t()], [x, x.double()], [x.half(), x.round().half()], [nan, nan]
    PAIRS += [ints(3), ints(3) + 1], [x > 0, x > 1], [x * 1j, x.round() * 1j], [x[0, 0], x[0, 1]], [1, 2], [1.5, 2.5]
    PAIRS += [True, False], [None, 1], [[x], [x, x]], [[x, {"a": x}], [x, {"a": x + 1}]], [{"a": x}, {"b": x}], [x, 1]
    for pair in PAIRS:
        for keywords in {}, {"rtol": 0.1, "atol": 0.01, "equal_nan": True, "check_dtype": False}:
            at.testing.assert_close(*pair, **keywords)
    at.testing.assert_close(x, x, rtol=0.1)
    at.testing.assert_close(x, x.t().contiguous().t(), check_stride=True)
    at.testing.assert_close(x, x + 1, msg="apart")
