import torch
from listing import call, floats, op, program

F = "nn.functional."
KINKS = torch.tensor([-6.0, -3, -1, -0.5, 0, 0.5, 1, 3, 6, 25])

for name in "sigmoid", "tanh", "relu":
    op(name, floats(2, 3))
for name, *args in [
    *([name] for name in "relu relu6 selu silu mish gelu hardsigmoid hardswish logsigmoid softsign tanhshrink".split()),
    ["elu", 0.7],
    ["celu", 2],
    ["leaky_relu", 0.2],
    ["hardtanh", -1, 3],
    ["threshold", 0.5, 7],
    ["softplus", 2, 5],
    ["hardshrink", 1],
    ["softshrink", 1],
    ["rrelu", 0.1, 0.3],
]:
    op(F + name, floats(2, 3, low=-4, high=4), *args)
    op(F + name, KINKS, *args).only("grad")
op(F + "gelu", floats(2, 3), approximate="tanh")
call(F + "gelu", floats(2), approximate="fast")
op(F + "rrelu", floats(2, 3), training=True)
op(F + "glu", floats(2, 4), 1)
call(F + "glu", floats())
op(F + "prelu", floats(2, 3, 2), floats(3))
op(F + "prelu", floats(), floats(1)).only("grad")
for name in "sigmoid", "tanh":
    call(F + name, floats(3))

for name in "relu relu6 selu silu mish hardsigmoid hardswish elu celu leaky_relu hardtanh rrelu".split():
    with program(F + name) as at:
        x = at.value(floats(5, low=-4, high=4)).requires_grad_()
        y = x.clone()
        at.same(getattr(at.nn.functional, name)(y, inplace=True), y)
        at.autograd.grad(y.sum(), x)

for name, *args in [
    ["sigmoid"],
    ["tanh"],
    ["silu"],
    ["mish"],
    ["gelu"],
    ["hardsigmoid"],
    ["hardswish"],
    ["logit", 0.1],
    ["threshold", 0.5],
    ["hardtanh", -1, 1],
    ["leaky_relu", 0.2, False],
    ["softplus", 2, 3],
    ["hardshrink", 0.5],
    ["softshrink", 0.5],
]:
    op(f"ops.aten.{name}_backward", floats(5), floats(5), *args).only("grad")
for is_result in False, True:
    op("ops.aten.elu_backward", floats(5), 0.7, 2, 1.5, is_result, floats(5)).only("grad")
op("ops.aten.glu_backward", floats(2), floats(4), 0).only("grad")
op("ops.aten._prelu_kernel_backward", floats(5), floats(5), floats(5)).only("grad")
call("ops.aten.log_sigmoid_forward", floats(5))
call("ops.aten.rrelu_with_noise_backward", floats(5), floats(5), floats(5), 0.1, 0.3, True, False)
