"""Distributions: seeded samples, formulas, gradients, printed forms and validation."""

import math
from typing import Any

import torch
from listing import floats, program


def covariance(*batch: int) -> torch.Tensor:
    root = floats(*batch, 3, 3, low=-1, high=1)
    return root @ root.mT + torch.eye(3)


def scales(*sizes: int) -> torch.Tensor:
    return floats(*sizes, low=0.5)


def chances(*sizes: int) -> torch.Tensor:
    return floats(*sizes, low=0.1, high=0.9)


EXAMPLES: dict[str, list[dict[str, Any]]] = {
    "Normal": [
        {"loc": 0, "scale": 1},
        {"loc": floats(2, 1), "scale": scales(3)},
        {"loc": floats(1).double(), "scale": 2},
    ],
    "Uniform": [{"low": -1, "high": 2.5}, {"low": -scales(2, 1), "high": scales(3)}],
    "Bernoulli": [{"probs": 0.5}, {"probs": chances(2, 3)}, {"logits": floats(2, 3)}],
    "Categorical": [{"probs": chances(4)}, {"logits": floats(2, 3, 4)}],
    "MultivariateNormal": [
        {"loc": floats(3), "covariance_matrix": covariance()},
        {"loc": floats(2, 1, 3), "precision_matrix": covariance(3)},
        {"loc": floats(2, 3), "scale_tril": torch.linalg.cholesky(covariance())},
    ],
}
DERIVED = {
    "Bernoulli": ["probs", "logits", "param_shape"],
    "Categorical": ["probs", "logits", "param_shape"],
    "MultivariateNormal": ["scale_tril", "covariance_matrix", "precision_matrix"],
}


def exercise(at: Any, distribution: Any, attributes: list[str]) -> Any:
    at.repr(distribution)
    distribution.sample()
    distribution.sample([6, 3])
    for name in ["batch_shape", "event_shape", "has_rsample", "mean", "mode", "variance", "stddev", *attributes]:
        getattr(distribution, name)
    at.repr(distribution.support)
    distribution.perplexity()
    larger = distribution.expand([2, *distribution.value.batch_shape])
    at.repr(larger)
    larger.log_prob(larger.sample())
    value = distribution.rsample([2]) if distribution.value.has_rsample else distribution.sample([2])
    return distribution.log_prob(value).sum().add(distribution.entropy().sum()).add(value.sum())


for name, examples in EXAMPLES.items():
    for arguments in examples:
        with program("distributions." + name) as at:
            leaves = {key: at.value(x.clone().requires_grad_()) for key, x in arguments.items() if torch.is_tensor(x)}
            distribution = getattr(at.distributions, name)(**arguments | leaves)
            total = exercise(at, distribution, DERIVED.get(name, []))
            if leaves:
                at.autograd.grad(total, list(leaves.values()))
            if name in ("Normal", "Uniform"):
                distribution.icdf(distribution.cdf(distribution.sample([2])).mul(0.5))
            if name in ("Bernoulli", "Categorical"):
                distribution.enumerate_support()
                distribution.enumerate_support(expand=False)
    with program("distributions.kl_divergence") as at:
        for p, q in zip(examples, examples[1:] + examples[:1], strict=True):
            at.distributions.kl_divergence(*(getattr(at.distributions, name)(**arguments) for arguments in (p, q)))

with program("distributions.Independent") as at:
    D = at.distributions
    p, q = (D.Independent(D.Normal(floats(2, 3), scales(3)), 1) for _ in range(2))
    exercise(at, p, [])
    D.kl_divergence(p, q)
    D.Independent(D.Normal(0, 1), 1)

with program("distributions.kl_divergence") as at:
    D = at.distributions
    D.kl_divergence(D.Uniform(0, scales(2)), D.Normal(floats(2), 2))
    D.kl_divergence(D.Normal(floats(2), 2), D.Uniform(0, 1))
    D.kl_divergence(D.Uniform(0, 1), D.Bernoulli(0.5))
    D.kl_divergence(D.Bernoulli(torch.tensor([0, 1, 0.5, 0.5, 0])), D.Bernoulli(torch.tensor([0.5, 0.5, 0, 1, 0])))
    masked = D.Categorical(logits=torch.tensor([[0, -math.inf, 1], [0, 2, 1]]))
    masked.entropy()
    D.kl_divergence(masked, D.Categorical(torch.tensor([1, 0, 3])))
    D.kl_divergence(*(D.MultivariateNormal(torch.zeros(size), torch.eye(size)) for size in (2, 3)))

with program("distributions validation") as at:
    D = at.distributions
    D.Normal(0, -1)
    D.Normal(torch.tensor([0, math.nan]), 1)
    D.Normal(torch.zeros(2), torch.ones(3))
    D.Normal(0, -1, validate_args=False).log_prob(torch.ones(1))
    D.Normal(0, 1).log_prob(0.5)
    D.Normal(torch.zeros(2), 1).log_prob(torch.zeros(3))
    D.Normal(0, 1).cdf(torch.tensor(math.nan))
    D.Uniform(2, 1)
    D.Uniform(torch.zeros(2), 1).log_prob(torch.tensor(1.5))
    D.Uniform(0, 1, False).log_prob(torch.tensor([-1, 0, 1.0]))
    D.Bernoulli()
    D.Bernoulli(0.5, 0.5)
    D.Bernoulli(1.5)
    D.Bernoulli(0.25).log_prob(torch.tensor([0.5]))
    D.Categorical(torch.tensor(1.0))
    D.Categorical(torch.tensor([-1.0, 2.0]))
    D.Categorical(logits=torch.tensor([[math.nan, 2.0]]))
    D.Categorical(torch.ones(3)).log_prob(torch.tensor(3))
    D.MultivariateNormal(torch.tensor(0.0), torch.eye(2))
    D.MultivariateNormal(torch.zeros(2))
    D.MultivariateNormal(torch.zeros(2), torch.ones(2))
    D.MultivariateNormal(torch.zeros(2), scale_tril=torch.ones(2))
    D.MultivariateNormal(torch.zeros(2), torch.ones(2, 3))
    D.MultivariateNormal(torch.zeros(2), -torch.eye(2))
    D.MultivariateNormal(torch.zeros(2), scale_tril=torch.ones(2, 2))
    D.MultivariateNormal(torch.zeros(2), torch.eye(2)).log_prob(torch.zeros(3))
