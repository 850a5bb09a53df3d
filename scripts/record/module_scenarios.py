"""Hooks, state, lazy layers, the meta device and nn.utils. test/modules.test.ts has a twin of each scenario."""

import copy
from collections.abc import Iterator
from typing import Any

import torch
from scenario import error_of, save_scenarios, scenario
from torch import Tensor, nn
from torch.nn.modules import module as every
from torch.nn.utils import parametrizations, parametrize, prune


class Wrapped(nn.Module):
    def __init__(self, forward: Any, right_inverse: Any = None) -> None:
        super().__init__()
        self.forward = forward
        if right_inverse:
            self.right_inverse = right_inverse


def leaf(*sizes: int) -> Tensor:
    return torch.randn(sizes, requires_grad=True)


def grads(module: nn.Module) -> dict[str, Any]:
    return {name: parameter.grad for name, parameter in module.named_parameters()}


@scenario
def members() -> Iterator[Any]:
    net = nn.Module()
    net.late = None
    net.register_module("kept", None)
    net.first = nn.Linear(1, 1)
    net.late, net.kept = nn.PReLU(), nn.PReLU()
    net.gain, net.mean = nn.Parameter(torch.ones(1)), nn.Buffer(torch.zeros(1))
    net.mean = torch.ones(1)
    for name in ("length", "call", "constructor", "name", "bind", "toString", "valueOf"):
        net.add_module(name, nn.PReLU())
    yield net.state_dict(), str(net), copy.deepcopy(net).state_dict()
    for name in ("gain", "first", "mean"):
        yield error_of(lambda name=name: setattr(net, name, 1 if name == "mean" else torch.ones(1)))
    for name in ("apply", "training", "gain"):
        yield error_of(lambda name=name: net.add_module(name, nn.ReLU()))
    yield error_of(lambda: net.set_submodule("gain", nn.ReLU()))
    yield error_of(lambda: net.set_submodule("other", nn.ReLU(), strict=True))
    net.first, net.mean = None, nn.ReLU()
    del net._modules["late"]
    yield list(net._modules), list(net._parameters), list(net._buffers), str(net)
    chain = nn.Sequential()
    for name in ("length", "map", "at", "slice", "entries"):
        chain.add_module(name, nn.Linear(1, 1))
    yield chain.append(nn.Tanh())(torch.ones(1)), str(chain)
    yield nn.BatchNorm1d(1).type(torch.float64).state_dict()


@scenario
def forward_hooks() -> Iterator[Any]:
    layer, x, seen = nn.MultiheadAttention(2, 1), torch.randn(3, 2), []
    handles = [
        layer.register_forward_pre_hook(
            lambda _, args, kwargs: (args, {**kwargs, "need_weights": False}), with_kwargs=True
        ),
        layer.register_forward_hook(lambda _, args, kwargs, __: seen.append([len(args), kwargs]), with_kwargs=True),
        every.register_module_forward_pre_hook(lambda module, _: seen.append(f"before {module._get_name()}")),
        every.register_module_forward_hook(lambda module, *_: seen.append(f"after {module._get_name()}")),
    ]
    yield layer(x, x, x, is_causal=False), nn.Sequential(nn.Tanh())(x), seen
    for handle in handles:
        handle.remove()
    yield layer(x, x, x), len(seen)


@scenario
def backward_hooks() -> Iterator[Any]:
    seen = []
    net = nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Linear(3, 1))
    handle = every.register_module_full_backward_hook(lambda m, *given: seen.append([m._get_name(), *given]))
    net[1].register_full_backward_hook(lambda _, given, __: (given[0] * 2,))
    net[1].register_full_backward_hook(lambda _, given, __: (given[0] + 1,), prepend=True)
    net[2].register_full_backward_pre_hook(lambda _, given: (given[0] * 3,))
    for x in (leaf(2), torch.randn(2)):
        output = net(x)
        output.backward()
        yield output.grad_fn.name(), x.grad, grads(net), sorted(seen, key=lambda entry: entry[0])
        seen.clear()
    handle.remove()
    several = Wrapped(lambda a, n, b: (a * b, n, a + n))
    several.register_full_backward_hook(lambda _, *given: seen.append(given))
    several(leaf(2), 2, torch.randn(2))[0].sum().backward()
    yield seen
    for hook, x in ((lambda *_: (None, None), leaf(2)), (lambda *_: (torch.ones(2),), torch.ones(2))):
        layer = nn.Linear(2, 1)
        layer.register_full_backward_hook(hook)
        yield error_of(layer(x).backward)
    yield error_of(layer(leaf(2)).relu_)


