"""Records what cases cannot hold: programs with callbacks and subclasses. test/scenarios.test.ts has a twin of each.

It also writes the recordings that test/port-checker.test.ts checks ports against.
"""

import copy
import sys
from collections.abc import Callable, Iterator
from typing import Any

import torch
from scenario import FOLDER, ROOT, error_of, save_scenarios, scenario
from torch import Tensor, autograd, nn, optim
from torch.autograd import functional
from torch.nn import functional as F
from torch.optim import lr_scheduler
from torch.utils import checkpoint, data


def leaf(*sizes: int, dtype: torch.dtype = torch.float32) -> Tensor:
    return torch.randn(sizes, dtype=dtype, requires_grad=True)


def custom(forward: Callable[..., Any], backward: Callable[..., Any] = lambda _, grad: grad, **more: Any) -> Any:
    methods = {"forward": forward, "backward": backward, **more}
    return type("My", (autograd.Function,), {name: staticmethod(method) for name, method in methods.items()}).apply


class Stream(data.IterableDataset):
    def __iter__(self) -> Iterator[Any]:
        return ({"x": torch.rand(2), "n": n, "rest": [n + 0.5, n > 2, str(n)]} for n in range(5))


@scenario
def loaders() -> Iterator[Any]:
    dataset = data.TensorDataset(torch.randn(7, 2), torch.arange(7))
    own = torch.Generator().manual_seed(3)
    first, second, third = data.random_split(dataset, [0.5, 0.3, 0.2])
    for loader in (
        data.DataLoader(dataset, 3, True),
        data.DataLoader(dataset, 3, shuffle=True, drop_last=True, generator=own),
        data.DataLoader(first, 2, shuffle=True, num_workers=1, persistent_workers=True),
        data.DataLoader(data.ConcatDataset([second, third]), batch_size=None, shuffle=True),
        data.DataLoader(dataset, 20, sampler=data.RandomSampler(dataset, True, 40)),
        data.DataLoader(dataset, 9, sampler=data.RandomSampler(dataset, num_samples=16, generator=own)),
        data.DataLoader(dataset, 2, sampler=data.SubsetRandomSampler([6, -2, 1])),
        data.DataLoader(dataset, 4, sampler=data.WeightedRandomSampler([1, 0, 5, 2], 6)),
        data.DataLoader([5, 6, 7], batch_sampler=[[2, 0], [1]], collate_fn=sum),
        data.DataLoader(torch.arange(6).view(3, 2), 2),
    ):
        yield [len(loader), list(loader), list(loader), torch.rand(1)]
    yield list(data.DataLoader(Stream(), 2))
    yield list(data.DataLoader(data.ChainDataset([Stream(), Stream()]), 4, drop_last=True))
    yield [part.indices for part in data.random_split(list(range(13)), [0.1] * 10, own)]


@scenario
def loader_mistakes() -> Iterator[Any]:
    yield error_of(lambda: data.TensorDataset(torch.ones(2), torch.ones(3)))
    yield error_of(lambda: data.random_split([1, 2, 3], [1, 1]))
    yield error_of(lambda: data.DataLoader([1], 0))
    yield error_of(lambda: data.DataLoader([], shuffle=True))
    yield error_of(lambda: data.DataLoader([1], shuffle=True, sampler=[0]))
    yield error_of(lambda: data.DataLoader([1], 2, batch_sampler=[[0]]))
    yield error_of(lambda: data.DataLoader(Stream(), shuffle=True))
    yield error_of(lambda: len(data.DataLoader(Stream())))
    yield error_of(lambda: list(data.DataLoader(data.TensorDataset(torch.ones(2)), sampler=[2])))
    yield error_of(lambda: data.default_collate([torch.ones(2), torch.ones(3)]))
    yield error_of(lambda: data.default_collate([[1], [1, 2]]))
    yield error_of(lambda: data.default_collate([None]))
    yield error_of(lambda: data.default_collate([{"a": 1}, {"b": 1}]))


