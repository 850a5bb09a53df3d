"""Writes small files with PyTorch, safetensors and NumPy, and records what each holds, for test/files.test.ts."""

import argparse
import base64
import collections
import io
import json
import math
import pathlib
import pickle
import pickletools
import warnings
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import safetensors.torch
import torch
from output import write_cases
from program import STORAGE_DTYPES
from resuming import CONFIGS, interrupted_run

Json = dict[str, Any]
DTYPES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128".split()
WIDENED = {"uint16": "int32", "uint32": "int64"}


def number(value: float) -> float | str:
    if isinstance(value, int):
        return value if abs(value) < 2**53 else str(value)
    return value if math.isfinite(value) and repr(value) != "-0.0" else repr(value)


def describe_tensor(tensor: torch.Tensor, storages: list[int]) -> Json:
    storage = tensor.untyped_storage()._cdata
    storages += [] if storage in storages else [storage]
    plain = tensor.detach().resolve_conj().resolve_neg()
    values = (torch.view_as_real(plain) if plain.is_complex() else plain).flatten().tolist()
    return {
        "dtype": str(tensor.dtype),
        "view": [list(tensor.shape), list(tensor.stride()), tensor.storage_offset(), storages.index(storage)],
        "values": [number(value) for value in values],
        "requires_grad": tensor.requires_grad,
        "is_parameter": isinstance(tensor, torch.nn.Parameter),
    }


