"""Derives the kinds of case from one listed call."""

import contextlib
import dataclasses
import math
import sys
import zlib
from collections.abc import Callable, Iterator
from typing import Any, Self

import torch
from program import Json, Program, Ref, Unrecordable, execute, template, tensors_in
from torch import Tensor
from torch.utils._pytree import tree_flatten, tree_map_only, tree_unflatten
from tracing import UNINITIALISED
from vet import rewrite, vetted, widen

USUAL_DTYPES = [torch.float64, torch.float16, torch.int64, torch.bool, torch.complex64]
RARE_DTYPES = [torch.bfloat16, torch.int32, torch.uint8, torch.int8, torch.int16, torch.complex128]
SPECIAL_VALUES = [math.nan, math.inf, -math.inf, 0.0]


@dataclasses.dataclass
class Call:
    f: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    kinds: tuple[str, ...]
    rounding_matters: bool = False
    # The outputs, by position, of which only shape and dtype are required.
    free: tuple[int, ...] | None = None

    def only(self, *kinds: str) -> Self:
        """Records these kinds beside the plain call."""
        self.kinds = ("plain", *known(kinds))
        return self

    def without(self, *kinds: str) -> Self:
        """Leaves out kinds for which PyTorch's answer is unspecified."""
        self.kinds = tuple(kind for kind in self.kinds if kind not in known(kinds))
        return self

    def shape_only(self, *outputs: int) -> Self:
        """For results that are not unique: all outputs, or those at the given positions."""
        self.free = outputs
        return self

    @property
    def name(self) -> str:
        return self.f.lstrip(".@")

    @property
    def tensors(self) -> list[Tensor]:
        return tensors_in((self.args, self.kwargs))

    def mapped(self, change: Callable[[Tensor], Tensor]) -> "Call":
        args, kwargs = tree_map_only(Tensor, change, (self.args, self.kwargs))
        return dataclasses.replace(self, args=args, kwargs=kwargs)

    def run(self, seeded: bool = False) -> tuple[Program, Ref]:
        """A program that makes the call, after `manual_seed` if it draws random numbers."""
        program, state = Program(self.name), torch.get_rng_state()
        if seeded:
            program.do("manual_seed", 0)
        result = program.do(self.f, *self.args, **self.kwargs)
        return (program, result) if seeded or torch.equal(state, torch.get_rng_state()) else self.run(seeded=True)

    def checked(self) -> tuple[Program, Ref]:
        program, result = self.run()
        if self.free and not program.raised(result):
            for position in range(len(result.value)):
                program.want(program.do("item", result, position), values=position not in self.free)
        else:
            program.want(result, values=self.is_settled)
        return program, result

    @property
    def is_settled(self) -> bool:
        return self.free is None and not UNINITIALISED.search(self.f)


def known(kinds: tuple[str, ...]) -> tuple[str, ...]:
    if unknown := set(kinds) - KINDS.keys():
        raise ValueError(f"{unknown} is not among the kinds {list(KINDS)}")
    return kinds


def is_inexact(tensor: Tensor) -> bool:
    return tensor.is_floating_point() or tensor.is_complex()


def converted(call: Call, dtype: torch.dtype) -> Call:
    """The call with its data in another dtype. The data are the float inputs, or else those like the first."""
    source = next((t for t in call.tensors if is_inexact(t)), call.tensors[0]).dtype

    def convert(tensor: Tensor) -> Tensor:
        if tensor.dtype != source:
            return tensor
        if dtype.is_complex and not tensor.is_complex():
            return torch.complex(tensor.float(), tensor.float().mul(3).sin()).to(dtype)
        if dtype == torch.bool:
            return tensor.real > 0
        # Casting a negative float to an unsigned type is undefined.
        return (tensor if dtype.is_signed else tensor.abs()).to(dtype)

    return call.mapped(convert)


def plain(call: Call) -> Iterator[Program]:
    program, result = call.checked()
    if call.is_settled and tensors_in(result.value) and call.args and isinstance(call.args[0], Tensor):
        # Overwriting the input shows whether the result is a view of it, or a copy.
        program.do(".fill_", call.args[0], 1)
        program.check("value", result)
    yield program


def strided(call: Call) -> Iterator[Program]:
    def scatter(tensor: Tensor) -> Tensor:
        backwards = list(reversed(range(tensor.dim())))
        room = tensor.new_ones([*tensor.shape[::-1], 2])
        return room[..., 1].permute(backwards).copy_(tensor)

    yield call.mapped(scatter).checked()[0]


