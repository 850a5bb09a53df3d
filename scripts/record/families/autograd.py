"""Gradients through views and in-place writes, and what autograd refuses."""

import torch
from listing import floats, program


def leaf(*sizes: int) -> torch.Tensor:
    return floats(*sizes).requires_grad_()


with program("writes through views") as at:
    x, v = at.value(leaf(3, 4)), at.value(leaf(3))
    y = x.mul(2)
    column = y[:, 1]
    y.t()[2].mul_(v)
    y.diagonal().copy_(v.exp())
    y[0, 1:] = v
    y.mul(y).sum().add(column.sum()).backward()
    at.value([x.grad, v.grad])

with program("a buffer that starts to need a gradient") as at:
    v, buffer = at.value(leaf(2)), at.zeros([2, 2])
    row = buffer[0]
    buffer[:, 0] = v
    at.value([buffer.requires_grad, row.requires_grad])
    row.sum().backward()
    at.value(v.grad)

with program("complex views") as at:
    z = at.value(torch.complex(floats(3), floats(3)).requires_grad_())
    y = z.clone()
    y.real.mul_(3)
    y.conj().imag[1:].mul_(2)
    y.conj().mul_(z)
    y.abs().sum().backward()
    at.value(z.grad)

with program("geometry changed in place") as at:
    x = at.value(leaf(2, 3))
    x.mul(2).t_().unsqueeze_(0).mul(floats(3, 2)).sum().backward()
    at.value(x.grad)

with program("version checks") as at:
    x = at.value(leaf(2))
    y = x.exp()
    y.add_(1)
    y.sum().backward()
    constant = at.ones([2])
    z = x.mul(constant)
    constant.data.add_(1)
    z.sum().backward()
    at.value(x.grad)
    z = x.mul(constant)
    constant[0] = 5
    z.sum().backward()

with program("refused writes") as at:
    x = at.value(leaf(2, 2))
    x.add_(1)
    x[0].add_(1)
    x.mul(2).unbind(0)[1].add_(1)
    at.add(x, 1, out=at.zeros([2, 2]))
    x.mul(2).requires_grad_(False)
    at.zeros([1], dtype=torch.int64).requires_grad_()
    at.value(x)

with program("backward") as at:
    x, unused = at.value(leaf(2)), at.value(leaf(1))
    y = x.mul(x)
    y.backward()
    y.backward(floats(3))
    at.ones([1]).backward()
    at.autograd.grad(y.sum(), [x, unused], retain_graph=True)
    at.autograd.grad(y.sum(), [x, unused], retain_graph=True, allow_unused=True)
    at.autograd.grad(y.sum(), [at.ones([1])])
    y.retain_grad()
    y.backward(floats(2), retain_graph=True)
    y.sum().backward()
    at.value([x.grad, y.grad])
    y.sum().backward()

with program("higher orders") as at:
    x = at.value(leaf(2))
    (first,) = at.autograd.grad(x.pow(4).sum(), [x], create_graph=True)
    (second,) = at.autograd.grad(first.sum(), [x], create_graph=True)
    second.sum().backward(inputs=[x])
    at.value(x.grad)
