"""Records the values of random Python expressions, for test/python/expressions.test.ts.

An operand is a literal, a variable whose kind the translator can see, or a value whose kind it cannot.
Usage: python_expressions.py [SEED COUNT FILE]
"""

import math
import pathlib
import random
import re
import sys
import warnings
from collections.abc import Iterator

import torch
from output import write_cases

seed, count, target = sys.argv[1:] or ["0", "1200", "test/python/expressions.jsonl.gz"]
rng = random.Random(int(seed))

LITERALS = {
    "int": ["0", "1", "2", "3", "7", "12", "(-1)", "(-5)"],
    "float": ["0.0", "1.0", "2.0", "0.5", "2.5", "(-3.0)", "(-0.25)", "1e3"],
    "bool": ["True", "False"],
    "str": ["''", "'a'", "'abc'", "'a b'", "'10'", "'9'"],
    "list": ["[]", "[0]", "[3, 1, 2]", "[10, 9, -1, 9]", "[1.0, 2]"],
    "tuple": ["()", "(1,)", "(2, 3)", "(2.0, 0, 5)"],
    "dict": ["{}", "{2: 1, 1: 0}", "{0: 1.0, -1: 2, 7: 3}"],
    "none": ["None"],
    "tensor": ["torch.tensor([1, -2, 3])", "torch.tensor([0.5, 2.0, -4.0])", "torch.tensor(2)", "torch.tensor(0.0)"],
}
UNIONS = {
    "num": "int int float float bool",
    "seq": "list tuple str",
    "sized": "list tuple str dict",
    "any": "int float bool str list tuple dict none",
    "all": "int int float float bool bool str list list tuple dict tensor tensor any",
}
# In a form, <kind> is an expression of that kind, and <a|b> one of some words.
FORMS = {
    "int": """<int> <+|-|*|//|%|&|^> <int>; -<int>; ~<int>; <int> ** <0|2|3>; <int> <lshift> <1|33>; <int> >> 1; len(<sized>);
        int(<num>); round(<num>); abs(<int>); math.<floor|ceil>(<num>); <bool> + <bool>; <min|max>(<int>, <int>); <str>.find(<str>)""",
    "float": """<num> / <num>; <float> <+|-|*|//|%> <num>; <num> <+|-|*|//|%> <float>; -<float>; float(<num>); abs(<float>);
        <float> ** 2; <int> ** -1; math.sqrt(abs(<num>)); round(<float>, 1); <tensor>.float().sum().item()""",
    "num": """<num> <+|-|*|//|%> <num>; <min|max>(<num>, <num>); sum(<list>); <list>[<int>]; <tuple>[<int>]; <dict>[<num>];
        <dict>.get(<num>, <num>); <num> if <any> else <num>; <num> <and|or> <num>; <tensor>.sum().item(); max(<list>)""",
    "bool": """<num> <order> <num>; <num> <order> <num> <order> <num>; <str> <order> <str>; <list> <order> <list>; not <any>;
        <tuple> <order> <tuple>; <num> <==|!=> <any>; <dict> == <dict>; <num> <in|not in> <list>; <num> in <dict>; <str> in <str>;
        bool(<any>); <any|all>(<list>); <bool> <and|or|&|^> <bool>; <any> is None; isinstance(<any>, <int|float|list|tuple>);
        bool(<tensor>)""",
    "str": """<str> + <str>; <str> * <0|2|-1>; <str|repr>(<any>); f"{ <any> }"; f"{ <num> :<.2f|6|g|.0%>}"; <str>[<int>];
        <str>[<slice>]; '%s' % (<any>,); <str>.join(<str>); <str>.<upper|strip|title>(); <str>.replace(<str>, <str>)""",
    "list": """[<num>, <num>]; <list> + <list>; <list> * <0|2>; <list>[<slice>]; <sorted|list>(<dict>); sorted(<list>);
        list(<tuple>); [v <*|/|//> <num> for v in <list>]; [v for v in <tuple> if v]; [*<list>, <num>]; list(<dict>.values());
        list(range(<int> % 5, <int> % 9 - 3, <1|2|-1>)); [i * v for i, v in enumerate(<list>)]; <tensor>.flatten().tolist()""",
    "tuple": "(<num>, <num>); <tuple> + <tuple>; tuple(<list>); <tuple>[<slice>]; divmod(<num>, <num>); <tuple> * 2",
    "dict": "{<num>: <num>, <num>: <num>}; {**<dict>, <int>: <num>}; {v: v * 2 for v in <list>}; dict(zip(<list>, <tuple>))",
    "any": "<any> <and|or> <any>; <any> if <any> else <any>; [<any>, <any>][<bool>]; (lambda p, q=<any>: p or q)(<any>)",
    "tensor": """<tensor> <+|-|*> <tensor>; <tensor> <+|-|*|/> <num>; <num> <+|*|/> <tensor>; <float> - <tensor>; -<tensor>;
        <tensor> <//|%> <2|2.0|-3>; <tensor> ** <2|2.0>; abs(<tensor>); torch.tensor(<list>); torch.full((3,), <num>);
        (<tensor> <order> <num>) * <2|2.0>; <tensor>.flatten()[<int>]; <tensor>.clamp(min=<0|1.0>)""",
}
WORDS = {
    "order": ["<", "<=", ">", ">=", "==", "!="],
    "lshift": ["<<"],
    "slice": ["1:", ":-1", "::-1", "-2:", "::2", "1:0"],
}


def pieces(form: str, depth: int, setup: list[str]) -> Iterator[str]:
    for i, piece in enumerate(re.split(r"<([^<> ]+(?: in)?)>", form)):
        if i % 2 == 0:
            yield piece
        elif piece in WORDS or "|" in piece:
            yield rng.choice(WORDS.get(piece, piece.split("|")))
        else:
            yield expression(piece, depth, setup)


def expression(kind: str, depth: int, setup: list[str]) -> str:
    """Adds to `setup` the statements that the expression needs before it."""
    if kind in UNIONS and (kind not in FORMS or depth == 0 or rng.random() < 0.6):
        return expression(rng.choice(UNIONS[kind].split()), depth, setup)
    if depth == 0 or kind not in FORMS:
        text = rng.choice(LITERALS[kind])
    else:
        form = rng.choice(FORMS[kind].split(";")).strip()
        text = f"({''.join(pieces(form, rng.randrange(depth), setup))})"
    text = f"hidden({text})" if rng.random() < 0.25 else text
    if rng.random() < 0.7:
        return text
    setup.append(f"x{len(setup)} = {text}")
    return f"x{len(setup) - 1}"


def case() -> dict[str, str]:
    setup: list[str] = []
    result = expression("all", 3, setup)
    body = "".join(f"    {line}\n" for line in [*setup, f"return {result}"])
    scope = {"math": math, "torch": torch, "hidden": lambda value: value}
    try:
        exec(f"def case():\n{body}", scope)
        return {"op": "value", "body": body, "want": repr(scope["case"]())}
    except Exception as error:
        return {"op": "error", "body": body, "want": type(error).__name__}


warnings.simplefilter("ignore")
write_cases(pathlib.Path(target), [case() for _ in range(int(count))])
