"""Records files of the rarer kinds that users have, and what each holds, for test/ordinary-files.test.ts."""

import argparse
import collections
import enum
import io
import pathlib
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import safetensors.torch
import torch
from exporting import archive_of
from files import Json, case, describe, saved, written
from output import write_cases

Span = collections.namedtuple("Span", ["start", "stop"])


class Stage(enum.Enum):
    FIT = 1


class History(list[float]):
    pass


class Settings(dict[str, Any]):
    pass


class Callback:
    def __init__(self) -> None:
        self.best = torch.tensor([0.5])
        self.owner = self


class ByKeyword:
    def __getnewargs_ex__(self) -> tuple[tuple[int], dict[str, int]]:
        return (1,), {"patience": 2}


class Keyed(torch.nn.Module):
    def forward(self, given: dict[Any, torch.Tensor]) -> dict[Any, torch.Tensor]:
        return {True: given[None] + 1, None: given[False] * given["false"]}


def plain(value: Any) -> Any:
    """What stands in JavaScript for a value that `describe` does not know."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "USO":
        return value.tolist()
    return value


def pickled() -> Iterator[Json]:
    cube = np.arange(24.0).reshape(2, 3, 4)
    words = np.array([["a", "é😀"], ["", "long"]])
    values = {
        "permuted": cube.transpose(2, 0, 1),
        "namespace": argparse.Namespace(),
        "defaults": [collections.defaultdict(kind) for kind in (str, bool, set, tuple, collections.OrderedDict)],
        "paths": [pathlib.PurePosixPath("/a/b"), pathlib.PureWindowsPath("C:/a/b")],
        "scalars": [np.str_("é😀"), np.str_(""), np.bytes_(b"ab"), np.uint64(2**64 - 1), np.uint64(3)],
        "words": words,
        "turned words": words.T,
        "objects": np.array([["a", None], [1, 2.5]], dtype=object),
        "surrogates": dict.fromkeys(["\ud800", "\udc00", "a\udcffb", "\ufffd", "한"], 1),
    }
    for protocol in (2, 5):
        data = saved(values, protocol=protocol)
        loaded = torch.load(io.BytesIO(data), weights_only=False)
        yield case(f"values{protocol}.pt", data, want=describe({key: plain(item) for key, item in loaded.items()}))
    yield case("values1.pt", saved(argparse.Namespace(a=1), protocol=1), want=describe({"a": 1}))

    for i, value in enumerate([{"a": [1, 2]}, [0.5], [True], [torch.ones(2)], {1: ["x"]}, torch.device("cuda:1")]):
        data = torch._C._pickle_save(value)
        yield case(f"libtorch{i}.pt", data, want=describe(torch.load(io.BytesIO(data), weights_only=False)))

    classes = [torch.Tensor, torch.cuda.FloatTensor, torch.nn.Parameter]
    constants = [torch.per_tensor_affine, torch.qint8, torch.sparse_csr]
    names = [f"{one.__module__}.{one.__name__}" for one in classes] + [str(one) for one in constants]
    yield case("constants.pt", saved(classes + constants), names=names)
    yield case("formats.pt", saved([torch.channels_last, torch.jagged]), names=["torch.channels_last", "torch.jagged"])

    trainer = {
        "state_dict": {"w": torch.ones(2)},
        "callback": Callback(),
        "others": [Stage.FIT, Span(1, 2), History([0.5]), Settings(lr=0.1), ByKeyword(), Callback],
        "when": np.array(["2020-01-01"], "datetime64[D]"),
    }
    yield case("trainer.pt", saved(trainer, protocol=4))
    yield case("module.pth", saved(torch.nn.Linear(2, 1), legacy=True))


def respelled(array: np.ndarray, spelling: str) -> bytes:
    header = {"descr": spelling, "fortran_order": False, "shape": array.shape}
    return written(lambda f: np.lib.format.write_array_header_1_0(f, header)) + array.astype(spelling).tobytes()


def zipped(entries: dict[str, bytes]) -> bytes:
    def write(file: io.BytesIO) -> None:
        with zipfile.ZipFile(file, "w") as archive:
            for name, data in entries.items():
                archive.writestr(zipfile.ZipInfo(name), data)

    return written(write)


def arrays() -> Iterator[Json]:
    spellings = "<d >d float64 double =f f single e int int16 <h B ? bool l >H uint32 D complex64 >U2 S2".split()
    entries = {f"{spelling}.npy": respelled(np.arange(3), spelling) for spelling in spellings}
    data = zipped({**entries, "meta.json": b'{"a": 1}'})
    yield case(
        "spellings.npz", data, want=describe({key: plain(item) for key, item in np.load(io.BytesIO(data)).items()})
    )


def listed() -> Iterator[Json]:
    rare = {
        "scales": torch.zeros(2, 3, dtype=torch.uint8).view(torch.float8_e8m0fnu),
        "packed": torch.zeros(4, dtype=torch.uint8).view(torch.float4_e2m1fn_x2),
    }
    quantized = torch.quantize_per_tensor(torch.ones(5), 0.1, 0, torch.qint32)
    tensors = {**rare, "half": torch.zeros(2, dtype=torch.complex32), "quantized": quantized}
    listing = [[name, str(one.dtype).removeprefix("torch."), list(one.shape)] for name, one in tensors.items()]
    nbytes = sum(one.untyped_storage().nbytes() for one in tensors.values())
    yield case("rare.pt", saved(tensors), listing=listing, nbytes=nbytes)
    listing = [["scales", "F8_E8M0", [2, 3]], ["packed", "F4", [8]]]
    yield case("rare.safetensors", safetensors.torch.save(rare), listing=listing, nbytes=10)
    data = written(lambda f: np.savez(f, days=np.zeros(2, "M8[D]"), records=np.zeros(3, [("a", "f4")])))
    yield case("rare.npz", data, listing=[["days", "M8[D]", [2]], ["records", "structured array", [3]]], nbytes=28)


def program() -> Json:
    given = {None: torch.tensor([1.0]), False: torch.tensor([2.0]), "false": torch.tensor([3.0])}
    exported = torch.export.export(Keyed(), (given,))
    return case("keyed.pt2", archive_of(exported), gives=describe(Keyed()(given)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    path = pathlib.Path(__file__).resolve().parents[2] / "test" / "files" / "ordinary.jsonl.gz"
    write_cases(path, [*pickled(), *arrays(), *listed(), program()])