class Versioned(nn.Linear):
    note = "new"

    def get_extra_state(self) -> Any:
        return {"note": self.note}

    def set_extra_state(self, state: Any) -> None:
        self.note = state["note"]

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        if prefix + "w" in state:
            state[prefix + "weight"] = state.pop(prefix + "w")
        super()._load_from_state_dict(state, prefix, *rest)
        self.total = self.weight.sum().item()


@scenario
def state_hooks() -> Iterator[Any]:
    net, seen = nn.Sequential(Versioned(1, 1), nn.PReLU()), []
    net[1].register_state_dict_pre_hook(lambda _, *given: seen.append(given))
    net[1].register_state_dict_post_hook(lambda _, state, prefix, __: state.update({prefix + "more": torch.ones(1)}))
    yield net.state_dict(prefix="net."), seen
    given = {"0.w": torch.ones(1, 1), "0.bias": torch.zeros(1), "1.weight": torch.ones(1), "1._extra_state": 0}
    yield error_of(lambda: net.load_state_dict(given))
    net.register_load_state_dict_post_hook(lambda module, keys: seen.append(module[1].weight.item()) or keys[1].clear())
    yield net.load_state_dict({**given, "0._extra_state": {"note": "old"}}), net[0].note, net[0].total, seen
    net.register_load_state_dict_post_hook(lambda *_: 1)
    yield error_of(lambda: net.load_state_dict(given))
    net.register_state_dict_post_hook(lambda *_: 1)
    yield error_of(net.state_dict)


@scenario
def meta() -> Iterator[Any]:
    x = torch.ones(2, 3, device="meta", requires_grad=True)
    yield str(x), str(x.sum(0)), str(torch.tensor([1, 2], device="meta")), str(x.device), x.is_cpu
    for call in (x.sum().item, x.cpu, x.tolist, lambda: torch.ones(2, 3).copy_(x), lambda: x + torch.ones(3)):
        yield error_of(call)
    yield torch.zeros_like(x, device="cpu"), x.new_ones(1, device="cpu"), torch.ones(1).to(x).is_meta
    with torch.device("meta"):
        net = nn.Sequential(nn.Linear(3, 2), nn.BatchNorm1d(2))
        inside = str(torch.get_default_device()), torch.arange(2, device="cpu").add(1), torch.linspace(0, 1, 3).is_meta
    yield inside
    yield str(net[0].weight), str(net(x)).split(", grad_fn")[0], torch.rand(1)
    real = nn.Sequential(nn.Linear(3, 2), nn.BatchNorm1d(2))
    net.load_state_dict(real.state_dict())
    yield net[0].weight.is_meta
    net.load_state_dict(real.state_dict(), assign=True)
    yield net.state_dict(), net[0].weight.requires_grad
    net.to("meta").to_empty(device="cpu")[0].reset_parameters()
    yield net[0].state_dict(), nn.utils.skip_init(nn.Linear, 2, 1, bias=False).weight.is_meta, torch.rand(1)


@scenario
def lazy() -> Iterator[Any]:
    for make, sizes in (
        (lambda: nn.LazyLinear(2), [3]),
        (lambda: nn.LazyConv1d(4, 2, groups=2, bias=False), [4, 3]),
        (lambda: nn.LazyConvTranspose2d(2, 1), [1, 3, 1, 1]),
        (lambda: nn.LazyBatchNorm1d(), [3, 2]),
        (lambda: nn.LazyInstanceNorm1d(affine=False), [1, 2, 3]),
    ):
        layer, x = make().double(), torch.randn(sizes, dtype=torch.float64)
        parameters, twin = list(layer.parameters()), make().double()
        yield str(layer), [str(value) for value in layer.state_dict().values()], layer.has_uninitialized_params()
        yield (
            layer(x),
            str(layer),
            layer.state_dict(),
            all(a is b for a, b in zip(parameters, layer.parameters(), strict=True)),
        )
        twin.load_state_dict(layer.state_dict())
        yield twin(x), str(twin)
    yield error_of(lambda: nn.LazyConv2d(1, 1)(torch.ones(2)))
    yield error_of(lambda: nn.LazyConv1d(2, 1, groups=2)(torch.ones(3, 1)))
    yield error_of(lambda: nn.LazyLinear(1).weight.shape)
    yield error_of(lambda: nn.LazyLinear(1).weight.add(1))[:54]