def describe(root: Any) -> Any:
    """A value as JSON, in the terms of `describe` in test/files/fixtures.ts."""
    storages: list[int] = []
    alive: list[torch.Tensor] = []

    def visit(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            value = torch.from_numpy(value.astype(WIDENED.get(value.dtype.name, value.dtype.name)))
            # NumPy gives an empty array strides of 0.
            alive.append(value := value if value.numel() else value.new_empty(value.shape))
        if isinstance(value, torch.Tensor):
            return describe_tensor(value, storages)
        if isinstance(value, np.generic | argparse.Namespace):
            return visit(value.item() if isinstance(value, np.generic) else vars(value))
        if isinstance(value, dict):
            kind = "object" if all(isinstance(key, str) for key in value) else "map"
            return {kind: [[visit(key), visit(item)] for key, item in value.items()]}
        if isinstance(value, set | frozenset):
            return {"set": sorted((visit(item) for item in value), key=json.dumps)}
        if isinstance(value, list | tuple):
            return {"list" if isinstance(value, list) else "tuple": [visit(item) for item in value]}
        if isinstance(value, bytes | bytearray):
            return {"bytes": list(value)}
        if isinstance(value, complex):
            return {"complex": [number(value.real), number(value.imag)]}
        if isinstance(value, torch.dtype | torch.device | torch.layout):
            return {"constant": str(value)}
        if isinstance(value, pathlib.PurePath):
            return str(value)
        return value if value is None or isinstance(value, str | bool) else {"number": number(value)}

    return visit(root)


def written(write: Callable[[io.BytesIO], Any]) -> bytes:
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def saved(value: Any, legacy: bool = False, protocol: int = 2) -> bytes:
    return written(lambda f: torch.save(value, f, pickle_protocol=protocol, _use_new_zipfile_serialization=not legacy))


def repacked(data: bytes, change: Callable[[str, bytes], bytes], method: int = zipfile.ZIP_STORED) -> bytes:
    def write(file: io.BytesIO) -> None:
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w") as new:
            for name in old.namelist():
                new.writestr(zipfile.ZipInfo(name), change(name, old.read(name)), method)

    return written(write)


def big_endian(name: str, data: bytes) -> bytes:
    if "/data/" in name:
        return np.frombuffer(data, "<u4").byteswap().tobytes()
    return b"big" if name.endswith("byteorder") else data


def from_python2_on_cuda(data: bytes) -> bytes:
    """A legacy file with Python 2's strings, whose storages were on a GPU."""
    file, result = io.BytesIO(data), b""
    for _ in range(5):
        for op, text, start in pickletools.genops(file):
            if op.name == "BINUNICODE":
                encoded = ("cuda:0" if text == "cpu" else text).encode()
                result += pickle.SHORT_BINSTRING + bytes([len(encoded)]) + encoded
            else:
                result += data[start : file.tell()].replace(b"ctorch\nFloatStorage", b"ctorch.cuda\nFloatStorage")
    return result + file.read()


class Reduced:
    """Pickles as the given call."""

    def __init__(self, *call: Any) -> None:
        self.call = call

    def __reduce__(self) -> tuple[Any, ...]:
        return self.call


def of_every_dtype(names: list[str]) -> Json:
    return {
        name: (torch.rand(2, 3) * 100 * (name != "bool" or torch.rand(3) > 0.5)).to(getattr(torch, name))
        for name in names
    }


def checkpoint() -> Json:
    base, wave = torch.randn(4, 6), torch.randn(3, dtype=torch.complex64)
    model = torch.nn.Sequential(torch.nn.Conv2d(2, 2, 2), torch.nn.BatchNorm2d(2)).to(memory_format=torch.channels_last)
    return {
        "model": model.state_dict(),
        "dtypes": of_every_dtype(DTYPES),
        "views": (base, base.T, base[1:, ::2], base[0].expand(3, 6), base[2, 3], base[:0], wave.conj()),
        "trained": [torch.nn.Parameter(torch.ones(2)), torch.nn.Parameter(base, False), torch.ones(1).requires_grad_()],
        "edges": [torch.empty(0, 3), torch.tensor([2**62 + 1, -(2**63)]), torch.tensor([math.inf, math.nan, -0.0])],
        "ints": [0, 255, 256, -1, 65536, -(2**31), 2**31, 5_000_000_000, 2**63, -(2**63) - 1, -(2**200), 2**53 + 1],
        "floats": [0.1, 1.0, -0.0, math.inf, math.nan, 1e300, 1 + 2j],
        "text": ["", "é中😀", "\ufeffmark", b"\x00\xff", bytearray(b"ab"), None, True, False],
        "keys": [{1: "a", None: "b", (2, "x"): "c"}, {"__proto__": {"polluted": 1}, "constructor": 2}, {}],
        "kinds": [
            collections.Counter([3, 3, 5]),
            {1, 2},
            base.shape,
            torch.half,
            torch.device("cuda:1"),
            torch.strided,
        ],
    }


def beyond_weights_only() -> Json:
    grid, tagged = np.arange(6.0).reshape(2, 3), torch.nn.Parameter(torch.ones(2))
    tagged.note = "dropped"
    return {
        "scalars": [np.float64(0.25), np.float32(1.5), np.int64(-(2**60)), np.bool_(True), np.complex64(1j)],
        "arrays": [grid, np.asfortranarray(grid), grid.astype(">i2"), np.array([2**32 - 1, 7], np.uint32), grid[:0]],
        "args": argparse.Namespace(lr=0.1, folder=pathlib.PosixPath("/data/runs"), version=torch.__version__),
        "kinds": [collections.defaultdict(list, a=[1]), frozenset([4]), b"", tagged, torch.nn.Buffer(torch.ones(1))],
    }


def oldest() -> Any:
    data = torch.randn(2, 3)
    tensor = Reduced(torch._utils._rebuild_tensor, (data.storage(), 1, (2, 2), (1, 3)))
    parameter = Reduced(torch.nn.Parameter, (), (torch.ones(2), None, None, True, False))
    return Reduced(collections.OrderedDict, ([["clé", tensor], ["parameter", parameter]],))


def case(name: str, data: bytes, beside: dict[str, bytes] | None = None, **expected: Any) -> Json:
    files = {name: data, **(beside or {})}
    return {"op": name, "files": {key: base64.b64encode(item).decode() for key, item in files.items()}, **expected}


def torch_cases() -> Iterator[Json]:
    floats = {"a": torch.randn(3), "b": torch.randn(2, dtype=torch.complex64)}
    for name, data in {
        "checkpoint.pt": saved(checkpoint()),
        "legacy.pth": saved(checkpoint(), legacy=True),
        "protocol4.pt": saved(checkpoint(), protocol=4),
        "numpy.pt": saved(beyond_weights_only()),
        "numpy_protocol5.pth": saved(beyond_weights_only(), legacy=True, protocol=5),
        "long_pickle.pth": saved(["x" * 300_000, torch.ones(2)], legacy=True),
        "python2.pth": from_python2_on_cuda(saved(oldest(), legacy=True)),
        "bare.pt": saved(torch.randn(2)),
        "deflated.pt": repacked(saved(floats), lambda _, data: data, zipfile.ZIP_DEFLATED),
        "big_endian.pt": repacked(saved(floats), big_endian),
    }.items():
        yield case(name, data, want=describe(torch.load(io.BytesIO(data), "cpu", weights_only=False)))


def storage_cases() -> Iterator[Json]:
    tensors = of_every_dtype(STORAGE_DTYPES) | {"top": torch.tensor([-1, 1]).to(torch.uint64)[None].t()}
    yield case("storage_dtypes.pt", saved(tensors), want=describe(tensors))
    data = safetensors.torch.save(tensors := of_every_dtype(STORAGE_DTYPES))
    order = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    yield case("storage_dtypes.safetensors", data, want=describe({name: tensors[name] for name in order}))
    top = np.array([2**64 - 1, 5], ">u8")
    yield case("uint64.npy", written(lambda f: np.save(f, top)), want=describe(top))


def array_cases() -> Iterator[Json]:
    tensors = {**of_every_dtype(DTYPES[:-1]), "scalar": torch.tensor(1.5), "empty": torch.ones(2, 0)}
    data = safetensors.torch.save(tensors, {"note": "é"})
    order = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    yield case("dtypes.safetensors", data, want=describe({name: tensors[name] for name in order if name in tensors}))

    grid = np.arange(6).reshape(2, 3) * 20
    codes = "? u1 i1 <u2 >u4 <i2 >i4 <i8 <f2 >f4 <f8 >c8 <c16".split()
    arrays = {code: grid.astype(code) for code in codes} | {"fortran": np.asfortranarray(grid), "scalar": np.array(2.5)}
    yield case("stored.npz", written(lambda f: np.savez(f, **arrays)), want=describe(arrays))
    arrays["long"] = np.arange(5000, dtype=np.float32) % 7
    yield case("deflated.npz", written(lambda f: np.savez_compressed(f, **arrays)), want=describe(arrays))
    for version in (1, 2, 3):
        data = written(lambda f, version=version: np.lib.format.write_array(f, grid, (version, 0)))
        yield case(f"version{version}.npy", data, want=describe(grid))

    a, b, c = torch.randn(2), torch.randn(1), torch.randn(3)
    shards = {"one 1.safetensors": safetensors.torch.save({"a": a, "c": c}), "two.bin": saved({"b": b})}
    index = {"metadata": {}, "weight_map": {"a": "one 1.safetensors", "b": "two.bin", "c": "one 1.safetensors"}}
    yield case("model.index.json", json.dumps(index).encode(), shards, want=describe({"a": a, "b": b, "c": c}))


def refused_cases() -> Iterator[Json]:
    linear, ones = torch.nn.Linear(1, 1), torch.ones(2)

    def view(*geometry: Any) -> bytes:
        return saved(Reduced(torch._utils._rebuild_tensor, (ones.storage(), *geometry)))

    for name, data, cause in [
        ("module.pt", saved(linear), "whole pickled nn.Module.*state_dict"),
        ("legacy_module.pth", saved(linear, legacy=True), "whole pickled nn.Module.*state_dict"),
        ("call.pt", saved(Reduced(print, ("ran",))), "builtins.print.*never runs code"),
        ("script.pt", written(lambda f: torch.jit.save(torch.jit.script(torch.nn.Identity()), f)), "TorchScript"),
        ("sparse.pt", saved(ones.view(1, -1).to_sparse_bsr((1, 1))), "sparse_bsr.*to_sparse_coo"),
        ("meta.pt", saved(ones.to("meta")), "meta device"),
        ("float8.pt", saved(ones.to(torch.float8_e5m2fnuz)), "float8_e5m2fnuz.*not supported"),
        ("e8m0.safetensors", safetensors.torch.save({"a": ones.to(torch.float8_e8m0fnu)}), "F8_E8M0.*not supported"),
        ("objects.npy", written(lambda f: np.save(f, np.array([{}]))), "Python objects"),
        ("records.npy", written(lambda f: np.save(f, np.zeros(1, [("a", "f4")]))), "structured"),
        ("plain.pkl", pickle.dumps(list(range(20))), "plain Python pickle"),
        ("past_storage.pt", view(1, (2,), (1,)), "reaches past"),
        ("negative_stride.pt", view(1, (2,), (-1,)), "impossible strides"),
        ("overflow.pt", view(0, (2**40, 2**40), (0, 0)), "impossible sizes"),
        ("short.pt", repacked(saved(ones), lambda name, data: data[:4] if "/data/" in name else data), "4 of its 8"),
    ]:
        yield case(name, data, refused=cause)


def cases() -> list[Json]:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    runs = [case(f"run{i}.pt", saved(interrupted_run(config)), run=config) for i, config in enumerate(CONFIGS)]
    return [*torch_cases(), *array_cases(), *storage_cases(), *refused_cases(), *runs]


if __name__ == "__main__":
    write_cases(pathlib.Path(__file__).resolve().parents[2] / "test" / "files" / "recorded.jsonl.gz", cases())
