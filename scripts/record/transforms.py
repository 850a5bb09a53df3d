"""Records function transforms, mixed precision and graph hooks. test/transforms.test.ts has a twin of each scenario."""

import warnings
from collections.abc import Iterator
from typing import Any

import torch
from scenario import error_of, save_scenarios, scenario
from torch import Tensor, autograd, func, nn, optim, vmap
from torch.autograd import forward_ad
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint

warnings.simplefilter("ignore")


def network() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(1, 4, 3),
        nn.GroupNorm(2, 4),
        nn.ReLU(inplace=True),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(16, 5),
        nn.LayerNorm(5),
    )


@scenario
def mapping() -> Iterator[Any]:
    x, y = torch.randn(2, 3), torch.randn(4, 3)
    yield vmap(vmap(torch.dot, (None, 0)), (0, None))(x, y)
    yield vmap(lambda a: (a.sum(), a * 2), 1, (0, 1))(y)
    yield vmap(lambda p: {"sum": p["a"] + p["b"]}, ({"a": 0, "b": None},))({"a": x, "b": y[0]})["sum"]
    yield vmap(lambda a, scale: a * scale)(x, scale=2.5)
    yield vmap(lambda a: y[0])(x)
    yield vmap(lambda a: a.max(0))(y).indices
    yield vmap(lambda a: a.cumsum(0), chunk_size=3)(y)
    yield vmap(lambda a, i: a[i])(y, torch.tensor([[0, 1], [2, 2], [1, 0], [-1, 0]]))
    yield vmap(lambda s: s * y[0])(torch.tensor([1.5, 2.5], dtype=torch.float64))
    yield vmap(torch.sin)(x[:0])
    yield vmap(lambda a: torch.cond(a.sum() > 0, lambda b: b.sin(), lambda b: b.cos(), (a,)))(y)

    def written(a: Tensor) -> Tensor:
        b = a.new_zeros(2, 3)
        b[1, 1:] = a[:2]
        b.t()[0].add_(a[2])
        return b.unsqueeze_(0)

    yield vmap(written)(y)
    vmap(lambda a: a.mul_(2), 1)(y)
    yield y


@scenario
def mapping_errors() -> Iterator[Any]:
    x = torch.ones(2, 3)
    escaped = []
    vmap(lambda a: escaped.append(a) or a)(x)
    for call in (
        lambda: vmap(torch.add)(x, x.t()),
        lambda: vmap(torch.add, (0,))(x, x),
        lambda: vmap(torch.add, (0, 2))(x, x),
        lambda: vmap(torch.add)(x, 2),
        lambda: vmap(torch.add, (None, None))(x, x),
        lambda: vmap(torch.sin, 0, (0, 0))(x),
        lambda: vmap(torch.sin, 0, None)(x),
        lambda: vmap(lambda a: 1)(x),
        lambda: vmap(torch.sin, randomness="any"),
        lambda: vmap(torch.sin, chunk_size=0),
        lambda: vmap(lambda a: a.sum().item())(x),
        lambda: vmap(lambda a: a.sum().is_nonzero())(x),
        lambda: vmap(lambda a: torch.zeros(3).copy_(a))(x),
        lambda: vmap(lambda a: torch.rand(3))(x),
        lambda: vmap(lambda a: F.dropout(a))(x),
        lambda: vmap(lambda a: torch.zeros(3).uniform_(), randomness="different")(x),
        lambda: vmap(lambda a: a.nonzero())(x.triu()),
        lambda: vmap(lambda a: a.sum().backward())(x),
        lambda: vmap(lambda a: a.requires_grad_())(x),
        lambda: vmap(lambda a: a.sum(-2))(x),
        lambda: vmap(lambda a: torch.add(a, a, out=torch.zeros(3)))(x),
        lambda: vmap(nn.BatchNorm1d(3))(torch.ones(2, 4, 3)),
        lambda: escaped[0].add(1),
    ):
        yield error_of(call)


@scenario
def randomness() -> Iterator[Any]:
    x = torch.ones(3, 8)
    for mode in ("same", "different"):
        yield vmap(lambda a: a + torch.randn(8), randomness=mode)(x)
        yield vmap(torch.rand_like, randomness=mode)(x)
        yield vmap(lambda a: a.clone().uniform_(), randomness=mode)(x)
        yield vmap(lambda a: F.dropout(a), randomness=mode)(x)
        yield torch.rand(1)


