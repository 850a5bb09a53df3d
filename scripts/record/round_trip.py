"""Checks that PyTorch and safetensors open what the built package saves, and that PyTorch resumes its training runs."""

import base64
import gzip
import io
import json
import pathlib
import subprocess
import tempfile
import zipfile

import safetensors
import torch
from files import Json, describe
from resuming import resume

ROOT = pathlib.Path(__file__).resolve().parents[2]


def check_run(case: Json, path: pathlib.Path) -> None:
    checkpoint = torch.load(path, weights_only=True)
    torch.testing.assert_close(resume(case["run"], checkpoint), checkpoint["next_losses"], rtol=1e-4, atol=0)


def check_copy(case: Json, path: pathlib.Path) -> None:
    assert zipfile.ZipFile(path).testzip() is None
    for mmap in (False, True):
        assert describe(torch.load(path, weights_only=True, mmap=mmap)) == case["want"]
    if case["op"] == "checkpoint.pt":
        ours, theirs = torch.load(path, mmap=True), torch.load(io.BytesIO(base64.b64decode(case["files"][case["op"]])))
        assert dict(ours["model"]._metadata) == theirs["model"]._metadata
        assert [type(value) for value in ours["kinds"]] == [type(value) for value in theirs["kinds"]]
    if case["op"].endswith(".safetensors"):
        with safetensors.safe_open(path.with_suffix(""), "pt") as file:
            assert file.metadata() == {"note": "é"}
            torch.testing.assert_close(
                {name: file.get_tensor(name) for name in file.keys()}, torch.load(path), rtol=0, atol=0
            )


def main() -> None:
    lines = gzip.decompress((ROOT / "test" / "files" / "recorded.jsonl.gz").read_bytes()).splitlines()
    cases = [case for case in map(json.loads, lines) if "refused" not in case]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npx", "tsx", "test/files/save-all.ts", folder], cwd=ROOT, check=True)
        for case in cases:
            print(case["op"], flush=True)
            (check_run if "run" in case else check_copy)(case, pathlib.Path(folder, case["op"] + ".pt"))
    print(f"PyTorch {torch.__version__} agrees on all {len(cases)} files")


if __name__ == "__main__":
    main()
