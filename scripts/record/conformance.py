"""Records the conformance set: PyTorch's answers to the samples that it tests itself with."""

import argparse
import collections
import functools
import pathlib
import random
import re
import sys
import types
import unittest
import warnings
import zlib
from collections.abc import Callable, Iterator

import torch
from output import isolated, write_cases
from program import Recorded

Job = Callable[[random.Random], Iterator[Recorded]]


def jobs() -> Iterator[tuple[str, Job]]:
    # PyTorch's test databases import this test-only package just for a base class.
    sys.modules.setdefault("expecttest", types.SimpleNamespace(TestCase=unittest.TestCase))
    import from_moduleinfo
    import from_opinfo
    import generated
    from torch.testing._internal.common_methods_invocations import op_db
    from torch.testing._internal.common_modules import module_db
    from torch.testing._internal.common_optimizers import optim_db

    for op in op_db:
        if not from_opinfo.OUT_OF_SCOPE.search(name := from_opinfo.full_name(op)):
            yield name, functools.partial(from_opinfo.cases, op)
    for module in module_db:
        yield module.name, functools.partial(from_moduleinfo.module_cases, module)
    for optimizer in optim_db:
        yield optimizer.name, functools.partial(from_moduleinfo.optimizer_cases, optimizer)
    yield "schedulers", from_moduleinfo.scheduler_cases
    for suite in generated.GENERATORS:
        yield suite, functools.partial(generated.cases, suite)


def seeded(job: Job, seed: int) -> Iterator[Recorded]:
    torch.manual_seed(seed)
    return job(random.Random(seed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--op", default="", help="a pattern that picks jobs by name")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)

    suites = collections.defaultdict(list)
    for name, job in jobs():
        if re.search(options.op, name):
            seed = zlib.crc32(f"{options.seed} {name}".encode())
            for suite, op, steps in isolated(name, functools.partial(seeded, job, seed)):
                suites[suite].append({"id": f"{suite}/{len(suites[suite])}", "op": op, "steps": steps})
    for suite, cases in suites.items():
        write_cases(options.folder / f"{suite}.jsonl.gz", cases)


if __name__ == "__main__":
    main()
