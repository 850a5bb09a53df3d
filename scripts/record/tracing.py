"""Stand-ins for `torch` and its values, with which a program of several steps is written as plain Python."""

import contextlib
import functools
import inspect
import re
from collections.abc import Iterator
from typing import Any

import torch
from program import Program, Ref, Unrecordable, resolve
from torch.nn.utils.rnn import PackedSequence

UNINITIALISED = re.compile(r"empty|resize_")


class Traced(Ref):
    """The result of a step. Methods, attributes, subscripts and calls on it are further steps."""

    def __init__(self, program: Program, ref: Ref) -> None:
        super().__init__(ref.step_number, ref.value)
        self._program = program

    def __getattr__(self, name: str) -> Any:
        if inspect.isroutine(getattr(self.value, name)):
            return functools.partial(trace, self._program, "." + name, self)
        return trace(self._program, "@" + name, self)

    def __call__(self, *args: Any, **kwargs: Any) -> "Traced":
        return trace(self._program, "call", self, *args, **kwargs)

    def __getitem__(self, index: Any) -> "Traced":
        if isinstance(self.value, torch.Tensor):
            return trace(self._program, "getitem", self, subscript(index))
        return trace(self._program, "item", self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        trace(self._program, "setitem", self, subscript(index), value)

    def __iter__(self) -> Iterator["Traced"]:
        return (self[i] for i in range(len(self.value)))


class Namespace:
    """`torch` or a part of it. It also has the steps `value(x)`, `repr(x)` and `same(a, b)`."""

    def __init__(self, program: Program, path: str = "") -> None:
        self._program, self._path = program, path

    def __getattr__(self, name: str) -> Any:
        path = self._path + name
        if path in ("value", "repr", "same"):
            return functools.partial(trace, self._program, path)
        found = resolve(path)
        if inspect.ismodule(found) or (path.startswith("ops.") and path.count(".") == 2):
            return Namespace(self._program, path + ".")
        if isinstance(found, torch.distributions.constraints.Constraint):
            owner, _, name = path.rpartition(".")
            return trace(self._program, "@" + name, trace(self._program, "namespace", owner))
        if not callable(found):
            return found
        return functools.partial(trace, self._program, "new " + path if inspect.isclass(found) else path)


def subscript(index: Any) -> tuple[Any, ...]:
    return index if isinstance(index, tuple) else (index,)


def has_packed(value: Any) -> bool:
    return isinstance(value, PackedSequence) or (isinstance(value, tuple) and any(map(has_packed, value)))


def trace(program: Program, f: str, /, *args: Any, **kwargs: Any) -> Traced:
    ref = program.do(f, *args, **kwargs)
    # A PackedSequence is a tuple in Python alone, so later steps check its fields.
    if (ref.value is not None or f.startswith("@")) and not has_packed(ref.value):
        # A module or an optimizer has no encoding: later steps check it.
        with contextlib.suppress(Unrecordable):
            program.want(ref, values=not UNINITIALISED.search(f))
    return Traced(program, ref)
