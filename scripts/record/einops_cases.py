"""Records the einops package's answers and errors for test/einops.test.ts. Needs einops 0.8."""

import pathlib
import random
from collections.abc import Iterator
from typing import Any

import torch
from einops.layers import torch as layers
from output import write_cases

import einops

Call = tuple[str, list[Any], dict[str, Any]]


def t(*shape: int) -> dict[str, Any]:
    """Stands for a tensor of this shape that counts up from 0."""
    return {"counting": list(shape)}


def build(value: Any) -> Any:
    if isinstance(value, dict):
        return torch.arange(torch.Size(value["counting"]).numel(), dtype=torch.float64).reshape(value["counting"])
    return [build(item) for item in value] if isinstance(value, list) else value


def describe(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return {"shape": list(value.shape), "stride": list(value.stride()), "values": value.flatten().tolist()}
    return [describe(item) for item in value] if isinstance(value, list | tuple) else value


def side(rng: random.Random, axes: list[str]) -> list[list[str]]:
    dims: list[list[str]] = []
    for axis in rng.sample(axes, len(axes)):
        if dims and rng.random() < 0.3:
            dims[-1].append(axis)
        else:
            dims.append([axis])
    if rng.random() < 0.2:
        dims.insert(rng.randint(0, len(dims)), [])
    return dims


def drawn(rng: random.Random) -> Call:
    """A pattern that is usually right, and at times has one mistake."""
    sizes = {name: rng.randint(1, 3) for name in rng.sample(["b", "h", "w2", "chan"], rng.randint(1, 3))}
    name = rng.choice(["rearrange", "repeat", "reduce"])
    before, after, lengths = list(sizes), list(sizes), {}
    if name == "repeat":
        after.append(new := rng.choice(["n", "2"]))
        lengths |= {"n": 2} if new == "n" else {}
    if name == "reduce":
        before.append("2") if rng.random() < 0.3 else after.pop()
    left = side(rng, before)
    for dim in left:
        lengths |= {axis: sizes[axis] for axis in dim[rng.random() < 0.9 :] if axis in sizes and len(dim) > 1}
    shape = [torch.Size([sizes.get(axis, 2) for axis in dim]).numel() for dim in left]
    if rng.random() < 0.3:
        left.insert(at := rng.randint(0, len(left)), ["..."])
        shape[at:at] = [2] * rng.randint(0, 2)
        after += ["..."] * (name != "reduce" or rng.random() < 0.7)
    spell = lambda dims: " ".join(dim[0] if len(dim) == 1 else f"({' '.join(dim)})" for dim in dims)  # noqa: E731
    words = f"{spell(left)} -> {spell(side(rng, after))}".split(" ")
    match rng.randrange(12):
        case 0:
            words[rng.randrange(len(words))] = rng.choice(
                ["x", "3", "b", "...", "_", "(", ")", "0", "1", "a-b", "2x", "."]
            )
        case 1:
            shape[rng.randrange(len(shape))] += 1
        case 2:
            shape.append(1)
        case 3 if lengths:
            lengths.popitem()
        case 4:
            lengths["other"] = 2
    reduction = [rng.choice(["min", "max", "sum", "mean", "prod", "any", "all"])] * (name == "reduce")
    return name, [t(*shape), " ".join(words), *reduction], lengths


def listed() -> Iterator[Call]:
    yield "rearrange", [[t(2, 3), t(2, 3)], "n a b -> a (n b)"], {}
    yield "rearrange", [[], "n a -> a n"], {}
    yield "rearrange", [t(2), "a -> a -> a"], {}
    yield "rearrange", [t(2, 3), "(...) a -> a ..."], {}
    yield "rearrange", [t(2, 3), "((a b)) -> a b"], {}
    yield "rearrange", [t(0, 4), "a (b c) -> c (a b)"], {"c": 2}
    yield "rearrange", [t(2), "a -> a"], {"_a": 2}
    yield "reduce", [t(2, 3), "a b -> a", "median"], {}
    yield "reduce", [t(2, 4), "a (b c) -> a b"], {"reduction": "max", "c": 2}
    for pattern in (
        "a _ c",
        "a ... c",
        "... c",
        "a b",
        "(a b) c d",
        "2 b c",
        "3 b c",
        "() b c",
        "a b c d ...",
        "_ _ c",
    ):
        yield "parse_shape", [t(2, 3, 4), pattern], {}
    for pattern in ("row k, k col -> row col", "... k, k j -> ... j", "a b, b c", "(a b) c, c d -> d", "a b, b c -> d"):
        yield "einsum", [t(2, 3), t(3, 2), pattern], {}
    for pattern in ("i i ->", "i i -> i", "i () -> i", "i 2 -> i", "_ j -> j _"):
        yield "einsum", [t(2, 2), pattern], {}
    yield "einsum", ["i -> i"], {}
    yield "einsum", [t(2), t(2)], {}
    for pattern in ("b * d", "b d", "b * b", "b * _d", "a b * d"):
        yield "pack", [[t(2, 3), t(2, 4, 3), t(2, 1, 2, 3)], pattern], {}
    for shapes in (
        [[], [2, 2], [1]],
        [[2], [-1], []],
        [[-1, 2], [2]],
        [[-1], [-1]],
        [[2], [2]],
        [[7], [-1]],
        [[4], [4]],
    ):
        yield "unpack", [t(2, 6), shapes, "b *"], {}
    yield "unpack", [t(2, 6), [[6]], "b * d"], {}
    yield "Rearrange", [t(2, 6), "b (h w) -> w b h"], {"h": 2}
    yield "Rearrange", [t(2, 6), "b (h w) -> w b h"], {"h": 4}
    yield "Rearrange", [t(2, 6), "b (h w) -> w b h"], {}
    yield "Reduce", [t(2, 6), "... (h w) -> ... h", "mean"], {"h": 2}
    yield "Reduce", [t(2, 6), "b c -> d", "max"], {}
    for pattern, weight, bias, lengths in [
        ("b t c -> b t d", "c d", "d", {"c": 4, "d": 3}),
        ("b t (g c) -> b (t g) d", "g c d", "g d", {"g": 2, "c": 2, "d": 3}),
        ("... c -> ... d", "c d", None, {"c": 4, "d": 2}),
        ("... c -> (...) d", "c d", "d", {"c": 4, "d": 2}),
        ("... c -> d ...", "c d", "d", {"c": 4, "d": 2}),
        ("... c -> d", "c d", None, {"c": 4, "d": 2}),
        ("b t c -> b t e", "c d", None, {"c": 4, "d": 2}),
        ("b t c -> b t d", "c d", None, {"c": 4}),
        ("b t c -> b t d", "(c d)", None, {"c": 4, "d": 2}),
        ("b t c -> b t d", "c d e", None, {"c": 4, "d": 2, "e": 2}),
        ("b t c -> b t d", "c d", None, {"c": 4, "d": 2, "e": 2}),
        ("b t c -> b t d", "c d", "c", {"c": 4, "d": 2}),
        ("b t c -> b t d", "c d", "t", {"c": 4, "d": 2}),
    ]:
        yield "EinMix", [t(2, 3, 4), pattern, weight], {"bias_shape": bias, **lengths}


def answer(name: str, args: list[Any], keywords: dict[str, Any]) -> Any:
    if not name[0].isupper():
        return getattr(einops, name)(*args, **keywords)
    torch.manual_seed(0)
    layer = getattr(layers, name)(*args[1:], **keywords)
    return [str(layer), list(layer.state_dict()), layer.double()(args[0])]


def main() -> None:
    rng = random.Random(0)
    cases = []
    for name, args, keywords in [*listed(), *(drawn(rng) for _ in range(500))]:
        case = {"op": name, "args": args, "keywords": keywords}
        try:
            case["want"] = describe(answer(name, build(args), keywords))
        except Exception as error:
            case["raises"] = [type(error).__name__, str(error)]
        cases.append(case)
    write_cases(pathlib.Path(__file__).resolve().parents[2] / "test/einops/cases.jsonl.gz", cases)


if __name__ == "__main__":
    main()
