"""Records how Python formats, splits and searches text, for test/python/text.test.ts."""

import json
import math
import pathlib
import random
import re
from collections.abc import Iterator
from typing import Any

from output import write_cases

Call = tuple[str, list[Any]]

rng = random.Random(0)
pick = rng.choice

FLOATS = [
    0.0,
    -0.0,
    0.5,
    2.5,
    0.125,
    2.675,
    1.0,
    9.995,
    99999.95,
    1e-5,
    -1e-4,
    1e15,
    1e16,
    1e22,
    5e-324,
    math.inf,
    math.nan,
]
INTS = [0, 7, -12, 255, 1234567, -(2**40), 10**20, True]
TEXTS = [
    "",
    " ",
    "a",
    "a.b.c",
    "..a..",
    "  two  words\t",
    "it's",
    'say "hi"',
    "line\none\r\n\nend\n",
    "Héllo wORLD 2b",
    "-12",
    "\x00\\\xa0",
]
PATTERNS = [
    *(
        r"\w+",
        r"(\d+)\.(\d+)?",
        r"^\s*",
        r"\s*$",
        r"(?P<key>\w+)=(?P<value>[^,]*)",
        r"\bw\w*",
        r"[.\-\]^]",
        r"[^\W\d]+",
    ),
    *(
        r"(?i)HÉLLO",
        r"(?m)^\w+$",
        r"(?s)e.+d",
        r"(a)|b",
        r"x*",
        r"(?x) \d+  # digits",
        r"(?P<c>l)(?P=c)",
        r"a{,2}\.",
        r"{|\'",
    ),
    *(r"(?<=\.)\w", r"\A.", r"[a-c-]+", r"\S+\Z", r"(?a)\w+"),
]


def maybe(*choices: str) -> str:
    return pick(["", pick(choices)])


def number() -> Any:
    return pick([pick(FLOATS), pick(INTS), rng.uniform(-1, 1) * 10 ** rng.randint(-7, 9)])


def nested(depth: int = 2) -> Any:
    if depth == 0 or rng.random() < 0.3:
        return pick([number(), pick(TEXTS), None])
    items = [nested(depth - 1) for _ in range(rng.randint(0, 2))]
    return pick([items, tuple(items), dict(zip(rng.sample([*TEXTS, 2, 1], 2), items, strict=False))])


def calls() -> Iterator[Call]:
    for _ in range(1500):
        layout = (
            maybe("<", "*^", ">", "0=", "0>")
            + maybe("+", " ")
            + maybe("", "#")
            + maybe("0", "")
            + maybe("3", "9", "14")
        )
        yield "format", [number(), layout + maybe(",", "") + maybe(".0", ".1", ".3", ".18") + maybe(*"dffeEgG%")]
    for _ in range(100):
        yield "format", [pick(INTS), maybe("#") + maybe("010", "<6") + maybe("_") + pick("boxX")]
        yield "format", [pick([*TEXTS, None]), maybe("<", "*^", ">") + maybe("7") + maybe(".2") + maybe("s", "d")]
    for _ in range(400):
        directive = "%" + maybe("-", "+", "0", " ", "-0") + maybe("7") + maybe(".0", ".3") + pick("srdfegx")
        yield (
            "percent",
            [f"{directive}|100%%", pick([number(), number(), pick(TEXTS)]) if "d" not in directive else pick(INTS)],
        )
    yield from (("percent", [text, (1, 2.0)]) for text in ("%s", "%s %s %s", "%*s", "%s %y", "%s %s %"))
    yield "percent", ["%(a)s %(b)05.1f", {"a": [1], "b": 2}]
    for text in ("{} {}", "{1} {0!r:>5}", "{{{}}}", "{2}", "{x}", "{0:{1}}", "}", "{:>{}}", "{0!s:.1}"):
        yield "str.format", [text, "ab", 6]
    for _ in range(150):
        yield "repr", [nested()]
        yield "json.dumps", [value := nested()]
        yield "json.loads", [json.dumps(value, indent=pick([None, 1]))]
    yield from (("json.loads", [text]) for text in ("", "[1 2]", '{"a" 1}', "{a: 1}", "1 2", "[1,\n x]"))
    plain = "lower upper title capitalize swapcase strip lstrip rstrip split rsplit splitlines expandtabs"
    tests = "isalpha isalnum isdigit isspace islower isupper istitle isidentifier isprintable"
    for text in TEXTS:
        yield from ((f"str.{name}", [text]) for name in f"{plain} {tests}".split())
        yield from ((f"str.{name}", [text, width]) for name in ("center", "ljust", "zfill") for width in (6, 7))
        for part in (".", "", "o"):
            for name in ("strip", "partition", "rpartition", "removesuffix", "index", "join"):
                yield f"str.{name}", [text, part]
            for name in ("find", "rfind", "count", "startswith", "endswith"):
                yield f"str.{name}", [text, part, rng.randint(-3, 3), pick([None, -1, 4])]
            yield from ((f"str.{name}", [text, part or None, pick([-1, 0, 1])]) for name in ("split", "rsplit"))
            yield "str.replace", [text, part, "$&", pick([-1, 0, 2])]
    for pattern in PATTERNS:
        for text in rng.sample(TEXTS, 4) + ["v1.25 and 3.", "a=1,b=-{x}"]:
            yield from ((f"re.{name}", [pattern, text]) for name in ("findall", "split", "search", "fullmatch"))
            yield "re.sub", [pattern, r"<\g<0>>", text]


def encoded(value: Any) -> Any:
    if isinstance(value, list):
        return [encoded(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": encoded(list(value))}
    if isinstance(value, dict):
        return {"dict": encoded([list(pair) for pair in value.items()])}
    return {type(value).__name__: repr(value)} if type(value) in (int, float) else value


def main() -> None:
    scope = {"json": json, "re": re, "percent": str.__mod__}
    cases = []
    for name, args in calls():
        try:
            want = repr(eval(name, scope)(*args))
        except Exception as error:
            want = f"{type(error).__name__}: {error}"
        cases.append({"op": name, "args": encoded(args), "want": want})
    write_cases(pathlib.Path(__file__).resolve().parents[2] / "test/python/text.jsonl.gz", cases)


if __name__ == "__main__":
    main()
