"""Runs the Python blocks of the README, MIGRATION.md and the playground, and records what they print for the tests.

Needs einops.
"""

import contextlib
import io
import json
import os
import pathlib
import re
import sys

import torch
from exporting import archive_of

ROOT = pathlib.Path(__file__).resolve().parents[2]
# Files that a block writes stay here, for the TypeScript blocks that read them.
FOLDER = ROOT / "test" / "docs"


def printed_by(source: str) -> str:
    torch.manual_seed(0)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(source, {"torch": torch, "nn": torch.nn, "F": torch.nn.functional, "__name__": "__main__"})
    return output.getvalue()


def main() -> None:
    os.chdir(FOLDER)
    sys.path.insert(0, str(ROOT / "python"))
    text = "".join((ROOT / name).read_text() for name in ("README.md", "MIGRATION.md"))
    recorded = {source: printed_by(source) for source in re.findall(r"^```python\n(.*?)^```", text, re.M | re.S)}
    samples = (ROOT / "examples/playground/page/examples.ts").read_text()
    recorded |= {source: printed_by(source) for source in re.findall(r": `(import .*?)`", samples, re.S)}
    for path in FOLDER.glob("*.pt2"):
        path.write_bytes(archive_of(torch.export.load(path)))  # Without the paths of this machine.
    (FOLDER / "python.json").write_text(json.dumps(recorded, indent=2) + "\n")


if __name__ == "__main__":
    main()
