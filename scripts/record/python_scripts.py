"""Records what the scripts in test/python/scripts print, for test/python/scripts.test.ts.

Each `# %% title` cell is a program of its own, which starts with the lines above the first cell.
Pass files to record only those. It needs PyTorch, NumPy, einops and tqdm.
"""

import contextlib
import io
import pathlib
import re
import sys
import types


def printed_by(source: str, name: str) -> str:
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(compile(source, name, "exec"), vars(module))
    return output.getvalue()


def record(path: pathlib.Path) -> None:
    head, *cells = re.split(r"^(?=# %% )", path.read_text(), flags=re.MULTILINE)
    titles = [cell.partition("\n")[0] for cell in cells]
    outputs = [f"{title}\n{printed_by(head + cell, title)}" for title, cell in zip(titles, cells, strict=True)]
    path.with_suffix(".txt").write_text("".join(outputs))


given, sys.argv[1:] = sys.argv[1:], []
for script in map(pathlib.Path, given or sorted(pathlib.Path("test/python/scripts").glob("*.py"))):
    record(script)
