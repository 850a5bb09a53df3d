"""Records families/FAMILY.py from PyTorch into test/cases/FAMILY.jsonl.gz."""

import argparse
import functools
import pathlib
import runpy
import warnings
import zlib

import listing
import torch
import torch.fx.experimental.symbolic_shapes  # Autograd imports it on first use, which would be once per child process.
from expansion import Call, expand
from output import isolated, write_cases

FAMILIES = pathlib.Path(__file__).resolve().parent / "families"
CASES = FAMILIES.parents[2] / "test" / "cases"


def record(family: str) -> None:
    listing.listed.clear()
    listing.generator.manual_seed(zlib.crc32(family.encode()))
    runpy.run_path(str(FAMILIES / f"{family}.py"))
    cases = []
    for entry in listing.listed:
        for case in isolated(entry.f, functools.partial(expand, entry)) if isinstance(entry, Call) else [entry]:
            cases.append({"id": f"{case.pop('kind')}/{len(cases)}", **case})
    write_cases(CASES / f"{family}.jsonl.gz", cases)


def main() -> None:
    every = sorted(path.stem for path in FAMILIES.glob("*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=f"{', '.join(every)}; all by default")
    chosen = parser.parse_args().families
    if unknown := set(chosen) - set(every):
        parser.error(f"no such family: {', '.join(unknown)}")
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    for family in chosen or every:
        record(family)


if __name__ == "__main__":
    main()