def special(call: Call) -> Iterator[Program]:
    """NaN, both infinities and zero, in one input at a time."""
    for target in [t for t in call.tensors if is_inexact(t) and t.numel()][:2]:
        spoiled = target.clone(memory_format=torch.contiguous_format)
        spots = spoiled.view(-1)[:: max(1, target.numel() // 4)][:4]
        spots.copy_(torch.tensor(SPECIAL_VALUES[: len(spots)]))
        yield call.mapped(lambda t, target=target, spoiled=spoiled: spoiled if t is target else t).checked()[0]


def empty(call: Call) -> Iterator[Program]:
    """The first input's first, then last, size becomes 0, in every input that has that size there."""
    shape = call.tensors[0].shape
    for dim in [0, -1][: len(shape)]:

        def drain(t: Tensor, dim: int = dim) -> Tensor:
            return t.narrow(dim, 0, 0).clone() if t.dim() and t.shape[dim] == shape[dim] else t

        yield call.mapped(drain).checked()[0]


def dtypes(call: Call) -> Iterator[Program]:
    for dtype in [*USUAL_DTYPES, RARE_DTYPES[zlib.crc32(call.f.encode()) % len(RARE_DTYPES)]]:
        with contextlib.suppress(Unrecordable):
            yield converted(call, dtype).checked()[0]


def forms(call: Call) -> Iterator[Program]:
    """The call as a method, in place, and into `out=`."""
    result = call.run()[1].value
    for method in (call.name, call.name + "_"):
        if call.f != "." + method and hasattr(Tensor, method) and call.args and isinstance(call.args[0], Tensor):
            program, returned = dataclasses.replace(call, f="." + method).checked()
            if method.endswith("_") and not program.raised(returned):
                program.check("same", returned, call.args[0])
            if (program.raised(returned) or {}).get("type") != "TypeError":
                yield program
    if isinstance(result, Tensor) and "out" not in call.kwargs:
        out = torch.zeros(result.shape, dtype=result.dtype)
        program, returned = dataclasses.replace(call, kwargs={**call.kwargs, "out": out}).checked()
        if not program.raised(returned):
            program.check("same", returned, out)
            yield program


def gradient_program(call: Call, positions: list[int]) -> Program | None:
    """The vector-Jacobian product for the inputs at `positions`, where PyTorch has one."""
    call = call.mapped(lambda tensor: tensor.detach().clone(memory_format=torch.contiguous_format))
    leaves = [call.tensors[position].requires_grad_() for position in positions]
    program, result = call.run()
    outputs = [result]
    if isinstance(result.value, tuple | list):
        outputs = [program.do("item", result, i) for i in range(len(result.value)) if i not in (call.free or ())]
    outputs = [output for output in outputs if isinstance(output.value, Tensor) and output.value.requires_grad]
    if not outputs:
        return None
    generator = torch.Generator().manual_seed(0)
    weights = [torch.randn(o.value.shape, dtype=o.value.dtype, generator=generator) for o in outputs]
    grads = program.check("autograd.grad", outputs, leaves, weights, allow_unused=True, materialize_grads=True)
    return None if program.raised(grads) else program


def grad(call: Call) -> Iterator[Program]:
    if call.free == () or UNINITIALISED.search(call.f):
        return
    positions = [i for i, tensor in enumerate(call.tensors) if is_inexact(tensor) and gradient_program(call, [i])]
    if positions and (program := gradient_program(call, positions)):
        yield program


def complex_grad(call: Call) -> Iterator[Program]:
    if any(tensor.is_floating_point() for tensor in call.tensors):
        yield from grad(converted(call, torch.complex64))


def slips(value: Any) -> list[Any]:
    """What people pass by mistake in place of an argument."""
    if type(value) is int:
        return [-7, 0, 7]
    if not isinstance(value, Tensor):
        return []
    wrong = [torch.stack([value] * 2), value.double() if value.dtype == torch.float32 else value.real.float()]
    if value.dim() and value.numel():
        wrong += [value[0].clone(), torch.cat([value, value[..., :1]], -1), torch.cat([value, value[:1]])]
    return wrong


def mistakes(call: Call) -> Iterator[Program]:
    """One argument at a time gets a wrong size, rank, dtype or number. Each wording of an error is kept once."""
    leaves, spec = tree_flatten((call.args, call.kwargs))
    seen = {template(None)}
    for spot, leaf in enumerate(leaves):
        for slip in slips(leaf):
            args, kwargs = tree_unflatten([*leaves[:spot], slip, *leaves[spot + 1 :]], spec)
            with contextlib.suppress(Unrecordable):
                program, result = dataclasses.replace(call, args=args, kwargs=kwargs).run()
                if (wording := template(program.raised(result))) not in seen:
                    seen.add(wording)
                    yield program


# Those likeliest to crash PyTorch come last.
KINDS = {kind.__name__: kind for kind in (plain, forms, strided, grad, complex_grad, dtypes, special, empty, mistakes)}


def smooth_order(steps: list[Json]) -> int:
    """How many of PyTorch's own derivatives, up to 2, agree with finite differences in float64 at these inputs."""
    *forward, last = rewrite(steps, "tensor", widen)
    outputs, leaves = ([item["ref"] for item in refs] for refs in last["args"][:2])

    def run(*inputs: Tensor) -> list[Any]:
        given, results = dict(zip(leaves, inputs, strict=False)), []
        for i, step in enumerate(forward):
            results.append(given[i] if i in given else execute(step, results))
        return results

    def function(*inputs: Tensor) -> tuple[Tensor, ...]:
        results = run(*inputs)
        return tuple(results[i] for i in outputs)

    order = 0
    with contextlib.suppress(RuntimeError, ValueError):
        start = run()
        for agrees in (torch.autograd.gradcheck, torch.autograd.gradgradcheck):
            agrees(
                function, [start[i] for i in leaves], atol=1e-7, rtol=1e-5, fast_mode=True, check_undefined_grad=False
            )
            order += 1
    return order


def expand(call: Call) -> Iterator[Json]:
    torch.manual_seed(1)
    for kind in call.kinds:
        if not call.tensors and kind not in ("plain", "forms", "mistakes"):
            continue
        try:
            for program in KINDS[kind](call):
                if steps := vetted(program, call.rounding_matters):
                    order = {"order": smooth_order(steps)} if kind.endswith("grad") else {}
                    yield {"kind": kind, "op": call.name, "steps": steps, **order}
                elif kind == "plain":
                    print(f"{call.f}: dropped, since the answer depends on rounding", file=sys.stderr)
                if kind == "plain" and len(call.kinds) > 1 and (raised := program.steps[-1].get("raises")):
                    print(f"{call.f}: the plain call raises {raised}", file=sys.stderr)
                    return
        except Unrecordable as reason:
            if kind == "plain":
                print(f"{call.f}: cannot be recorded: {reason}", file=sys.stderr)