@scenario
def parametrizing() -> Iterator[Any]:
    layer = nn.Linear(2, 2)
    weight = layer.weight
    parametrize.register_parametrization(layer, "weight", Wrapped(lambda w: w * 2, lambda w: w / 2))
    parametrize.register_parametrization(layer, "weight", Wrapped(lambda w: w + 1, lambda w: w - 1))
    yield layer.weight, layer.state_dict(), str(layer)
    layer.weight = torch.eye(2)
    with parametrize.cached():
        yield layer.weight is layer.weight, layer.weight, weight
    yield layer.weight is layer.weight, parametrize.type_before_parametrizations(layer).__name__
    other = parametrize.transfer_parametrizations_and_params(layer, nn.Linear(2, 2))
    yield other.weight, other.parametrizations.weight.original is weight
    yield parametrize.remove_parametrizations(layer, "weight", False).weight is weight, layer.state_dict(), str(layer)
    norm = parametrize.register_parametrization(nn.BatchNorm1d(1), "running_var", nn.Tanh())
    yield norm.state_dict(), error_of(lambda: setattr(norm, "running_var", torch.ones(1)))
    yield parametrize.remove_parametrizations(norm, "running_var").state_dict()
    for first in (None, nn.Tanh()):
        for step in (
            Wrapped(lambda w: w[0]),
            Wrapped(lambda w: w.double()),
            Wrapped(lambda _: 1),
            Wrapped(lambda w: w, lambda w: w.double()),
            Wrapped(lambda w: w, lambda _: 1),
        ):
            layer = nn.Linear(2, 2)
            if first:
                parametrize.register_parametrization(layer, "weight", first)
            yield error_of(lambda layer=layer, step=step: parametrize.register_parametrization(layer, "weight", step))


@scenario
def constrained_weights() -> Iterator[Any]:
    for constrain, make in (
        (parametrizations.weight_norm, lambda: nn.Linear(3, 2)),
        (parametrizations.spectral_norm, lambda: nn.Linear(3, 2)),
        (parametrizations.spectral_norm, lambda: nn.ConvTranspose1d(3, 2, 2)),
        (parametrizations.orthogonal, lambda: nn.Linear(3, 3)),
        (parametrizations.orthogonal, lambda: nn.Linear(3, 2)),
        (lambda m: parametrizations.orthogonal(m, orthogonal_map="cayley"), lambda: nn.Linear(3, 4)),
        (lambda m: parametrizations.orthogonal(m, use_trivialization=False), lambda: nn.Linear(3, 4)),
    ):
        layer = constrain(make())
        layer(torch.randn(3, 3)).square().sum().backward()
        yield layer.weight, layer.state_dict(), grads(layer)
        layer.weight = torch.randn(layer.weight.shape)
        yield layer.weight, parametrize.remove_parametrizations(layer, "weight").state_dict()
    layer = nn.utils.spectral_norm(nn.Linear(3, 2))
    yield layer(torch.ones(3)), nn.utils.remove_spectral_norm(layer).state_dict(), layer(torch.ones(3))
    yield error_of(lambda: nn.utils.remove_spectral_norm(layer))
    yield error_of(lambda: parametrizations.orthogonal(layer, "bias"))
    yield error_of(lambda: parametrizations.orthogonal(layer, "other"))
    yield error_of(lambda: parametrizations.orthogonal(layer, orthogonal_map="qr"))
    yield error_of(lambda: parametrizations.spectral_norm(layer, dim=2))


class EveryOther(prune.BasePruningMethod):
    PRUNING_TYPE = "unstructured"

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        mask = default_mask.clone()
        mask.view(-1)[::2] = 0
        return mask