@scenario
def derivatives() -> Iterator[Any]:
    x, w = torch.randn(3), torch.randn(2, 3)

    def f(a: Tensor, b: Tensor) -> Tensor:
        return (b @ a).tanh()

    yield func.grad(func.grad(torch.sin))(x[0])
    yield func.grad(lambda a: a * func.grad(lambda b: a * b * b)(a))(x[0])
    yield func.grad(lambda a, b: f(a, b).sum(), (1, 0))(x, w)
    yield func.grad_and_value(lambda a: (a.square().sum(), a * 2), has_aux=True)(x)
    yield func.grad(lambda a: w.sum())(x)
    value, pull = func.vjp(f, x, w)
    yield value, pull(torch.ones(2)), vmap(pull)(torch.eye(2))
    yield func.jvp(f, (x, w), (x.cos(), w.sin()))
    yield func.jvp(lambda a: func.jvp(torch.exp, (a,), (a,))[1], (x,), (x,))
    yield vmap(lambda v: func.jvp(lambda a: f(a, w), (x,), (v,))[1])(torch.eye(3))
    yield func.linearize(torch.sin, x)[1](x)
    yield func.jacrev(f, (0, 1))(x, w), func.jacfwd(f, (0, 1))(x, w)
    yield func.hessian(lambda a: f(a, w).prod())(x), func.jacfwd(func.jacfwd(lambda a: f(a, w)))(x)
    yield vmap(func.jacrev(f), (0, None))(w, w), func.jacrev(vmap(torch.sin))(x)
    yield func.grad(lambda b: vmap(func.grad(lambda a: f(a, b).sum()))(w).square().sum())(w)

    def partly(a: Tensor) -> Tensor:
        with torch.no_grad():
            constant = a * 2
        return (a * constant).sum()

    yield func.grad(partly)(x), func.jvp(partly, (x,), (x,))
    leaf = w.clone().requires_grad_()
    slope = func.grad(lambda a: f(a, leaf).sum())(x)
    slope.sum().backward()
    yield leaf.grad, slope.requires_grad, func.grad(torch.sum)(x).requires_grad
    with torch.no_grad():
        yield func.grad(lambda a: f(a, leaf).sum())(x).requires_grad
    yield autograd.grad(f(x, leaf), leaf, torch.eye(2), is_grads_batched=True)

    for call in (
        lambda: func.grad(torch.sin)(x),
        lambda: func.grad(torch.sum)(x.long()),
        lambda: func.grad(torch.sum, 1)(x),
        lambda: func.grad(torch.sum, (0, 0))(x),
        lambda: func.grad(torch.sum, has_aux=True)(x),
        lambda: func.grad(lambda a: 1)(x),
        lambda: func.grad(torch.sum)(2),
        lambda: func.vjp(torch.argmax, x),
        lambda: pull((x, {"a": x})),
        lambda: pull(x),
        lambda: func.jvp(torch.sin, (x,), (w,)),
        lambda: func.jvp(torch.sin, (x,), (x, x)),
        lambda: func.jvp(lambda a: w, (x,), (x,), strict=True),
        lambda: func.jacrev(torch.sin)(x.cfloat()),
        lambda: func.jacfwd(F.dropout)(x),
    ):
        yield error_of(call)


class Cube(autograd.Function):
    generate_vmap_rule = True

    @staticmethod
    def forward(x: Tensor) -> Tensor:
        return x**3

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        ctx.save_for_backward(inputs[0])

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return grad * ctx.saved_tensors[0].square() * 5


@scenario
def modules() -> Iterator[Any]:
    model, images, labels = network(), torch.randn(3, 1, 6, 6), torch.tensor([0, 4, 2])
    params = {name: parameter.detach() for name, parameter in model.named_parameters()}

    def loss(given: dict[str, Tensor], image: Tensor, label: Tensor) -> Tensor:
        return F.cross_entropy(func.functional_call(model, given, (image.unsqueeze(0),)), label.unsqueeze(0))

    yield list(vmap(func.grad(loss), (None, 0, 0))(params, images, labels).values())
    stacked = func.stack_module_state([network(), network()])
    yield vmap(lambda p, b: func.functional_call(model, (p, b), images))(*stacked)
    table = nn.Embedding(5, 2, padding_idx=1)
    lookup = func.grad(lambda weight, i: func.functional_call(table, {"weight": weight}, i).square().sum())
    yield vmap(lookup, (None, 0))(table.weight.detach() + 1, torch.tensor([[0, 0], [1, 4]]))
    norm = func.replace_all_batch_norm_modules_(nn.BatchNorm1d(2))
    yield vmap(norm)(torch.randn(2, 3, 2)), list(norm.state_dict())
    yield vmap(func.grad(Cube.apply))(torch.randn(3))
    tied = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2))
    tied[1].weight = tied[0].weight
    x, eye = torch.randn(2), torch.eye(2)
    yield func.functional_call(tied, {"0.weight": eye}, x), tied(x)
    yield func.functional_call(tied, {"0.weight": eye}, x, tie_weights=False)
    yield error_of(lambda: func.functional_call(tied, {"0.weight": eye, "1.weight": eye * 2}, x))
    yield error_of(lambda: func.functional_call(tied, {"a": eye}, x, strict=True))
    yield error_of(lambda: func.functional_call(tied, [{"a": eye}, {"a": eye}], x))
    yield error_of(lambda: func.stack_module_state([tied, network().eval()]))


