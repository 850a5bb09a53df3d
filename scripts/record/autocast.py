"""Writes src/at/amp/policy.ts: how PyTorch's CPU autocast casts the inputs of each op, found by watching it cast.

For test/autocast.test.ts it also records the dtypes that our plain cases give under autocast.
"""

import gzip
import json
import textwrap
import warnings
from typing import Any

import torch
from program import execute, tensors_in
from scenario import FOLDER, ROOT
from torch.utils._python_dispatch import TorchDispatchMode

TARGET = ROOT / "src" / "at" / "amp" / "policy.ts"
COMMENTS = {
    "LOWER": "Ops that run in the autocast dtype.",
    "FLOAT32": "Ops that run in float32.",
    "WIDEST": "Ops that run in the widest dtype among their inputs.",
}


class Stop(Exception):
    pass


class FirstCast(TorchDispatchMode):
    """Notes the dtype of the first op, if that is a cast, and stops there."""

    dtype: torch.dtype | None = None

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.ops.aten._to_copy.default:
            self.dtype = kwargs["dtype"]
        raise Stop


def placeholder(kind: str, dtype: torch.dtype) -> Any:
    """Any value of a schema's type. Autocast casts before the op checks anything."""
    if kind.startswith("Optional"):
        return None
    if kind.startswith("List["):
        return [placeholder(kind[5:-1], dtype)]
    return {"Tensor": torch.ones(2, 2, dtype=dtype), "bool": False, "float": 1.0, "str": ""}.get(kind, 1)


def cast_of(op: Any, dtype: torch.dtype) -> torch.dtype | None:
    arguments = [one for one in op._schema.arguments if not one.has_default_value()]
    values = {one.name: placeholder(str(one.type), dtype) for one in arguments}
    try:
        with torch.autocast("cpu", cache_enabled=False), FirstCast() as watcher:
            op(*[values.pop(one.name) for one in arguments if not one.kwarg_only], **values)
    except (Stop, RuntimeError, IndexError, ValueError):
        pass
    return watcher.dtype


def policies() -> dict[str, set[str]]:
    found: dict[str, set[str]] = {name: set() for name in COMMENTS}
    for full in torch._C._dispatch_get_registrations_for_dispatch_key("AutocastCPU"):
        namespace, _, rest = full.partition("::")
        name, _, overload = rest.partition(".")
        if namespace != "aten":
            continue
        op = getattr(getattr(torch.ops.aten, name), overload or "default")
        if cast_of(op, torch.float32) == torch.bfloat16:
            found["LOWER"].add(name)
        else:
            found["FLOAT32" if cast_of(op, torch.bfloat16) == torch.float32 else "WIDEST"].add(name)
    return found


def result_dtypes(steps: list[Any], dtype: torch.dtype) -> str | None:
    """The dtypes of a case's first checked result, with `dtype` in place of float32. None where that fails."""
    results: list[Any] = []
    try:
        for step in steps:
            with torch.autocast("cpu"):
                result = execute(step, results)
            if "want" in step and step["f"] != "value":
                return " ".join(str(tensor.dtype) for tensor in tensors_in(result))
            is_input = step["f"] == "value" and isinstance(result, torch.Tensor) and result.dtype == torch.float32
            results.append(result.to(dtype) if is_input else result)
    except Exception:
        pass
    return None


def record_dtypes() -> None:
    warnings.simplefilter("ignore")
    found = {}
    for path in sorted((ROOT / "test" / "cases").glob("*.jsonl.gz")):
        for case in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
            if case["id"].startswith("plain"):
                dtypes = [result_dtypes(case["steps"], dtype) for dtype in (torch.float32, torch.bfloat16)]
                found.setdefault(case["op"], {})[f"{path.name.split('.')[0]} {case['id']}"] = dtypes
    (FOLDER / "autocast.json.gz").write_bytes(gzip.compress(json.dumps(found).encode(), mtime=0))


record_dtypes()
lines = [f"// Recorded from PyTorch {torch.__version__.split('+')[0]} by scripts/record/autocast.py."]
for policy, names in policies().items():
    words = "\n".join(textwrap.wrap(" ".join(sorted(names)), 116, initial_indent="  ", subsequent_indent="  "))
    lines += ["", f"/** {COMMENTS[policy]} */", f"export const {policy} = `\n{words}`;"]
TARGET.write_text("\n".join(lines) + "\n")
