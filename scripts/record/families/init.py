import torch
from listing import call, program

FILLS = {
    "uniform_": [{}, {"a": -3, "b": 0.5}],
    "normal_": [{}, {"mean": 1, "std": 0.02}],
    "trunc_normal_": [{}, {"std": 0.02}, {"mean": 0.5, "a": 0, "b": 0.6}, {"a": 2, "b": 3}],
    "constant_": [{"val": 0.3}],
    "ones_": [{}],
    "zeros_": [{}],
    "eye_": [{}],
    "dirac_": [{}, {"groups": 2}, {"groups": 3}],
    "xavier_uniform_": [{}, {"gain": 2}],
    "xavier_normal_": [{}, {"gain": 0.5}],
    "kaiming_uniform_": [{}, {"a": 5**0.5}, {"mode": "FAN_OUT", "nonlinearity": "relu"}, {"mode": "both"}],
    "kaiming_normal_": [{}, {"mode": "fan_out", "nonlinearity": "tanh"}, {"nonlinearity": "gelu"}],
    "orthogonal_": [{}, {"gain": 2}],
    "sparse_": [{"sparsity": 0.5}, {"sparsity": 0.2, "std": 1}],
}
for name, variants in FILLS.items():
    with program("nn.init." + name) as at:
        for kwargs in variants:
            for shape in ([5], [4, 6], [6, 3], [4, 2, 3], [2, 3, 2, 2], [0, 3]):
                getattr(at.nn.init, name)(torch.zeros(shape, requires_grad=True), **kwargs)

for arguments in ["linear"], ["conv2d"], ["sigmoid"], ["tanh"], ["relu"], ["selu"], ["leaky_relu"], ["leaky_relu", 0.2]:
    call("nn.init.calculate_gain", *arguments)
call("nn.init.calculate_gain", "swish")
call("nn.init._calculate_fan_in_and_fan_out", torch.zeros(4, 3, 2))