@scenario
def dual_tensors() -> Iterator[Any]:
    x, tangent, layer = torch.randn(3), torch.randn(3), nn.Linear(3, 2)
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(x, tangent)
        primal, found = forward_ad.unpack_dual(layer(dual).sin())
        yield primal, found, forward_ad.unpack_dual(x).tangent, forward_ad.unpack_dual(primal).tangent
        yield forward_ad.unpack_dual(primal * dual[0]).tangent
        with torch.no_grad():
            yield forward_ad.unpack_dual(layer(dual).relu_()).tangent
        yield error_of(forward_ad.enter_dual_level)
    yield autograd.grad(found.sum(), layer.weight), forward_ad.unpack_dual(dual).tangent
    yield error_of(lambda: forward_ad.make_dual(x, x))


@scenario
def graph_hooks() -> Iterator[Any]:
    x, y = torch.randn(3, requires_grad=True), torch.randn(3, requires_grad=True)
    packed: list[Tensor] = []
    with autograd.graph.saved_tensors_hooks(lambda t: packed.append(t) or t.bfloat16(), lambda t: t.float()):
        loss = (x * y).exp().sum()
    yield len(packed), autograd.grad(loss, (x, y))
    with autograd.graph.save_on_cpu():
        (slope,) = autograd.grad(x.exp().sum(), x, create_graph=True)
    yield autograd.grad(slope.square().sum(), x)
    seen: list[Any] = []
    handle = autograd.graph.register_multi_grad_hook((x, y), seen.append)
    x.register_post_accumulate_grad_hook(lambda leaf: seen.append(leaf.grad.clone()))
    (x * 2).sum().backward()
    (x * y).sum().backward()
    handle.remove()
    (x * y).sum().backward()
    yield seen
    result = x.exp()
    autograd.graph.increment_version(result)
    yield error_of(result.sum().backward)
    yield error_of(lambda: result.register_post_accumulate_grad_hook(print))


@scenario
def mixed_precision() -> Iterator[Any]:
    model, x = nn.Sequential(nn.Linear(4, 8), nn.GELU(), nn.Linear(8, 2)), torch.randn(5, 4)
    with torch.autocast("cpu"):
        y = checkpoint(model, x, use_reentrant=False)
        loss = F.mse_loss(y, x[:, :2])
        with torch.autocast("cpu", enabled=False):
            yield torch.is_autocast_enabled("cpu"), str(model(x).dtype)
        yield torch.is_autocast_enabled("cpu"), torch.is_autocast_enabled(), str(x.double().mm(x.double().t()).dtype)
    loss.backward()
    yield y, str(loss.dtype), str(model[0].weight.grad.dtype)
    for device, dtype in (("cuda", torch.float16), ("cpu", torch.float32), ("cpu", torch.float16)):
        with torch.autocast(device, dtype):
            yield str(model(x).dtype), str(torch.get_autocast_dtype(device))

    weight = torch.ones(2, requires_grad=True)
    optimizer = optim.SGD([weight], lr=0.1)
    scaler = torch.amp.GradScaler("cpu", init_scale=2.0**14, growth_interval=2)
    yield error_of(lambda: scaler.step(optimizer))
    for _ in range(8):
        optimizer.zero_grad()
        scaler.scale(weight.half().square().sum().float()).backward()
        scaler.step(optimizer)
        scaler.update()
        yield weight.detach().clone(), scaler.get_scale()
    yield list(scaler.state_dict().items())
    yield error_of(scaler.update)
    scaler.unscale_(optimizer)
    yield error_of(lambda: scaler.unscale_(optimizer))
    scaler.step(optimizer)
    yield error_of(lambda: scaler.step(optimizer))
    disabled = torch.amp.GradScaler("cuda")
    yield disabled.is_enabled(), disabled.get_scale(), disabled.scale(weight) is weight


