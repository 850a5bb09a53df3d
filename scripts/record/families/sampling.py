import torch
from listing import call, floats, op, program

FLOATS = torch.float32, torch.float64, torch.float16, torch.bfloat16
INTEGERS = torch.bool, torch.uint8, torch.int8, torch.int32, torch.int64
chances = floats(3, 4, low=0, high=1)

for name in "rand", "randn":
    with program(name) as at:
        for dtype in *FLOATS, torch.complex64, torch.int64:
            for size in 0, 1, 15, 16, 37:
                getattr(at, name)(size, dtype=dtype)
        getattr(at, name + "_like")(at.zeros(4, 5).t())

FILLS = {
    "uniform_": [[], [-3, 0.7], [2, 1], [0, 1e40]],
    "normal_": [[2, 0.5], [0, -1]],
    "exponential_": [[], [0.3], [0]],
    "cauchy_": [[1, 2], [0, -0.5]],
    "log_normal_": [[0, 0.5], [0, 0]],
    "geometric_": [[0.2], [1]],
    "bernoulli_": [[], [0.9], [chances[0, :3]], [1.5]],
    "random_": [[], [2], [-5, 100], [1, None], [3, 3], [0, 2**40], [2**24 + 1, 2**24 + 9]],
}
for name, variants in FILLS.items():
    with program(name) as at:
        for arguments in variants:
            for dtype in FLOATS + INTEGERS:
                getattr(at.zeros(3, dtype=dtype), name)(*arguments)
        getattr(at.zeros(3, 2, 8)[..., ::2].permute(2, 1, 0), name)(*variants[0])
        getattr(at.zeros(1).expand(3), name)(*variants[0])

with program("randint") as at:
    for bounds in [10], [-3, 3], [2**28], [2**63 - 1], [-(2**62), 2**62], [0]:
        at.randint(*bounds, [4])
        at.randint_like(at.zeros(2, 2, dtype=torch.int32).t(), *bounds)
    at.zeros(3, dtype=torch.int64).random_(-(2**63), None)

with program("randperm") as at:
    for count in 0, 1, 12, -1:
        for dtype in torch.int64, torch.float16, torch.bool:
            at.randperm(count, dtype=dtype)
    at.randperm(300, dtype=torch.uint8)
    at.randperm(3000, dtype=torch.float16)

op("normal", floats(3, 1), chances)
op("normal", floats(4, 5), 0.5).only("plain", "grad")
op("normal", 0.5, chances).only("plain", "mistakes")
call("normal", 1, 2, [3])
op("bernoulli", chances)
op("multinomial", chances, 3)
op("multinomial", chances, 6, True)
op("multinomial", chances[0], 1).only("plain", "dtypes")
op("poisson", floats(20, low=0, high=40)).without("special")
op("binomial", floats(3, 4, low=0, high=200).round(), chances).without("special")

for name in "dropout", "dropout1d", "dropout2d", "dropout3d", "alpha_dropout", "feature_alpha_dropout":
    op("nn.functional." + name, floats(3, 2, 2), 0.4, True).only("plain", "strided", "grad", "mistakes")
    with program("nn.functional." + name) as at:
        for p in 0, 1, 0.3, 1.5:
            for training in False, True:
                values = at.ones(2, 3)
                at.same(getattr(at.nn.functional, name)(values, p, training, inplace=True), values)
for name in "dropout", "feature_dropout", "alpha_dropout", "feature_alpha_dropout", "native_dropout":
    op(name, floats(3, 4), 0.4, True).only("plain", "strided", "grad", "dtypes", "empty")
op("nn.functional.gumbel_softmax", floats(2, 4), 0.5).only("plain", "grad")
op("nn.functional.gumbel_softmax", floats(2, 4), hard=True, dim=0).only("plain", "grad")

with program("Generator") as at:
    source = at.Generator()
    source.initial_seed()
    at.rand(2, generator=source)
    for seed in 7, -1, 2**40:
        source.manual_seed(seed).initial_seed()
        at.randn(3, generator=source)
    source.manual_seed(1.5)
    at.randn(1)
    source.set_state(at.get_rng_state())
    at.randn(3, generator=source)
    at.randn(3)
    at.set_rng_state(at.zeros(3, dtype=torch.uint8))
    at.set_rng_state(at.zeros(5056, dtype=torch.uint8))
    at.set_rng_state(at.zeros(3))