@scenario
def pruning() -> Iterator[Any]:
    for cut in (
        lambda m: prune.identity(m, "weight"),
        lambda m: prune.random_unstructured(m, "weight", 0.3),
        lambda m: prune.l1_unstructured(m, "weight", amount=3),
        lambda m: prune.l1_unstructured(m, "bias", 0.5, importance_scores=torch.arange(5.0)),
        lambda m: prune.random_structured(m, "weight", 1, dim=-1),
        lambda m: prune.ln_structured(m, "weight", 0.4, n=1, dim=0),
        lambda m: prune.custom_from_mask(m, "weight", torch.rand(5, 3) > 0.3),
        lambda m: EveryOther.apply(m, "weight"),
        lambda m: prune.global_unstructured(
            [(m, "weight"), (m, "bias")], pruning_method=prune.L1Unstructured, amount=0.25
        ),
    ):
        layer = nn.Linear(3, 5)
        for _ in range(2):
            cut(layer)
            layer(torch.ones(3)).sum().backward()
            yield layer.weight, layer.state_dict(), grads(layer), prune.is_pruned(layer)
    yield prune.remove(prune.remove(layer, "weight"), "bias").state_dict(), prune.is_pruned(layer)
    yield prune.L1Unstructured(2).prune(torch.randn(4))
    for call in (
        lambda: prune.remove(layer, "weight"),
        lambda: prune.l1_unstructured(layer, "weight", 1.5),
        lambda: prune.l1_unstructured(layer, "weight", 16),
        lambda: prune.l1_unstructured(layer, "weight", 1, torch.ones(2)),
        lambda: prune.ln_structured(layer, "bias", 1, 2, 0),
        lambda: prune.random_structured(layer, "weight", 1, 2),
        lambda: prune.custom_from_mask(layer, "bias", torch.ones(2)),
    ):
        yield error_of(call)


@scenario
def fusing() -> Iterator[Any]:
    norm = nn.BatchNorm1d(2)
    norm(torch.randn(4, 2))
    nn.init.normal_(norm.weight)
    yield error_of(lambda: nn.utils.fuse_linear_bn_eval(nn.Linear(3, 2), norm))
    norm.eval()
    yield error_of(lambda: nn.utils.fuse_linear_bn_eval(nn.Linear(3, 3).eval(), norm))
    for fused in (
        nn.utils.fuse_linear_bn_eval(nn.Linear(3, 2).eval(), norm),
        nn.utils.fuse_conv_bn_eval(nn.Conv1d(3, 2, 2, bias=False).eval(), norm),
        nn.utils.fuse_conv_bn_eval(nn.ConvTranspose1d(3, 2, 2).eval(), norm, transpose=True),
    ):
        yield fused.state_dict(), fused.bias.requires_grad


@scenario
def one_process() -> Iterator[Any]:
    net = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2, momentum=None))
    weight = net[1].weight
    net = nn.DataParallel(nn.SyncBatchNorm.convert_sync_batchnorm(net), device_ids=[0, 1])
    yield net(torch.randn(3, 2)), net.state_dict(), str(net), net.module[1].weight is weight
    yield error_of(lambda: nn.SyncBatchNorm(2)(torch.ones(2)))
    yield torch.distributed.is_available(), torch.distributed.is_initialized(), error_of(torch.distributed.get_rank)


@scenario
def classifiers() -> Iterator[Any]:
    adaptive, x = nn.AdaptiveLogSoftmaxWithLoss(8, 7, [2, 4], div_value=2.0, head_bias=True), torch.randn(5, 8) * 3
    result = adaptive(x, torch.tensor([0, 6, 1, 4, 5]))
    result.loss.backward()
    yield (
        result,
        grads(adaptive),
        adaptive(x[0], torch.tensor(3)),
        adaptive.log_prob(x),
        adaptive.predict(x),
        str(adaptive),
    )
    for target in ([0, 7, 1, 1, 1], [0], 0, [[0]]):
        yield error_of(lambda target=target: adaptive(x, torch.tensor(target)))
    for cutoffs in ([], [2, 2], [7]):
        yield error_of(lambda cutoffs=cutoffs: nn.AdaptiveLogSoftmaxWithLoss(8, 7, cutoffs))
    loss = nn.LinearCrossEntropyLoss(8, 3, out_features=(2,), bias=True, weight=torch.rand(3), label_smoothing=0.1)
    yield loss(x, torch.randint(3, [5, 2])), loss(x, torch.rand(5, 3, 2)), loss.state_dict(), str(loss)
    target, weight = torch.tensor([0, 1, 2, 1, 0]), torch.randn(3, 8)
    yield nn.functional.linear_cross_entropy(x, weight, target, reduction="none", ignore_index=1)
    for call in (
        lambda: loss(x[0], target),
        lambda: loss(x.T, target),
        lambda: loss(x[None], target),
        lambda: nn.functional.linear_cross_entropy(x, weight, target, linear_bias=x[0]),
        lambda: nn.functional.linear_cross_entropy(x, weight, torch.rand(5, 3), ignore_index=1),
        lambda: nn.LinearCrossEntropyLoss(8, 3, weight=x),
        lambda: nn.LinearCrossEntropyLoss(8, 3, label_smoothing=1.5),
    ):
        yield error_of(call)


save_scenarios("modules")