@scenario
def conveniences() -> Iterator[Any]:
    x = torch.arange(6.0).view(2, 3)
    yield x.t().apply_(lambda v: v / 2 + 1).clone(), x.map_(x[0].clone(), max).clone(), x._version
    yield error_of(lambda: x.map_(x.long(), max))
    yield error_of(lambda: torch.ones(1, requires_grad=True).apply_(abs))
    data = bytearray(range(16))
    yield (
        torch.frombuffer(data, dtype=torch.int32, offset=4),
        torch.frombuffer(data, dtype=torch.int16, count=2, offset=1),
    )
    torch.frombuffer(data, dtype=torch.uint8).add_(1)
    yield data[0]
    for keywords in ({"count": 0}, {"offset": 16}, {"offset": 1}, {"count": 5}):
        yield error_of(lambda keywords=keywords: torch.frombuffer(data, dtype=torch.int32, **keywords))
    with torch.inference_mode():
        made = x * 2
        yield made.is_inference(), x[0].is_inference(), torch.is_inference(made[0])
    yield [torch.typename(value) for value in (x, 3, 2.5, "a", None, [1], {})]
    yield (
        torch.sym_int(-2.5),
        torch.sym_max(3, 2),
        torch.sym_not(0),
        autograd.Variable(x, requires_grad=True).requires_grad,
    )


@scenario
def replaced_data() -> Iterator[Any]:
    """A saved result keeps its values when its `data` is assigned, and a saved input does not."""
    x = torch.ones(2, requires_grad=True)
    result, squared, cut = x.exp(), x * 3, x.sigmoid()
    of_input, of_cut = squared.square(), cut * 1
    result.data, squared.data = torch.zeros(2), torch.zeros(2)
    cut.detach_()
    yield autograd.grad(result.sum(), x), autograd.grad(of_input.sum(), x)
    yield autograd.grad(autograd.grad(of_cut.sum(), x, create_graph=True)[0].sum(), x)
    out = torch.zeros(2)
    product = (x * out).sum()
    torch.add(x.detach(), 1, out=out)
    yield error_of(product.backward)
    for sizes in ((1, 2, 2), (2, 2, 2), (2, 2, 1), (1, 1, 2, 2)):
        yield error_of(lambda sizes=sizes: torch.ones(3) @ torch.ones(sizes))


@scenario
def surroundings() -> Iterator[Any]:
    with torch.random.fork_rng():
        yield torch.rand(2)
    yield torch.rand(2)
    with torch.cpu.amp.autocast():
        product = torch.ones(2, 2) @ torch.ones(2, 2)
    yield product
    yield torch.cpu.amp.GradScaler(init_scale=4.0).scale(torch.ones(1))
    yield [torch.accelerator.is_available(), torch.xpu.device_count(), torch.cuda.max_memory_allocated()]
    yield error_of(torch.cuda.get_device_name)


@scenario
def low_rank() -> Iterator[Any]:
    for matrix in (torch.randn(2, 9, 7), torch.randn(5, 8)):
        for u, s, v in (torch.svd_lowrank(matrix, 3, 1, matrix / 3), torch.pca_lowrank(matrix, 2)):
            yield s
            yield u @ s.diag_embed() @ v.mT
    yield error_of(lambda: torch.pca_lowrank(matrix, 6))
    yield error_of(lambda: torch.pca_lowrank(matrix, niter=-1))


@scenario
def striding() -> Iterator[Any]:
    base = torch.arange(40.0).reshape(2, 20)
    part = base[:, 5:15]
    yield vmap(lambda v: v.as_strided([2, 2], [1, 2], 6))(part)
    yield vmap(lambda v: v.as_strided([2, 3], [v.stride(0), 1]), 1)(base.reshape(2, 4, 5))
    yield vmap(lambda v: v.as_strided([2, 2], v.stride() + (0,)), 1)(base)
    for offset in (0, 12):
        yield error_of(lambda offset=offset: vmap(lambda v: v.as_strided([2, 2], [1, 2], offset))(part))
    yield error_of(lambda: vmap(lambda v: v[:0].as_strided([2], [1]))(base))
    for offset in (3, 6):
        yield func.jvp(lambda v, offset=offset: v.as_strided([2, 2], [1, 2], offset), (part[0],), (part[1] + 100,))
    written = torch.ones(2)
    yield func.jvp(lambda v: v.mul_(3), (written,), (torch.ones(2),))
    yield written


save_scenarios("transforms")
