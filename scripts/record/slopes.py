"""Records how gamma and beta samples move with their shapes: exactly, by SciPy, and as PyTorch approximates it."""

import itertools
import json
import pathlib
from collections.abc import Callable

import torch
from scipy import special

TARGET = pathlib.Path(__file__).resolve().parents[2] / "test" / "distributions" / "slopes.json"
SHAPES = [0.1, 0.9, 3.0, 20.0, 500.0]
QUANTILES = [0.02, 0.4, 0.9]


def derivative(function: Callable[[float], float], at: float) -> float:
    step = at * 1e-5
    return float(function(at + step) - function(at - step)) / (2 * step)


def gamma_row(a: float, quantile: float) -> list[float]:
    x = float(special.gammaincinv(a, quantile))
    approximate = torch._standard_gamma_grad(torch.tensor(a), torch.tensor(x)).item()
    return [a, x, derivative(lambda shape: special.gammaincinv(shape, quantile), a), approximate]


def beta_row(a: float, b: float, quantile: float) -> list[float]:
    x = float(special.betaincinv(a, b, quantile))
    approximate = torch._dirichlet_grad(*torch.tensor([x, a, a + b])).item() * (1 - x)
    return [a, b, x, derivative(lambda shape: special.betaincinv(shape, b, quantile), a), approximate]


if __name__ == "__main__":
    torch.set_default_dtype(torch.float64)
    gamma = [gamma_row(*point) for point in itertools.product([*SHAPES, 1e7], QUANTILES)]
    beta = [beta_row(*point) for point in itertools.product(SHAPES, [0.7, 4.0, 60.0], QUANTILES)]
    TARGET.parent.mkdir(exist_ok=True)
    TARGET.write_text(json.dumps({"gamma": gamma, "beta": beta}) + "\n")