@scenario
def functions() -> Iterator[Any]:
    def setup(ctx: Any, inputs: Any, output: Any) -> None:
        ctx.save_for_backward(inputs[0], output[0])
        ctx.mark_non_differentiable(output[2])
        ctx.scale = inputs[1]

    def backward(ctx: Any, of_exp: Tensor, of_square: Tensor, _: Tensor) -> Any:
        x, exp = ctx.saved_tensors
        return of_exp * exp + of_square * x * 2 * ctx.scale, None

    several = custom(lambda x, scale: (x.exp(), x * x * scale, x.sign()), backward, setup_context=setup)
    x = leaf(3)
    outputs = several(x, 3)
    yield [repr(output) for output in outputs]
    (first,) = autograd.grad((outputs[0] * outputs[1]).sum(), x, create_graph=True)
    yield [first, autograd.grad(first.sum(), x), autograd.grad(several(x, 2)[1].sum(), x)]
    yield custom(lambda ctx, *_: ctx.needs_input_grad)(x, 1, x.detach())

    double_ = custom(lambda ctx, y: (ctx.mark_dirty(y), y.mul_(2))[1], lambda _, grad: grad * 5)
    y = x * 1
    double_(y[1:])
    yield [double_(y) is y, y._version, autograd.grad(y.sum(), x)]
    yield autograd.grad(custom(lambda _, y: y, lambda _, grad: -grad)(x).sum(), x)
    yield repr(torch.no_grad()(lambda: custom(lambda _, y: y)(x))())


@scenario
def function_mistakes() -> Iterator[Any]:
    def backward_of(backward: Callable[..., Any], *args: Any) -> str:
        return error_of(lambda: custom(lambda _, x, *rest: x * 2, backward)(leaf(2), *args).sum().backward())

    yield backward_of(lambda _, grad: grad, leaf(2))
    yield backward_of(lambda _, grad: (grad, None, None))
    yield backward_of(lambda _, grad: (grad, grad), 2)
    yield backward_of(lambda _, grad: 3)
    yield backward_of(lambda _, grad: torch.ones(3))
    yield error_of(lambda: custom(lambda ctx, x: ctx.save_for_backward(x, 3) or x)(leaf(2)))
    yield error_of(lambda: custom(lambda _, x: x)(leaf(2) * 1).add_(1))
    yield error_of(lambda: custom(lambda ctx, x: ctx.mark_dirty(x) or x)(leaf(2)))
    yield error_of(lambda: custom(lambda ctx, x: ctx.mark_dirty(x) or x * 2)(leaf(2) * 1))
    saving = custom(lambda ctx, x: ctx.save_for_backward(y := x * 2) or y, lambda ctx, _: ctx.saved_tensors[0])
    yield error_of(lambda: saving(leaf(2)).add_(1).sum().backward())
    total = saving(leaf(2)).sum()
    yield [error_of(total.backward), error_of(total.backward)]
    x = leaf(2)
    once = custom(lambda _, y: y * 2, autograd.function.once_differentiable(lambda _, grad: grad * 2))
    yield error_of(lambda: autograd.grad(once(x).square().sum(), x, create_graph=True)[0].sum().backward())


@scenario
def hooks_and_modes() -> Iterator[Any]:
    x = leaf(2)
    y = x * 3
    x.register_hook(lambda grad: grad * 2)
    y.register_hook(lambda grad: grad * 5)
    y.retain_grad()
    yield [autograd.grad(y.sum(), [x, y], retain_graph=True), autograd.grad(y.sum(), y), y.grad, x.grad]
    for hook in (lambda grad: grad.double(), lambda grad: grad[:1], lambda grad: 3):
        z = leaf(2)
        z.register_hook(hook)
        yield error_of(z.sum().backward).replace("<lambda>", "hook")
    with torch.inference_mode():
        yield [torch.is_inference_mode_enabled(), torch.enable_grad()(lambda: x * 2)().requires_grad]
        yield torch.inference_mode(False)(lambda: x * 2)().requires_grad
    with autograd.set_detect_anomaly(True):
        yield error_of(lambda: (x * 0).sqrt().mul(0).sum().backward())
        yield error_of(lambda: x.exp().add_(1).sum().backward())
    with autograd.set_detect_anomaly(True, check_nan=False):
        yield error_of(lambda: (x * 0).sqrt().mul(0).sum().backward())


