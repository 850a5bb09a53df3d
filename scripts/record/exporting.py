"""Exports a module, and records its archive with what PyTorch answers to some calls of the loaded program."""

import dataclasses
import io
import zipfile
from collections.abc import Sequence
from typing import Any

import torch
from program import Json, encode, pack, tensors_in
from torch.utils._pytree import tree_map_only

Call = tuple[tuple[Any, ...], dict[str, Any]]


def call(*args: Any, **kwargs: Any) -> Call:
    return args, kwargs


def plain(value: Any) -> Any:
    """Dataclasses as dicts, at any depth."""
    if dataclasses.is_dataclass(value) and not isinstance(value, dict):
        return plain(vars(value))
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if type(value) in (list, tuple) else value


def literal(value: Any) -> Any:
    return encode(plain(value), lambda tensor: {"tensor": pack(tensor)})


def copied(value: Any) -> Any:
    return tree_map_only(torch.Tensor, torch.clone, value)


def archive_of(program: torch.export.ExportedProgram) -> bytes:
    for module in program.graph_module.modules():
        for node in module.graph.nodes if isinstance(module, torch.fx.GraphModule) else []:
            # These hold paths and addresses of the machine that exports.
            for key in ("stack_trace", "from_node", "source_fn_stack"):
                node.meta.pop(key, None)
    torch.export.save(program, file := io.BytesIO())
    return file.getvalue()


def entries_of(archive: bytes) -> dict[str, str]:
    """Each entry's bytes as Latin-1 text, which keeps the JSON entries readable."""
    with zipfile.ZipFile(io.BytesIO(archive)) as entries:
        names = [name for name in entries.namelist() if not name.endswith(("serialization_id", "model.pt"))]
        return {name: entries.read(name).decode("latin-1") for name in names}


def answer(module: torch.nn.Module, one: Call) -> Json:
    args, kwargs = copied(one)
    step = {"args": literal(args), "kwargs": literal(kwargs)["dict"]}
    try:
        result = module(*args, **kwargs)
    except (AssertionError, RuntimeError) as error:
        return step | {"raises": {"type": type(error).__name__.lstrip("_"), "message": str(error)}}
    return step | {"want": literal(result), "after": literal(args)}


def losses_of(module: torch.nn.Module, one: Call) -> list[float]:
    """The losses of three steps of SGD on the sum of the outputs' mean squares."""
    optimizer = torch.optim.SGD(module.parameters(), lr=0.05)
    losses = []
    for _ in range(3):
        args, kwargs = copied(one)
        loss = sum(output.square().mean() for output in tensors_in(module(*args, **kwargs)))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def record(
    name: str,
    module: torch.nn.Module,
    calls: Sequence[Call],
    *,
    decompose: bool = False,
    train: bool = False,
    **options: Any,
) -> Json:
    """Exports with the first call's arguments. `options` go to `torch.export.export`."""
    program = torch.export.export(module, *copied(calls[0]), **options)
    archive = archive_of(program.run_decompositions() if decompose else program)
    loaded = torch.export.load(io.BytesIO(archive)).module()
    case = {"op": name, "entries": entries_of(archive), "calls": [answer(loaded, one) for one in calls]}
    case["state"] = literal(dict(loaded.state_dict()))
    return case | ({"losses": losses_of(loaded, calls[0])} if train else {})
