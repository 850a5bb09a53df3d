"""Records one forward pass of a PyTorch model, for `at.testing.compare_modules` to check a port against.

    from port_checker import record

    record("recording.safetensors", model.eval(), x, mask=mask)

It needs the `safetensors` package. `tfjs-aten check` runs it as a script.
"""

import argparse
import dataclasses
import functools
import importlib
import json
import math
import os
import sys
from collections.abc import Mapping
from typing import Any

import torch
from safetensors.torch import save_file
from torch.nn.utils.rnn import PackedSequence

FORMAT = 1


class Recorder:
    def __init__(self) -> None:
        self.tensors: dict[str, torch.Tensor] = {}
        self.events: list[dict[str, Any]] = []

    def keep(self, key: str, tensor: torch.Tensor) -> str:
        # A copy, since a later layer may work in place.
        self.tensors[key] = tensor.detach().to("cpu").clone(memory_format=torch.contiguous_format)
        return key

    def encode(self, value: Any, exactly: bool = False) -> Any:
        """`value` as JSON, with its tensors kept. Other objects are left out, or refused if it must be exact."""
        if isinstance(value, torch.Tensor):
            return {"tensor": self.keep(f"value.{len(self.tensors)}", value)}
        if isinstance(value, float) and not math.isfinite(value):
            return {"number": json.dumps(value)}
        if value is None or isinstance(value, (bool, int, float, str)):
            return value
        if isinstance(value, Mapping):
            return {"fields": {str(key): self.encode(item, exactly) for key, item in value.items()}}
        if isinstance(value, (list, tuple)) and not isinstance(value, PackedSequence):
            return [self.encode(item, exactly) for item in value]
        if exactly:
            raise TypeError(f"an input must be made of tensors, numbers, strings, lists and dicts, not {type(value)}")
        if isinstance(value, PackedSequence):
            return self.encode(value._asdict())
        if dataclasses.is_dataclass(value):
            return self.encode({field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
        return None

    def enter(self, name: str, _module: torch.nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.events.append({"module": name, "side": "input", "value": self.encode(dict(enumerate(args)) | kwargs)})

    def leave(self, name: str, _module: torch.nn.Module, _args: tuple[Any, ...], output: Any) -> None:
        self.events.append({"module": name, "side": "output", "value": self.encode(output)})


def record(path: str | os.PathLike[str], model: torch.nn.Module, /, *args: Any, **kwargs: Any) -> Any:
    """Calls `model(*args, **kwargs)` and returns its result. Writes the weights and what each module got and gave."""
    if not isinstance(model, torch.nn.Module):
        raise TypeError(f"record(path, model, ...) takes an nn.Module, not {type(model)}")
    recorder = Recorder()
    recorder.keep("random", torch.get_rng_state())
    for name, tensor in model.state_dict().items():
        if isinstance(tensor, torch.Tensor):
            recorder.keep(f"state.{name}", tensor)
    manifest = {
        "format": FORMAT,
        "args": recorder.encode(args, exactly=True),
        "kwargs": recorder.encode(kwargs, exactly=True),
        "modules": {
            name: {"kind": type(module).__name__, "settings": module.extra_repr(), "training": module.training}
            for name, module in model.named_modules()
        },
        "events": recorder.events,
    }
    hooks = []
    # The transformers' fast path passes nested tensors between layers, which no file can hold.
    had_fast_path = torch.backends.mha.get_fastpath_enabled()
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        for name, module in model.named_modules():
            hooks.append(module.register_forward_pre_hook(functools.partial(recorder.enter, name), with_kwargs=True))
            hooks.append(module.register_forward_hook(functools.partial(recorder.leave, name)))
        with torch.no_grad():
            output = model(*args, **kwargs)
    finally:
        torch.backends.mha.set_fastpath_enabled(had_fast_path)
        for hook in hooks:
            hook.remove()
    recorder.keep("manifest", torch.frombuffer(bytearray(json.dumps(manifest).encode()), dtype=torch.uint8))
    save_file(recorder.tensors, path)
    return output


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("output", "module", "model", "inputs"):
        parser.add_argument(name)
    parser.add_argument("folders", nargs="+")
    given = parser.parse_args()
    # The user's file may parse arguments of its own.
    sys.argv[1:], sys.path[:0] = [], given.folders
    names = {"torch": torch} | vars(importlib.import_module(given.module))
    torch.manual_seed(0)
    model = eval(given.model, names)
    model.eval()
    args, kwargs = eval(f"(lambda *args, **kwargs: (args, kwargs))({given.inputs})", names)
    record(given.output, model, *args, **kwargs)


if __name__ == "__main__":
    main()