@scenario
def derivatives() -> Iterator[Any]:
    x, y, u, v = leaf(2, 2), leaf(2), torch.randn(2, 2), torch.randn(2)
    for create_graph in (False, True):
        found = functional.jacobian(lambda a, b: (a.sin() @ b, b.exp()), (x, y), create_graph)
        yield [found, found[0][0].requires_grad]
    yield functional.jacobian(lambda a, b: a * b.exp(), (y, y))
    yield functional.hessian(lambda a: a.pow(3).sum(), x)
    yield functional.hessian(lambda a, b: (a @ b).square().sum(), (x, y))
    yield functional.hessian(lambda a: a.sum(), y)
    yield functional.vjp(lambda a, b: a.sin() @ b, (x, y), v)
    yield functional.jvp(lambda a, b: (a.sin() @ b, u), (x, y), (u, v))
    for product in (functional.hvp, functional.vhp):
        yield product(lambda a, b: (a @ b).square().sum(), (x, y), (u, v))
        yield error_of(lambda product=product: product(lambda a: a, y, v))
        yield error_of(lambda product=product: product(lambda a: a.sum(), y, v, strict=True))
    yield error_of(lambda: functional.vjp(lambda a: a, y))
    yield error_of(lambda: functional.jvp(lambda a, b: a, (x, y), (v, v)))
    yield error_of(lambda: functional.jacobian(lambda a, b: a * 2, (x, y), strict=True))
    yield error_of(lambda: functional.jacobian(lambda a: 1, x))


@scenario
def gradient_checks() -> Iterator[Any]:
    x, z = leaf(2, dtype=torch.float64), leaf(2, dtype=torch.complex128)
    yield autograd.gradcheck(lambda a, n, b: (a.pow(n) * b, b.abs(), a.argmax()), (x, 3, z))
    yield autograd.gradgradcheck(lambda a, b: a.sin() * b.exp(), (x, z))
    wrong = custom(lambda _, a: a * 2)
    yield [autograd.gradcheck(wrong, x, raise_exception=False), error_of(lambda: autograd.gradcheck(wrong, x))]
    yield autograd.gradcheck(custom(lambda _, a: a.conj().clone()), z, raise_exception=False)
    flat = custom(lambda ctx, a: setattr(ctx, "exp", a.exp()) or a.exp(), lambda ctx, grad: grad * ctx.exp)
    yield [autograd.gradcheck(flat, x), autograd.gradgradcheck(flat, x, raise_exception=False)]
    yield error_of(lambda: autograd.gradcheck(lambda a: a.detach() * 2, x))
    yield error_of(lambda: autograd.gradcheck(torch.sin, x.detach()))


@scenario
def checkpoints() -> Iterator[Any]:
    net = nn.Sequential(nn.Linear(3, 4), nn.ReLU(True), nn.Dropout(), nn.Linear(4, 3), nn.Tanh(), nn.Linear(3, 3))
    x = leaf(2, 3)
    checkpoint.checkpoint_sequential(net, 3, x.detach(), use_reentrant=False).sum().backward()
    yield [net[0].weight.grad, torch.rand(1)]
    y = checkpoint.checkpoint(
        lambda a, n: checkpoint.checkpoint(net, a.sin(), use_reentrant=False).pow(n), x, 3, use_reentrant=False
    )
    (first,) = autograd.grad(y.sum(), x, create_graph=True)
    yield [first, autograd.grad(first.square().sum(), [x, net[0].weight]), torch.rand(1)]


def descend(optimizer: optim.Optimizer, x: Tensor) -> Any:
    """One step on Rosenbrock's function."""

    def closure() -> Tensor:
        optimizer.zero_grad()
        loss = (x[1:] - x[:-1].square()).square().mul(10).add((x[:-1] - 1).square()).sum()
        loss.backward()
        return loss

    return [optimizer.step(closure), x.detach().clone()]


