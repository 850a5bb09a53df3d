"""What a family file uses to list its cases. docs/testing.md has examples."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

import torch
from expansion import KINDS, Call
from program import Json, Program
from tracing import Namespace
from vet import vetted

# Apart from PyTorch's default generator, which the recorded calls use.
generator = torch.Generator()
listed: list[Call | Json] = []


def floats(*shape: int, low: float = -2, high: float = 2, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """Uniform in [low, high). The dtype may be complex."""
    return torch.empty(shape, dtype=dtype).uniform_(low, high, generator=generator)


def ints(*shape: int, low: int = 0, high: int = 5, dtype: torch.dtype = torch.int64) -> torch.Tensor:
    """Uniform in [low, high)."""
    return torch.randint(low, high, shape, dtype=dtype, generator=generator)


def bools(*shape: int) -> torch.Tensor:
    return torch.rand(shape, generator=generator) < 0.5


def op(f: str, /, *args: Any, **kwargs: Any) -> Call:
    """A call, and every kind of case that `expansion` derives from it."""
    listed.append(entry := Call(f, args, kwargs, kinds=tuple(KINDS)))
    return entry


def call(f: str, /, *args: Any, **kwargs: Any) -> Call:
    """Just this call, with its result or its error."""
    listed.append(entry := Call(f, args, kwargs, kinds=("plain",), rounding_matters=True))
    return entry


@contextlib.contextmanager
def program(name: str) -> Iterator[Namespace]:
    """Gives a stand-in for `torch` that records every step and its result or error, starting from seed 0."""
    recording = Program(name)
    recording.do("manual_seed", 0)
    yield Namespace(recording)
    if steps := vetted(recording, rounding_matters=True):
        listed.append({"kind": "program", "op": name, "steps": steps})
    else:
        print(f"{name}: dropped, since PyTorch does not repeat its own answer", file=sys.stderr)
