"""Runs recording jobs safely, and writes their cases."""

import gzip
import json
import os
import pathlib
import signal
import sys
import tempfile
from collections.abc import Callable, Iterable
from typing import Any

from program import Json


def isolated(name: str, job: Callable[[], Iterable[Any]]) -> list[Any]:
    """Runs a job in a child process, since some bad inputs crash PyTorch; keeps what it had yielded."""
    with tempfile.TemporaryFile("w+") as lines:
        if (child := os.fork()) == 0:
            signal.alarm(300)
            try:
                for case in job():
                    print(json.dumps(case), file=lines, flush=True)
            except Exception as error:
                print(f"{name}: stopped by {error!r:.200}", file=sys.stderr, flush=True)
            os._exit(0)
        if os.waitpid(child, 0)[1]:
            print(f"{name}: PyTorch crashed or hung", file=sys.stderr)
        lines.seek(0)
        return [json.loads(line) for line in lines]


def write_cases(path: pathlib.Path, cases: list[Json]) -> None:
    text = "".join(json.dumps(case, separators=(",", ":")) + "\n" for case in cases)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode(), mtime=0))
    print(
        f"{path.name}: {len(cases)} cases, {len({case['op'] for case in cases})} ops, {path.stat().st_size // 1000} kB"
    )