@scenario
def lbfgs() -> Iterator[Any]:
    for search in (None, "strong_wolfe"):
        for options in ({"lr": 0.5, "max_iter": 4, "history_size": 3}, {"max_iter": 6, "max_eval": 4}, {"lr": 0.01}):
            x = leaf(4, dtype=torch.float64)
            optimizer = optim.LBFGS([x], line_search_fn=search, **options)
            for _ in range(3):
                yield [descend(optimizer, x), optimizer.state[x]["func_evals"], optimizer.state[x]["n_iter"]]


class SignDescent(optim.Optimizer):
    def __init__(self, params: Any, lr: float) -> None:
        super().__init__(params, {"lr": lr, "decay": 0.5})

    def step(self, closure: Callable[[], Tensor]) -> Tensor:
        loss = closure()
        with torch.no_grad():
            for group in self.param_groups:
                for x in group["params"]:
                    state = self.state[x]
                    state["mean"] = state.get("mean", torch.zeros_like(x)).lerp(x.grad, group["decay"])
                    x.sub_(state["mean"].tanh(), alpha=group["lr"])
        return loss


class Warmup(lr_scheduler.LRScheduler):
    def __init__(self, optimizer: optim.Optimizer, steps: int) -> None:
        self.steps = steps
        super().__init__(optimizer)

    def get_lr(self) -> list[float]:
        return [lr * min(1, (self.last_epoch + 1) / self.steps) for lr in self.base_lrs]


@scenario
def resuming() -> Iterator[Any]:
    schedules = [
        lambda o: lr_scheduler.LambdaLR(o, lambda step: 1 / (step + 2)),
        lambda o: lr_scheduler.MultiplicativeLR(o, [lambda step: 1 - step / 10]),
        lambda o: Warmup(o, 5),
        lambda o: lr_scheduler.SequentialLR(o, [Warmup(o, 4), lr_scheduler.CosineAnnealingLR(o, 5)], [4]),
        lambda o: lr_scheduler.ChainedScheduler([Warmup(o, 4), lr_scheduler.ExponentialLR(o, 0.5)]),
        lambda o: lr_scheduler.CosineAnnealingWarmRestarts(o, 2, 2),
        lambda o: lr_scheduler.MultiStepLR(o, [2, 4, 4]),
    ]
    names = "LBFGS SGD Adam AdamW Adamax NAdam RAdam ASGD Rprop Adagrad Adadelta RMSprop Adafactor".split()
    for i, kind in enumerate([SignDescent, *(getattr(optim, name) for name in names)]):
        x, saved = leaf(3, dtype=torch.float64), None
        for _ in range(2):
            optimizer = kind([x], lr=0.01)
            scheduler = schedules[i % len(schedules)](optimizer)
            if saved:
                optimizer.load_state_dict(saved[0])
                scheduler.load_state_dict(saved[1])
            for _ in range(3):
                yield [descend(optimizer, x)[1].float(), scheduler.get_last_lr()]
                scheduler.step()
            saved = copy.deepcopy([optimizer.state_dict(), scheduler.state_dict()])
            # LBFGS also stores its scratch space, "al", which it never reads back.
            yield sorted(saved[0]["state"].get(0, {}).keys() - {"al"})


class Original(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(8, 8)
        self.relu = nn.ReLU(inplace=True)
        self.norm = nn.BatchNorm1d(8, eps=1e-3)
        self.drop = nn.Dropout(0.25)
        self.gelu = nn.GELU()
        self.rnn = nn.LSTM(8, 4)
        self.head = nn.Linear(4, 2)

    def forward(self, x: Tensor, *, floor: float, mask: Tensor) -> dict[str, Any]:
        x = self.gelu(self.drop(self.norm(self.relu(self.embed(x)))))
        x, state = self.rnn(F.gelu(self.embed(x)))
        return {"logits": self.head(x).masked_fill(mask, floor), "state": state}


def record_ports() -> None:
    sys.path.insert(0, str(ROOT / "python"))
    from port_checker import record

    torch.manual_seed(0)
    model, x, mask = Original(), torch.randn(5, 8) * 2, torch.rand(5, 2) < 0.3
    record(FOLDER / "training.safetensors", model, x, floor=-1e9, mask=mask)
    record(FOLDER / "eval.safetensors", model.eval(), x, floor=-torch.inf, mask=mask)


record_ports()
save_scenarios("expected")
