"""Records programs that cases cannot hold, such as those with callbacks. Each has a twin in a test."""

import gzip
import json
import pathlib
from collections.abc import Callable, Iterator
from typing import Any

import torch
from program import outcome

ROOT = pathlib.Path(__file__).resolve().parents[2]
FOLDER = ROOT / "test" / "scenarios"
recorded: dict[str, Any] = {}


def scenario(steps: Callable[[], Iterator[Any]]) -> None:
    """Records each value that `steps` yields, from seed 0."""
    torch.manual_seed(0)
    recorded[steps.__name__] = [outcome(value) for value in steps()]


def error_of(call: Callable[[], Any]) -> str:
    try:
        call()
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return "no error"


def save_scenarios(name: str) -> None:
    """Writes what was recorded, for `scenariosIn(name)` in test/scenario.ts."""
    (FOLDER / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(recorded).encode(), mtime=0))
